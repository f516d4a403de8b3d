"""For `keep = "best"`: dropping the models that are beaten on dev data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from ...infra.store.contents import Store
from ..plan.best import best_of, cells_of
from ..plan.completion import is_done
from ..plan.plan import Plan
from ..plan.trial import Trial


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
