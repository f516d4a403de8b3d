"""Plans, tables and counts in the terminal."""

from collections import defaultdict
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ...infra.store import Store
from ..analysis.power import power_warnings
from ..plan import Plan, Status, Trial, is_done
from ..results import planned_points
from .audit import audit_flags, audit_table
from .build import Report
from .data import data_table, data_tally_table
from .table import Entry, Table, columns, entries, shown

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


def show_plan(plan: Plan, store: Store, console: Console) -> None:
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
    missing = [trial for trial in trials if not is_done(trial, store)]
    untrained = sum(store.trial(trial.key).record() is None for trial in missing)
    console.print(
        f"\n{len(trials)} trials in {store.root}: {len(trials) - len(missing)} done, "
        f"{untrained} to train, {len(missing) - untrained} only to evaluate."
    )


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
        style = "bold" if statement.verdict == "difference" else ""
        console.print(f"- {statement.place}: {statement.claim}", style=style)
    for sentence in report.ranking:
        console.print(f"- {sentence}")
    for warning in report.warnings:
        console.print(warning, style="yellow")
    console.print()
    show_status(report.status, console)
    console.print(f"Report: {report.page}")
