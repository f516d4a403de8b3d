"""A study from plan to report, and the commands that read its store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from ...infra.cluster.nodes import check_not_stranded
from ...infra.cluster.session import cluster_address, ray_session, restore_home
from ...infra.errors import InputError
from ...infra.processes import terminable
from ...infra.store.contents import PLAN, Store
from ..analysis.stages import Results, has_stages, next_trials
from ..execution.devices import earlier_devices, mixed_devices
from ..execution.encodings import encode_corpora
from ..execution.mirroring.mirror import Mirror
from ..execution.preflight import checked_resources
from ..execution.progress import SweepProgress
from ..execution.pruning import Pruner
from ..execution.reruns import baseline_store, dated_store
from ..execution.retraining import retraining_notes
from ..execution.runner import Listener, run_trials
from ..plan.completion import Status, missing_trials
from ..plan.plan import Plan
from ..plan.stored_items import StoredItems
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
    cluster_address(address)  # a wrong one is refused now, not after the planning
    console = console or plain_console(quiet=True)
    source = load_study(study, overrides)
    store = output_store(source, out)
    check_not_stranded(store)
    earlier = None if baseline is None else baseline_store(baseline, store, fresh)
    if baseline is not None and earlier is None:
        console.print("There is no earlier run yet: this one will be the next one's baseline.")
    store = dated_store(store) if fresh else store
    with store.driving(), terminable():
        store.clear_partial_files()
        plan = make_plan(source, store.put_data)
        changes = [*retraining_notes(plan, store), _replaced_plan(plan, store)]
        plan.save(store)
        show_plan(plan, store, console, source.study.resources)
        for change in filter(None, changes):
            console.print(change, style="yellow")
        missing = missing_trials(plan, store)
        folders = [store.trial(trial.key) for trial in missing]
        untrained = [folder for folder in folders if not folder.has_model()]
        store.each(lambda folder: folder.clear_failure(), folders)
        mirror = Mirror(plan, store)
        pruners = [Pruner(plan, store)] if plan.keep == "best" else []
        try:
            if next_trials(plan, Results(store)):
                resources = source.study.resources
                _train(plan, missing, store, resources, address, mirror, pruners, console)
            for pruner in pruners:
                pruner.finish()
            written = write_store_report(plan, store, StoredItems(plan, store, writes=True))
        except BaseException:
            mirror.interrupt()
            raise
        if mixed := mixed_devices(written.analysis.study.plan, store):
            console.print(mixed, style="yellow")
        trained = sum(store.each(lambda folder: folder.record() is not None, untrained))
        behind = mirror.finish()
        found = diff(earlier.location, store.location) if earlier else None
        if found:
            store.place.write("diff.txt", f"{found}\n".encode())
        return Outcome(written.status, trained, written, behind, store.location, found)


def _train(
    plan: Plan,
    trials: Sequence[Trial],
    store: Store,
    resources: Resources,
    address: str | None,
    mirror: Mirror,
    others: Sequence[Listener],
    console: Console,
) -> None:
    """`trials` are all that may be needed, so that none is found to be impossible later."""
    with ray_session(address, resources.cpus):
        resources = checked_resources(trials, store, resources, address, console.print)
        encode_corpora(trials, store, resources, console.print)
        mirror.start()
        try:
            results, devices = Results(store), earlier_devices(plan, store)
            first = next_trials(plan, results)
            with SweepProgress(first, store, console) as progress:

                def due() -> list[Trial]:
                    progress.expect(found := next_trials(plan, results))
                    return found

                listeners: list[Listener] = [progress, mirror, *others]
                more = due if has_stages(plan) else None
                run_trials(first, store, resources, listeners, console.print, devices, more)
        except BaseException:
            mirror.interrupt()  # before Ray's end, which a scheduler may not wait for
            raise


def _replaced_plan(plan: Plan, store: Store) -> str | None:
    """What the user should know before this plan takes the place of the store's."""
    earlier = store.get_json(PLAN) or {"study": plan.study, "trials": []}
    gone = {trial["key"] for trial in earlier["trials"]} - {trial.key for trial in plan.trials}
    if earlier.get("searches") or earlier.get("staged"):  # most of its trials were never due
        gone = {key for key in gone if store.trial(key).record()}
    if earlier["study"] == plan.study and not gone:
        return None
    return (
        f"This replaces the plan and report of the study '{earlier['study']}' that were here"
        + (f", of whose trials {len(gone)} are not in this plan" if gone else "")
        + ". No result is deleted: run that study again to have its report back."
    )


def output_store(source: StudyFile, out: str | Path | None) -> Store:
    name = Path(source.study.name)
    if out is None and (name.is_absolute() or ".." in name.parts):
        cause = f"the name '{source.study.name}' would put the output outside runs/"
        raise InputError(cause, "Change `name`, or give --out.", source.path)
    return Store(Path("runs") / name if out is None else out)
