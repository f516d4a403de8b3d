"""A report's first screen in the terminal: at most 40 lines of 100 columns."""

import dataclasses
import sys
import textwrap
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from ...plan.completion import Status
from ...report.build import Report
from ...report.first_screen import FirstScreen
from ...report.formats.figure import ForestLine, ForestPlot
from ...report.formats.table import Entry, Table
from ...report.sections.cost import cost_table, duration
from ...report.sections.forests import SCREEN_LINES, short_forest
from ...report.sections.score_tables import abridged
from ...report.sections.where import CONSTRUCTIONS
from ...report.words.grouping import by_question
from ...report.words.statements import statements
from .tables import grid_of, show_tables

_WIDTH = 100
_LINES = 37
"""The commands add a line or two."""
_MOST_WARNING_LINES = 8
_FEWEST_FOREST_LINES = 6
_LABEL, _BAR, _NUMBERS = 34, 24, 24
_SHORT_BAR = 18
"""Bars shrink this far before a label is cut."""
_STYLES = {
    "difference": "bold",
    "negligible": "green",
    "suggestive": "yellow",
    "unreplicated": "magenta",
}


def show_report(report: Report, console: Console, verbose: bool = False) -> None:
    """With `verbose`, the tables and every finding's evidence come before the answer."""
    if verbose:
        show_tables([table for table in report.tables if table.headline], console)
        console.print()
        for line in (*statements(report.analysis.primary), *report.ranking):
            console.print(f"- {line}")
        for warning in report.warnings:
            console.print(warning, style="yellow")
        show_status(report.status, console)
    for line in _screen(report, report.screen, console):
        console.print(line)
    console.print(f"Report: {report.page}")


def show_constructions(report: Report, console: Console) -> None:
    show_tables([table for table in report.tables if table.name == CONSTRUCTIONS], console)


def status_line(status: Status) -> str:
    return f"planned {status.planned}, done {status.done}, failed {status.failed}"


def show_status(status: Status, console: Console) -> None:
    console.print(status_line(status))
    if status.costs:
        cpu, gpu = duration(status.cpu_seconds), duration(status.gpu_seconds)
        console.print(f"{cpu} of CPU time and {gpu} of GPU time so far")
        show_tables([cost_table(status)], console)
    for failure in status.failures:
        console.print(
            f"Failed: {failure.name} (trials/{failure.trial}): {failure.cause}", style="red"
        )


def _screen(report: Report, screen: FirstScreen, console: Console) -> list[Text]:
    """The words come first; the plot and then the scores get the lines that are left."""
    width = min(_WIDTH, console.width)
    words = [Text(), *wrapped(screen.about, width, "dim")[:4], Text()]
    for sentence in screen.answers:
        style = "bold" if sentence.reading in ("difference", "stands out") else ""
        words += wrapped(sentence.text, width, style, "- ")[:4]
    warnings: list[Text] = []
    for place, warning in enumerate(screen.warnings):
        lines = wrapped(str(warning), width, "yellow", "! ")
        if len(warnings) + len(lines) >= _MOST_WARNING_LINES:
            more = f"! {len(screen.warnings) - place} more warning(s): see the page, or --verbose."
            warnings.append(Text(more, "yellow"))
            break
        warnings += lines
    if screen.chosen:
        warnings[:0] = wrapped(screen.chosen, width)[:4]
    room = _LINES - len(words) - len(warnings) - 2
    plot = []
    if screen.forest and room >= _FEWEST_FOREST_LINES:
        answers, table = (
            by_question(report.analysis),
            len(screen.scores.rows) + 4 if screen.scores else 0,
        )
        briefest = sum(1 + len(asked.leading) for asked in answers.asked)
        fitting = short_forest(
            answers, min(room - 2, SCREEN_LINES, max(briefest, room - 2 - table))
        )
        plot = [Text(), *_forest(fitting or screen.forest, width)]
    scores = _scores(screen.scores, console, width, room - len(plot)) if screen.scores else []
    return [*words, *plot, *scores, Text(), *warnings]


def wrapped(text: str, width: int, style: str = "", start: str = "") -> list[Text]:
    """Lines after the first are indented by as much as `start` takes."""
    lines = textwrap.wrap(text, max(10, width - len(start)), break_on_hyphens=False)
    parts = [part for line in lines for part in chop_cells(line, max(10, width - len(start)))]
    return [Text((" " * len(start) if n else start) + part, style) for n, part in enumerate(parts)]


def _fitted(text: str, width: int, style: str = "") -> Text:
    fitted = Text(" ".join(text.split()), style)
    fitted.truncate(width, overflow="ellipsis", pad=True)
    return fitted


def _forest(plot: ForestPlot, width: int) -> Iterator[Text]:
    lines = [line for block in plot.blocks for line in block.lines]
    numbers = min(_NUMBERS + 2, max(len(line.numbers) for line in lines))
    room = width - numbers - max(len(line.remark) for line in lines) - 6
    labels = min(max(_LABEL, room - _SHORT_BAR), max(cell_len(line.label) for line in lines))
    bar = min(_BAR + 12, room - labels)
    for block in plot.blocks:
        heading = Text.assemble((block.question, "bold"), (f" ({block.measure})", "dim"))
        heading.truncate(width, overflow="ellipsis")
        yield heading
        for line in block.lines:
            style = _STYLES.get(line.reading, "")
            drawn = f" {_bar(plot, line, bar)} " if bar >= 10 else " "
            rest = f"{drawn}{line.numbers:>{numbers}}  {line.remark}".rstrip()
            yield Text.assemble("  ", _fitted(line.label, labels), (rest, style))
    margin = f"; : is the margin of ±{plot.margin:g}" if plot.margin else ""
    parts = "; · is one treebank or group" if any(line.parts for line in lines) else ""
    yield Text(f"  {plot.axis}, 95% interval; | is zero{margin}{parts}"[:width], "dim")


def _bar(plot: ForestPlot, line: ForestLine, width: int) -> str:
    def place(value: float) -> int:
        return round(plot.share(value) * (width - 1))

    cells = [" "] * width
    for part in line.parts:
        cells[place(part)] = "·"
    if line.low is not None and line.high is not None:
        for column in range(place(line.low), place(line.high) + 1):
            cells[column] = "╌" if line.reading == "unreplicated" else "─"
    for edge in (-plot.margin, plot.margin) if plot.margin else ():
        cells[place(edge)] = ":"
    cells[place(0.0)] = "|"
    if line.value is not None:
        cells[place(line.value)] = "●" if line.reading == "difference" else "○"
    return "".join(cells)


def _scores(table: Table, console: Console, width: int, room: int) -> list[Text]:
    """The means alone. With fewer columns and rows, or not at all, if there is no room."""
    rows = min(len(table.rows), room - 3 - bool(table.spans()))
    if rows < min(3, len(table.rows)):
        return []
    means = [[Entry(_fitted(e.text, _LABEL).plain.rstrip()) for e in row] for row in table.rows]
    for columns in range(len(table.header), 1, -1):
        grid = grid_of(abridged(dataclasses.replace(table, rows=means), rows, columns))
        grid.box, grid.padding = None, (0, 0, 0, 2)
        if (
            console.measure(grid, options=console.options.update(width=sys.maxsize)).maximum
            <= width
        ):
            cut = "" if columns == len(table.header) else " (first columns)"
            drawn = console.render_lines(grid, pad=False)
            lines = (Text("".join(part.text for part in line).rstrip()) for line in drawn)
            return [Text(), Text(f"{table.title}{cut}"[:width], "bold"), *lines]
    return []
