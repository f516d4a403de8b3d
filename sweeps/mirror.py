"""MLflow as a mirror of the store, written by the driver and off its scheduling loop."""

import dataclasses
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

from ..infra.digests import digest_json
from ..infra.store import Store
from ..infra.tracking import Tracker, import_mlflow, without_credentials
from .plan import Evaluation, Plan, Trial, is_done, status_of
from .scorers import SCORERS

MODEL_LOADER = "parsesweep.sweeps.pyfunc"


class Mirror:
    """Listens to a sweep. After an MLflow error it waits for `finish`, which tries again."""

    def __init__(self, plan: Plan, store: Store) -> None:
        import_mlflow()  # here, as two threads that import at once can see half-loaded modules
        self._plan, self._store = plan, store
        self._tracker: Tracker | None = None
        self._jobs: queue.SimpleQueue[Callable[[Tracker], None] | None] = queue.SimpleQueue()
        self._stopped = False
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def started(self, trial: Trial) -> None:
        self._jobs.put(lambda tracker: tracker.open(trial.key, trial.name, _params(trial)))

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None:
        self._jobs.put(lambda tracker: tracker.log_curve(trial.key, [point]))

    def ended(self, trial: Trial) -> None:
        self._jobs.put(lambda tracker: self._mirror(tracker, trial))

    def interrupt(self) -> None:
        """Drops what is queued, and marks the running runs as killed if MLflow answers at once."""
        self._stopped = True
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    def finish(self) -> str | None:
        """Brings MLflow up to date with the store; returns the cause if that failed."""
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join()
        try:
            tracker = self._tracker or Tracker(self._store, self._plan.study)
            for trial in self._plan.distinct_trials():
                self._mirror(tracker, trial)
            status = status_of(self._plan, self._store)
            unfinished = "FAILED" if status.failed else "KILLED"
            outcome = "FINISHED" if status.done == status.planned else unfinished
            tracker.close_study(outcome, self._store.report_folder)
        except Exception as error:  # the store has everything, whatever MLflow's trouble is
            return without_credentials(f"{type(error).__name__}: {error}")
        return None

    def _work(self) -> None:
        try:
            self._tracker = tracker = Tracker(self._store, self._plan.study)
            while (job := self._jobs.get()) is not None and not self._stopped:
                job(tracker)
            if self._stopped:
                tracker.close_study("KILLED", self._store.report_folder)
        except Exception:
            self._tracker = None

    def _mirror(self, tracker: Tracker, trial: Trial) -> None:
        folder = self._store.trial(trial.key)
        record, failure = folder.record(), folder.failure()
        if record and is_done(trial, self._store):
            model = f"{record['started']}:"
            state = model + digest_json([[e.key, e.axes] for e in trial.evaluations])
            if tracker.is_closed_with(trial.key, state):
                return
            has_model = tracker.state(trial.key).startswith(model)
            tracker.open(trial.key, trial.name, _params(trial))
            tracker.log_curve(trial.key, record["curve"])
            tracker.log_scores(trial.key, self._scores(trial))
            if not has_model:
                tracker.log_model(trial.key, folder.model, MODEL_LOADER)
            tags = record["facts"] | {"code": record["provenance"]["code"], "failure": ""}
            tracker.close(trial.key, "FINISHED", state, tags)
        elif failure and not tracker.is_closed_with(trial.key, digest_json(failure)):
            tracker.open(trial.key, trial.name, _params(trial))
            tracker.close(trial.key, "FAILED", digest_json(failure), {"failure": failure["cause"]})

    def _scores(self, trial: Trial) -> dict[str, float]:
        scores, scorer = {}, SCORERS[trial.kind]
        for evaluation in trial.evaluations:
            counts = self._store.trial(trial.key).counts(evaluation.key)
            metrics = scorer.metrics(counts, scorer.settings(**evaluation.scoring))
            prefix, suffix = evaluation.axes["test_on"], _departures(trial, evaluation)
            for metric, value in metrics.items():
                scores[f"test_{prefix}_{metric}{suffix}"] = value
        return scores


def _params(trial: Trial) -> dict[str, Any]:
    inputs = trial.training
    digests = {f"{name}_digest": inputs.get(name) for name in ("train", "dev", "vectors")}
    trees = {f"trees.{name}": value for name, value in inputs.get("trees", {}).items()}
    known = {name: value for name, value in digests.items() if value}
    return inputs["settings"] | trees | known | trial.axes | {"trial": trial.key}


def _departures(trial: Trial, evaluation: Evaluation) -> str:
    """The settings that are not the defaults, so that a metric's name never changes its meaning."""
    classes = (trial.architecture.decoding, SCORERS[trial.kind].settings)
    defaults = {k: v for cls in classes if cls for k, v in dataclasses.asdict(cls()).items()}
    axes = evaluation.axes.items()
    return "".join(f".{name}-{value}" for name, value in axes if defaults.get(name, value) != value)
