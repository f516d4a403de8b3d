"""MLflow as a mirror of the store, written by the driver and off its scheduling loop."""

import contextlib
import dataclasses
import os
import queue
import shlex
import threading
import time
from collections.abc import Callable, Mapping

from ....infra.store.contents import Store
from ....infra.tracking.client import import_mlflow, without_credentials
from ....infra.tracking.database import DATABASE, URI_VARIABLE, records_folder
from ....infra.tracking.entries import Entry
from ....infra.tracking.runs import trial_of
from ....infra.tracking.tracker import Tracker
from ...analysis.stages import plan_so_far
from ...plan.best import best_of, cells_of
from ...plan.completion import is_done, status_of
from ...plan.plan import Plan
from ...plan.trial import Trial
from .entries import Entries
from .overview import overview_of
from .score_names import model_names

MODEL_LOADER = "parsesweep.sweeps.pyfunc"
_PAUSE_SECONDS = 10


class Mirror:
    """Listens to a sweep. After an MLflow error it pauses, connects anew and catches up."""

    def __init__(self, plan: Plan, store: Store) -> None:
        import_mlflow()  # here, as two threads that import at once can see half-loaded modules
        self._plan, self._store = plan, store
        self._entries = Entries(plan, store)
        self._tracker: Tracker | None = None
        self._jobs: queue.SimpleQueue[Callable[[Tracker], None] | None] = queue.SimpleQueue()
        self._stopped = False
        self._models_wait = plan.keep == "best"
        """Whether a model may yet be beaten and dropped."""
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def started(self, trial: Trial) -> None:
        self._jobs.put(lambda tracker: self._follow(tracker, trial))

    def reported(self, trial: Trial, point: Mapping[str, float]) -> None:
        self._jobs.put(lambda tracker: self._follow(tracker, trial, point))

    def ended(self, trial: Trial) -> None:
        self._jobs.put(lambda tracker: self._mirror(tracker, self._entries.of_trial(trial.key)))

    def interrupt(self) -> None:
        """Drops what is queued, and marks the running runs as killed if MLflow answers at once."""
        self._stopped = True
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join(timeout=5)

    def finish(self) -> str | None:
        """Makes MLflow agree with the store; if that fails, returns the cause and its remedy."""
        self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join()
        self._models_wait = False
        try:
            self._plan = plan_so_far(self._plan, self._store)
            self._entries = Entries(self._plan, self._store)
            entries = self._all_entries()
            tracker = Tracker(self._store, self._plan.study)  # anew: others may have written
            self._reconcile(tracker, entries)
            if tracker.changes:  # only what is read back counts
                tracker = Tracker(self._store, self._plan.study)
                self._reconcile(tracker, entries)
            if tracker.changes:
                return f"It does not keep what is written to it. {_remedy(self._store)}"
            tracker.update_pages()
            self._register(tracker)
            tracker.present_study(*overview_of(self._store.report_folder))
            status = status_of(self._plan, self._store)
            tracker.log_study(
                {"cpu_seconds": status.cpu_seconds, "gpu_seconds": status.gpu_seconds}
            )
            unfinished = "FAILED" if status.failed else "KILLED"
            outcome = "FINISHED" if status.done == status.planned else unfinished
            tracker.close_study(outcome, self._store.report_folder)
        except Exception as error:  # the store has everything, whatever MLflow's trouble is
            cause = without_credentials(f"{type(error).__name__}: {error}").partition("\n")[0]
            return f"{cause.rstrip('. ')}. {_remedy(self._store)}"
        return None

    def _work(self) -> None:
        failed_at = None
        while (job := self._jobs.get()) is not None and not self._stopped:
            if self._tracker or failed_at is None or time.monotonic() - failed_at > _PAUSE_SECONDS:
                try:
                    if self._tracker is None:
                        self._tracker = Tracker(self._store, self._plan.study)
                        if failed_at is not None:
                            self._mirror(self._tracker, self._all_entries())
                    job(self._tracker)
                except Exception:
                    self._tracker, failed_at = None, time.monotonic()
        if self._stopped and self._tracker:
            with contextlib.suppress(Exception):
                self._tracker.close_study("KILLED", self._store.report_folder)

    def _follow(self, tracker: Tracker, trial: Trial, *points: Mapping[str, float]) -> None:
        for entry in map(self._entries.blank, self._entries.points.get(trial.key, ())):
            if not tracker.is_open(entry.key):
                tracker.open(entry.key, entry.name, entry.params, entry.other_params)
            tracker.log_curve(entry.key, points)

    def _all_entries(self) -> list[Entry]:
        trials = self._store.each(self._entries.of_trial, self._entries.points)
        return [
            *(entry for entries in trials for entry in entries),
            *self._entries.of_pooled_folds(),
        ]

    def _reconcile(self, tracker: Tracker, entries: list[Entry]) -> None:
        self._mirror(tracker, entries)
        tracker.set_aside_the_rest({trial_of(entry.key) for entry in entries}, MODEL_LOADER)

    def _mirror(self, tracker: Tracker, entries: list[Entry]) -> None:
        for entry in entries:
            tracker.record(entry)
            if entry.state and not self._models_wait:
                self._mirror_model(tracker, entry.key, self._entries.points[trial_of(entry.key)][0])

    def _mirror_model(self, tracker: Tracker, key: str, trial: Trial) -> None:
        folder = self._store.trial(trial.key)
        record = folder.record()
        sizes = record["model_files"] if record else None
        if sizes is None:
            tracker.drop_model(key)
        elif not tracker.has_uploaded(key, sizes):
            decoding = trial.architecture.decoding
            params = dataclasses.asdict(decoding()) if decoding else {}
            libraries = ["transformers"] if "encoder" in trial.training else []
            with folder.local_model() as path:
                tracker.log_model(key, path, MODEL_LOADER, params, libraries)

    def _register(self, tracker: Tracker) -> None:
        cells = cells_of(self._plan) if self._plan.register else {}
        names, given_up = model_names(self._plan.study, cells)
        for cell, trials in cells.items():
            done = [trial for trial in trials if is_done(trial, self._store)]
            if best := best_of(done, self._store):
                tracker.register(self._entries.blank(best).key, names[cell])
        for name in given_up:
            tracker.unregister(name)


def _remedy(store: Store) -> str:
    again = f"`parsesweep sync {shlex.quote(store.location)}`"
    if os.environ.get(URI_VARIABLE):
        return f"Nothing is lost: run {again} once {URI_VARIABLE} works, or with it unset."
    database = records_folder(store) / DATABASE
    return f"Nothing is lost: run {again}; should that fail too, first move {database} away."
