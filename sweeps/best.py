"""The best model of each cell, by its dev score: test scores choose nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..infra.store import Store
from .plan import Plan, Trial, is_done
from .results import Cell, without
from .scorers import SCORERS


def cells_of(plan: Plan) -> dict[Cell, list[Trial]]:
    """Trials that differ only in their seed. Placebo runs have no model worth keeping."""
    cells = defaultdict(list)
    for trial in plan.trials:
        if not trial.axes.get("placebo"):
            cells[without(trial.axes, ["seed", "placebo"])].append(trial)
    return dict(cells)


def best_of(trials: Sequence[Trial], store: Store) -> Trial | None:
    """Among those whose model is there; the first where dev scores are equal or absent."""
    scores = {}
    for place, trial in enumerate(trials):
        record = store.trial(trial.key).record()
        if record and record["model_files"] is not None:
            name = f"dev_{SCORERS[trial.kind].headline[-1]}"
            curve = {point["step"]: point[name] for point in record["curve"] if name in point}
            saved = record["facts"].get("best_epoch", max(curve, default=None))
            scores[place] = curve.get(saved, 0.0)
    return trials[max(scores, key=scores.__getitem__)] if scores else None


class Pruner:
    """For `keep = "best"`: drops each beaten model while the sweep runs, beside its loop."""

    def __init__(self, plan: Plan, store: Store) -> None:
        self._store = store
        self._trials = {trial.key: trial for trial in plan.distinct_trials()}
        self._rivals: defaultdict[str, list[list[Trial]]] = defaultdict(list)
        for trials in cells_of(plan).values():
            for trial in trials:
                self._rivals[trial.key].append(trials)
        self._thread = ThreadPoolExecutor(1)

    def started(self, trial: Trial) -> None:
        pass

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None:
        pass

    def ended(self, trial: Trial) -> None:
        rivals = (rival.key for trials in self._rivals[trial.key] for rival in trials)
        self._thread.submit(self._prune, list(dict.fromkeys([trial.key, *rivals])))

    def finish(self) -> None:
        self._thread.shutdown()
        self._prune(list(self._trials))

    def _prune(self, keys: Sequence[str]) -> None:
        for key in keys:
            folder = self._store.trial(key)
            if folder.has_model() and is_done(self._trials[key], self._store):
                winners = (best_of(trials, self._store) for trials in self._rivals[key])
                if not any(best and best.key == key for best in winners):
                    folder.drop_model()
