"""MLflow as a mirror of the store, written by the driver and off its scheduling loop."""

import contextlib
import dataclasses
import queue
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from ...infra.digests import digest_json
from ...infra.store.contents import Store
from ...infra.tracking.tracker import Tracker, import_mlflow, without_credentials
from ..plan.best import best_of, cells_of
from ..plan.completion import is_done, status_of
from ..plan.plan import Plan
from ..plan.trial import Evaluation, Trial
from ..tasks.kinds import TASKS

MODEL_LOADER = "parsesweep.sweeps.pyfunc"
_PAUSE_SECONDS = 10


class Mirror:
    """Listens to a sweep. After an MLflow error it pauses, connects anew and catches up."""

    def __init__(self, plan: Plan, store: Store) -> None:
        import_mlflow()  # here, as two threads that import at once can see half-loaded modules
        self._plan, self._store = plan, store
        self._tracker: Tracker | None = None
        self._jobs: queue.SimpleQueue[Callable[[Tracker], None] | None] = queue.SimpleQueue()
        self._stopped = False
        self._models_wait = plan.keep == "best"
        """Whether a model may yet be beaten and dropped."""
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def started(self, trial: Trial) -> None:
        self._jobs.put(lambda tracker: tracker.open(trial.key, trial.name, _params(trial)))

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None:
        def log(tracker: Tracker) -> None:
            if not tracker.is_open(trial.key):
                tracker.open(trial.key, trial.name, _params(trial))
            tracker.log_curve(trial.key, [point])

        self._jobs.put(log)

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
        self._models_wait = False
        try:
            tracker = self._tracker or Tracker(self._store, self._plan.study)
            self._catch_up(tracker)
            for cell, trials in cells_of(self._plan).items() if self._plan.register else ():
                done = [trial for trial in trials if is_done(trial, self._store)]
                if best := best_of(done, self._store):
                    tracker.register(best.key, _model_name(self._plan.study, dict(cell)))
            status = status_of(self._plan, self._store)
            unfinished = "FAILED" if status.failed else "KILLED"
            outcome = "FINISHED" if status.done == status.planned else unfinished
            tracker.close_study(outcome, self._store.report_folder)
        except Exception as error:  # the store has everything, whatever MLflow's trouble is
            return without_credentials(f"{type(error).__name__}: {error}")
        return None

    def _work(self) -> None:
        failed_at = None
        while (job := self._jobs.get()) is not None and not self._stopped:
            if self._tracker or failed_at is None or time.monotonic() - failed_at > _PAUSE_SECONDS:
                try:
                    if self._tracker is None:
                        self._tracker = Tracker(self._store, self._plan.study)
                        if failed_at is not None:
                            self._catch_up(self._tracker)
                    job(self._tracker)
                except Exception:
                    self._tracker, failed_at = None, time.monotonic()
        if self._stopped and self._tracker:
            with contextlib.suppress(Exception):
                self._tracker.close_study("KILLED", self._store.report_folder)

    def _catch_up(self, tracker: Tracker) -> None:
        for trial in self._plan.distinct_trials():
            self._mirror(tracker, trial)

    def _mirror(self, tracker: Tracker, trial: Trial) -> None:
        folder = self._store.trial(trial.key)
        record, failure = folder.record(), folder.failure()
        if record and is_done(trial, self._store):
            with_model = record["model_files"] is not None and not self._models_wait
            model = f"{record['started'] if with_model else 'no model'}:"
            state = model + digest_json([[e.key, e.axes] for e in trial.evaluations])
            if tracker.is_closed_with(trial.key, state):
                return
            has_model = tracker.state(trial.key).startswith(model)
            tracker.open(trial.key, trial.name, _params(trial))
            tracker.log_curve(trial.key, record["curve"])
            tracker.log_scores(trial.key, self._scores(trial))
            if with_model and not has_model:
                with folder.local_model() as path:
                    tracker.log_model(trial.key, path, MODEL_LOADER)
            tags = record["facts"] | {"code": record["provenance"]["code"], "failure": ""}
            tracker.close(trial.key, "FINISHED", state, tags)
        elif failure and not tracker.is_closed_with(trial.key, digest_json(failure)):
            tracker.open(trial.key, trial.name, _params(trial))
            tracker.close(trial.key, "FAILED", digest_json(failure), {"failure": failure["cause"]})

    def _scores(self, trial: Trial) -> dict[str, float]:
        scores, scorer = {}, TASKS[trial.kind]
        for evaluation in trial.evaluations:
            counts = self._store.trial(trial.key).counts(evaluation.key)
            metrics = scorer.metrics(counts, scorer.settings(**evaluation.scoring))
            prefix, suffix = evaluation.axes["test_on"], _departures(trial, evaluation)
            for metric, value in metrics.items():
                scores[f"test_{prefix}_{metric}{suffix}"] = value
        return scores


def _model_name(study: str, axes: Mapping[str, Any]) -> str:
    plain = ("treebank", "architecture", "balance", "train_on")
    rest = (f"{name}-{value}" for name, value in axes.items() if name not in (*plain, "language"))
    return ".".join([study, *(axes[name] for name in plain), *rest])


def _params(trial: Trial) -> dict[str, Any]:
    inputs = trial.training
    digests = {f"{name}_digest": inputs.get(name) for name in ("train", "dev", "vectors")}
    trees = {f"trees.{name}": value for name, value in inputs.get("trees", {}).items()}
    known = {name: value for name, value in digests.items() if value}
    return inputs["settings"] | trees | known | trial.axes | {"trial": trial.key}


def _departures(trial: Trial, evaluation: Evaluation) -> str:
    """The settings that are not the defaults, so that a metric's name never changes its meaning."""
    classes = (trial.architecture.decoding, TASKS[trial.kind].settings)
    defaults = {k: v for cls in classes if cls for k, v in dataclasses.asdict(cls()).items()}
    axes = evaluation.axes.items()
    return "".join(f".{name}-{value}" for name, value in axes if defaults.get(name, value) != value)
