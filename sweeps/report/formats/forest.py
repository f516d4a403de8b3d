"""Lays out a forest plot: a line for each estimate, with its name, interval and reading."""

from collections.abc import Callable

from .figure import ForestLine, ForestPlot
from .sheet import INK, Sheet, shortened, width_of

_COLOURS = {"difference": "#0072B2", "negligible": "#007a58", "suggestive": "#b85200"}
_GREY, _MARGIN = "#666666", "#e3f1ea"
_LINE = 11.0
_GAP = 8.0
_WIDEST_LABEL, _WIDEST_REMARK = 160.0, 110.0


def forest_sheet(plot: ForestPlot) -> Sheet:
    sheet = Sheet(plot.width)
    lines = [line for block in plot.blocks for line in block.lines]
    labels = min(_WIDEST_LABEL, max(width_of(line.label, line.summary) for line in lines))
    remarks = min(_WIDEST_REMARK, max(width_of(line.remark) for line in lines))
    numbers_end = sheet.width - remarks - _GAP - 1
    left = labels + 2 * _GAP
    right = numbers_end - max(width_of(line.numbers) for line in lines) - _GAP

    def x(value: float) -> float:
        return left + plot.share(value) * (right - left)

    y = 0.0
    for block in plot.blocks:
        question = shortened(block.question, sheet.width - 2, True)
        sheet.text(1, y + 8, question, bold=True)
        start = width_of(question, True) + _GAP
        if start + width_of(block.measure) > sheet.width:
            y, start = y + _LINE, 1
        sheet.text(start, y + 8, shortened(block.measure, sheet.width - start), colour=_GREY)
        y += _LINE + 3
        bottom = y + _LINE * len(block.lines)
        if plot.margin:
            low, high = x(-plot.margin), x(plot.margin)
            sheet.area([(low, y), (high, y), (high, bottom), (low, bottom)], _MARGIN)
        sheet.line([(x(0), y), (x(0), bottom)])
        for line in block.lines:
            middle, colour = y + _LINE / 2, _COLOURS.get(line.reading, _GREY)
            sheet.text(_GAP, middle, shortened(line.label, labels, line.summary), bold=line.summary)
            _interval(sheet, line, plot.limits, x, middle)
            sheet.text(numbers_end, middle, line.numbers, "right")
            sheet.text(numbers_end + _GAP, middle, shortened(line.remark, remarks), colour=colour)
            y += _LINE
    sheet.line([(left, y + 1), (right, y + 1)])
    for value, text in plot.ticks:
        sheet.line([(x(value), y + 1), (x(value), y + 3.5)])
        sheet.text(x(value), y + 9, text, "centre")
    sheet.text((left + right) / 2, y + 20, plot.axis, "centre", colour=INK)
    sheet.height = y + 27
    return sheet


def _interval(
    sheet: Sheet,
    line: ForestLine,
    limits: tuple[float, float],
    x: Callable[[float], float],
    y: float,
) -> None:
    colour = _COLOURS.get(line.reading, _GREY)
    sheet.marks([(x(part), y) for part in line.parts], "|", "#999999", 7)
    if line.low is not None and line.high is not None:
        sheet.line([(x(line.low), y), (x(line.high), y)], colour, 1.2)
        sheet.marks([(x(line.low), y)] * (line.low < limits[0]), "<", colour)
        sheet.marks([(x(line.high), y)] * (line.high > limits[1]), ">", colour)
    if line.value is not None:
        hollow = line.reading != "difference"
        sheet.marks([(x(line.value), y)], "D" if line.summary else "o", colour, 4.2, hollow=hollow)
