"""A study from plan to report, and the commands that read its store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from ...infra.cluster.nodes import check_nodes, check_not_stranded
from ...infra.cluster.session import cluster_address, ray_session, restore_home
from ...infra.errors import InputError
from ...infra.processes import terminable
from ...infra.store.contents import Store
from ..execution.mirror import Mirror
from ..execution.progress import SweepProgress
from ..execution.pruning import Pruner
from ..execution.reruns import baseline_store, dated_store
from ..execution.runner import Listener, run_trials
from ..execution.scheduling import request_of
from ..plan.completion import Status, missing_trials
from ..plan.trial import Trial
from ..report.build import Report, write_store_report
from ..study.file import Resources, StudyFile, load_study
from ..study.planner import make_plan
from .diff import Diff, diff
from .terminal import plain_console, show_plan


@dataclass(frozen=True)
class Outcome:
    status: Status
    trained: int
    """The models that this run trained; the others were in the store."""
    report: Report
    mlflow_error: str | None
    out: str
    diff: Diff | None = None


def run(
    study: str | Path,
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    address: str | None = None,
    fresh: bool = False,
    baseline: str | Path | None = None,
    console: Console | None = None,
) -> Outcome:
    """Plans, trains what is missing, records and reports. `out` defaults to `runs/<name>`.

    With `fresh`, all is trained again in a dated place below `out`.
    """
    restore_home()
    console = console or plain_console(quiet=True)
    source = load_study(study, overrides)
    store = output_store(source, out)
    check_not_stranded(store)
    earlier = None if baseline is None else baseline_store(baseline, store, fresh)
    if baseline is not None and earlier is None:
        console.print("There is no earlier run yet: this one will be the next one's baseline.")
    store = dated_store(store) if fresh else store
    with store.driving(), terminable():
        plan = make_plan(source, store.put_data)
        plan.save(store)
        show_plan(plan, store, console, source.study.resources)
        missing = missing_trials(plan, store)
        folders = [store.trial(trial.key) for trial in missing]
        untrained = [folder for folder in folders if not folder.has_model()]
        store.each(lambda folder: folder.clear_failure(), folders)
        mirror = Mirror(plan, store)
        pruners = [Pruner(plan, store)] if plan.keep == "best" else []
        try:
            if missing:
                _train(missing, store, source.study.resources, address, mirror, pruners, console)
            for pruner in pruners:
                pruner.finish()
            written = write_store_report(plan, store)
        except BaseException:
            mirror.interrupt()
            raise
        trained = sum(store.each(lambda folder: folder.record() is not None, untrained))
        behind = mirror.finish()
        found = diff(earlier.location, store.location) if earlier else None
        if found:
            store.place.write("diff.txt", f"{found}\n".encode())
        return Outcome(written.status, trained, written, behind, store.location, found)


def _train(
    trials: Sequence[Trial],
    store: Store,
    resources: Resources,
    address: str | None,
    mirror: Mirror,
    others: Sequence[Listener],
    console: Console,
) -> None:
    with SweepProgress(trials, store, console) as progress, ray_session(address, resources.cpus):
        if cluster_address(address):
            check_nodes(store)
        else:
            _check_this_machine(trials, resources)
        mirror.start()
        run_trials(trials, store, resources, [progress, mirror, *others], console.print)


def _check_this_machine(trials: Sequence[Trial], resources: Resources) -> None:
    """No node will ever join a local Ray, so there is nothing to wait for."""
    import ray

    has = ray.cluster_resources()
    for trial in trials:
        for name, amount in request_of(trial, resources, has).items():
            if amount > (there := has.get(name.upper(), 0)):
                cause = f"a trial asks for {amount:g} {name.upper()}(s), but Ray has {there:g}"
                raise InputError(cause, "Change `threads` or `gpus` under [resources].")


def output_store(source: StudyFile, out: str | Path | None) -> Store:
    return Store(Path("runs") / source.study.name if out is None else out)
