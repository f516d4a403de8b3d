"""Plans, tables and counts in the terminal."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ...infra.store.contents import Store
from ..analysis.power import power_warnings
from ..plan.axes import shown
from ..plan.best import cells_of
from ..plan.completion import Status, missing_trials
from ..plan.estimate import bytes_of, seconds_of
from ..plan.plan import Plan
from ..plan.results import planned_points
from ..plan.trial import Trial
from ..report.build import Report
from ..report.render.table import Entry, Table, columns, entries
from ..report.sections.audit import audit_flags, audit_table
from ..report.sections.data import data_table, data_tally_table
from ..study.file import Resources

_SUPERSCRIPTS = str.maketrans("abcdefghijklmnoprstuvwxyz,", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ˒")
_LOG_WIDTH = 160


def plain_console(*, stderr: bool = False, quiet: bool = False) -> Console:
    """Prints users' text as it is, and does not fold the lines of a log."""
    console = Console(stderr=stderr, quiet=quiet, markup=False, highlight=False, emoji=False)
    console.soft_wrap = True
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    return console


def show_tables(tables: Iterable[Table], console: Console) -> None:
    """A note that several tables share is printed once."""
    said: set[str] = set()
    for table in tables:
        if not table.rows:
            continue
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, (upper, name) in enumerate(table.header):
            repeated = place > 0 and table.header[place - 1][0] == upper
            heading = Text(name if repeated or not upper else f"{upper}\n{name}")
            grid.add_column(
                heading, justify="left" if place < table.labels else "right", overflow="fold"
            )
        for row in table.rows:
            grid.add_row(*map(_text, row))
        console.print(f"\n{table.title}", style="bold")
        console.print(grid, soft_wrap=False)
        for note in table.notes:
            if note not in said:
                console.print(note, style="dim")
        said.update(table.notes)


def _text(entry: Entry) -> Text:
    marks = ",".join(entry.marks).lower().translate(_SUPERSCRIPTS)
    spread = f" {entry.spread}" if entry.spread else ""
    return Text.assemble((entry.text + marks, "bold" if entry.bold else ""), (spread, "dim"))


def show_data(plan: Plan, console: Console, *, audit: bool = False) -> None:
    """The audit's flags always; its table if `audit`."""
    makers = [data_table, data_tally_table, *([audit_table] if audit else [])]
    show_tables([make(plan.treebanks) for make in makers], console)
    console.print()
    for flag in audit_flags(plan.treebanks):
        console.print(f"Audit: {flag}", style="yellow")


def show_plan(plan: Plan, store: Store, console: Console, resources: Resources) -> None:
    show_data(plan, console)
    systems: defaultdict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in plan.trials:
        systems[trial.axes["treebank"], trial.axes["architecture"]].append(trial)
    rows = [entries(*names, _axes(trials), len(trials)) for names, trials in systems.items()]
    header = columns("treebank", "architecture", "axes", "trials")
    notes = [f"Left out: {reason}." for reason in plan.left_out]
    show_tables([Table("plan", f"Plan of {plan.study}", header, rows, 3, notes)], console)
    for warning in power_warnings(planned_points(plan), plan.questions):
        console.print(warning, style="yellow")
    trials = plan.distinct_trials()
    if shared := len(plan.trials) - len(trials):
        console.print(
            f"{shared} trials have the data and settings of another, and share its model."
        )
    missing = missing_trials(plan, store)
    untrained = [trial for trial in missing if not store.trial(trial.key).has_model()]
    console.print(
        f"\n{len(trials)} trials in {store.location}: {len(trials) - len(missing)} done, "
        f"{len(untrained)} to train, {len(missing) - len(untrained)} only to evaluate."
    )
    if untrained:
        console.print(_estimate(plan, untrained, resources))


def _estimate(plan: Plan, trials: Sequence[Trial], resources: Resources) -> str:
    seconds = [found for trial in trials if (found := seconds_of(trial))]
    if not seconds:
        return "Time and disk are unknown for a parser of your own."
    at_once = max(
        1, min(len(seconds), (resources.cpus or os.cpu_count() or 1) // resources.threads)
    )
    kept = {cell[0].key for cell in cells_of(plan).values()} if plan.keep == "best" else None
    size = 2 * sum(bytes_of(trial) or 0 for trial in trials if kept is None or trial.key in kept)
    unknown = len(trials) - len(seconds)
    return (
        f"Roughly {_duration(sum(seconds))} of CPU time ({_duration(sum(seconds) / at_once)} with "
        f"{at_once} at once) and {max(1, size / 1e6):,.0f} MB of models, MLflow's copies included"
        + (f"; {unknown} trials of your own parsers come on top." if unknown else ".")
    )


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds > 5400 else f"{max(1, round(seconds / 60))} min"


def _axes(trials: Iterable[Trial]) -> str:
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for trial in trials:
        for name, value in trial.axes.items():
            if name not in ("treebank", "language", "architecture"):
                values[name][shown(value)] = None
    return "; ".join(f"{name} {', '.join(found)}" for name, found in values.items())


def show_status(status: Status, console: Console) -> None:
    console.print(f"planned {status.planned}, done {status.done}, failed {status.failed}")
    for failure in status.failures:
        console.print(
            f"Failed: {failure.name} (trials/{failure.trial}): {failure.cause}", style="red"
        )


def show_report(report: Report, console: Console) -> None:
    show_tables([table for table in report.tables if table.headline], console)
    console.print("\nFindings", style="bold")
    console.print(report.summary)
    for statement in report.statements:
        style = "bold" if statement.verdict == "difference" and statement.general else ""
        console.print(f"- {statement.place}: {statement.claim}", style=style)
    for sentence in report.ranking:
        console.print(f"- {sentence}")
    for warning in report.warnings:
        console.print(warning, style="yellow")
    console.print()
    show_status(report.status, console)
    console.print(f"Report: {report.page}")
