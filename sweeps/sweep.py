"""A study from plan to report, and the commands that read its store."""

import contextlib
import signal
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from ..infra.cluster import ray_session
from ..infra.store import Store
from .mirror import Mirror
from .plan import Plan, Status, is_done, status_of
from .planner import make_plan
from .progress import SweepProgress
from .report.build import Report, write_report
from .report.material import material_of
from .report.terminal import plain_console, show_plan
from .runner import run_trials
from .study import StudyFile, load_study


@dataclass(frozen=True)
class Outcome:
    status: Status
    trained: int
    """The models that this run trained; the others were in the store."""
    report: Report
    mlflow_error: str | None


def run(
    study: str | Path,
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    address: str | None = None,
    console: Console | None = None,
) -> Outcome:
    """Plans, trains what is missing, records and reports. `out` defaults to `runs/<name>`."""
    console = console or plain_console(quiet=True)
    source = load_study(study, overrides)
    store = output_store(source, out)
    with store.driving(), _terminable():
        plan = make_plan(source, store.put_data)
        plan.save(store)
        show_plan(plan, store, console)
        missing = [trial for trial in plan.distinct_trials() if not is_done(trial, store)]
        folders = [store.trial(trial.key) for trial in missing]
        untrained = [folder for folder in folders if folder.record() is None]
        for folder in folders:
            folder.clear_failure()
        resources = source.study.resources
        mirror = Mirror(plan, store)
        try:
            if missing:
                with (
                    SweepProgress(missing, store, console) as progress,
                    ray_session(address, resources.cpus),
                ):
                    mirror.start()
                    run_trials(missing, store, resources, [progress, mirror])
        except BaseException:
            mirror.interrupt()
            raise
        written = write_report(material_of(plan, store), store.report_folder)
        trained = sum(folder.record() is not None for folder in untrained)
        return Outcome(status_of(plan, store), trained, written, mirror.finish())


def output_store(source: StudyFile, out: str | Path | None) -> Store:
    return Store(Path("runs") / source.study.name if out is None else out)


def report(out: str | Path) -> Report:
    """Rebuilds the report from whatever is finished, also while a sweep runs."""
    store = Store.open(out)
    return write_report(material_of(Plan.load(store), store), store.report_folder)


def sync(out: str | Path) -> str | None:
    """Brings MLflow up to date with the store; returns the cause if that failed."""
    store = Store.open(out)
    with store.driving():
        return Mirror(Plan.load(store), store).finish()


@contextlib.contextmanager
def _terminable() -> Iterator[None]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.getsignal(number) for number in numbers}
    for number, handler in handlers.items():
        if handler == signal.SIG_DFL:  # not under nohup, nor where the caller has its own
            signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
