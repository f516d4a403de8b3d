"""The console, and tables in it."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ...report.formats.table import Entry, Table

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
        console.print(f"\n{table.title}", style="bold")
        console.print(grid_of(table), soft_wrap=False)
        for note in table.notes:
            if note not in said:
                console.print(note, style="dim")
        said.update(table.notes)


def grid_of(table: Table) -> Grid:
    """rich has no shared headings, so each stands above the first of its columns."""
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, ((upper, name), side) in enumerate(zip(table.header, table.sides(), strict=True)):
        repeated = place > 0 and table.header[place - 1][0] == upper
        heading = Text(name if repeated or not upper else f"{upper}\n{name}")
        grid.add_column(heading, justify=side, overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_text, row))
    return grid


def _text(entry: Entry) -> Text:
    marks = ",".join(entry.marks).lower().translate(_SUPERSCRIPTS)
    spread = f" {entry.spread}" if entry.spread else ""
    return Text.assemble((entry.text + marks, "bold" if entry.bold else ""), (spread, "dim"))
