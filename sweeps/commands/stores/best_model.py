"""The model that `parse` takes when it is given a store."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ....infra.errors import InputError
from ....infra.settings import suggestion
from ....infra.store.contents import Store
from ....parsers.protocol import MODEL_FILE
from ....stats.scoring.titles import metric_title
from ...analysis.stages import plan_so_far
from ...plan.axes import shown
from ...plan.best import best_of, cells_of, dev_score
from ...plan.plan import Plan
from ...plan.trial import Trial
from ...tasks.kinds import TASKS

_NO_MODEL = "Run the study first. An export has its models, if any, each in a folder of models/."


@contextlib.contextmanager
def model_folder(location: str | Path, choose: Mapping[str, Any]) -> Iterator[tuple[Path, str]]:
    """The folder of a model, or of a store's best; then with the words that say which that is."""
    store = Store(location)
    if not store.exists() or (not store.is_remote and (store.root / MODEL_FILE).exists()):
        if store.is_remote:
            store.identity()
        if choose:
            raise InputError("is no store, so there is nothing to choose", "Leave --choose out.")
        yield Path(location), ""
        return
    store.identity()
    plan = plan_so_far(Plan.load(store), store)
    trials = [trial for cell in cells_of(plan).values() for trial in cell]
    trials = _chosen(trials, choose)
    if (best := best_of(trials, store)) is None:
        cause = "holds no trained model" + " that fits --choose" * bool(choose)
        raise InputError(cause, _NO_MODEL, store.location)
    with store.trial(best.key).local_model() as folder:
        yield folder, _described(best, trials, store)


def _chosen(trials: list[Trial], choose: Mapping[str, Any]) -> list[Trial]:
    axes = list(dict.fromkeys(name for trial in trials for name in trial.axes))
    for name, wanted in choose.items():
        if name not in axes:
            raise InputError(f"--choose: the study has no axis '{name}'", suggestion(name, axes))
        values = dict.fromkeys(shown(trial.axes[name]) for trial in trials if name in trial.axes)
        trials = [t for t in trials if name in t.axes and _is_meant(t.axes[name], wanted)]
        if not trials:
            remedy = suggestion(wanted, values) if values else "The other choices exclude it."
            raise InputError(f"--choose: no model has {name} = {shown(wanted)}", remedy)
    return trials


def _is_meant(value: Any, wanted: Any) -> bool:
    with contextlib.suppress(TypeError, ValueError):
        if type(value) in (int, float):
            return bool(float(wanted) == value)
    return shown(value) == shown(wanted)


def _described(best: Trial, trials: Sequence[Trial], store: Store) -> str:
    rivals = [trial for trial in trials if store.trial(trial.key).has_model()]
    record = store.trial(best.key).record()
    score = record and dev_score(best, record)
    metric = metric_title(TASKS[best.kind].dev_metric)
    among = f"of {len({trial.key for trial in rivals})}"
    why = f"the best {among} by dev {metric}, {score:.2f}" if score else f"the first {among}"
    text = f"{best.name} (trials/{best.key}/model), {why}"
    differences = {
        "treebank": {trial.axes["treebank"] for trial in rivals},
        "architecture": {trial.kind for trial in rivals},
    }
    for axis, values in differences.items():
        if len(values) > 1:
            text += f"; as dev scores do not compare across them, --choose {axis}=… yourself"
    return text
