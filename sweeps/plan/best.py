"""The best model of each cell, by its dev score: test scores choose nothing."""

from collections import defaultdict
from collections.abc import Sequence

from ...infra.store.contents import Store
from ...infra.store.records import TrialRecord
from ..tasks.kinds import TASKS
from .axes import RUN_AXES, Cell, without
from .plan import Plan
from .trial import Trial


def cells_of(plan: Plan) -> dict[Cell, list[Trial]]:
    """Trials that differ only in their seed or half. Placebos and candidates are not among them."""
    cells = defaultdict(list)
    for trial in plan.tested:
        if not trial.axes.get("placebo"):
            cells[without(trial.axes, [*RUN_AXES, "placebo"])].append(trial)
    return dict(cells)


def best_of(trials: Sequence[Trial], store: Store) -> Trial | None:
    """Among those whose model is there; the first where dev scores are equal or absent."""
    scores = {}
    for place, trial in enumerate(trials):
        record = store.trial(trial.key).record()
        if record and record["model_files"] is not None:
            scores[place] = dev_score(trial, record)
    return trials[max(scores, key=scores.__getitem__)] if scores else None


def dev_score(trial: Trial, record: TrialRecord) -> float:
    """Of the model that was saved; 0 if its training gave none."""
    name = f"dev_{TASKS[trial.kind].dev_metric}"
    curve = {point["step"]: point[name] for point in record["curve"] if name in point}
    saved = float(record["facts"].get("best_epoch", max(curve, default=0)))
    return curve.get(saved, 0.0)
