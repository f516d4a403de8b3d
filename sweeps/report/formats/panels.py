"""Lays out a figure's panels: axes, curves, points, histograms and the legend."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from .figure import Figure, Panel, Series, round_ticks
from .sheet import Sheet, shortened, width_of

# Okabe and Ito's colours; markers and dashes repeat what the colours say.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv*PX"
_DASHES = ((), (4.0, 1.5), (5.0, 1.5, 1.0, 1.5), (1.0, 1.5))
_GRID = "#e6e6e6"
_LINE = 11.0
"""The height of a line of text."""
_PLOT_HEIGHT = 96.0
_LEFT, _RIGHT = 35.0, 9.0
_LONGEST_TICK = 70.0
_SLANT = 50.0


@dataclass(frozen=True)
class _Scale:
    """From values to places on the sheet."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def __call__(self, value: float) -> float:
        share = ((math.log(value) if self.logarithmic else value) - self.low) / (
            self.high - self.low
        )
        return self.start + share * (self.end - self.start)


def panel_sheet(figure: Figure) -> Sheet:
    sheet = Sheet(figure.width)
    labels = list(dict.fromkeys(s.label for p in figure.panels for s in p.series if s.label))
    examples = {series.label: series for panel in figure.panels[::-1] for series in panel.series}
    sheet.height = _legend(sheet, [examples[label] for label in labels])
    across = min(len(figure.panels), figure.across)
    room = sheet.width / across
    for first in range(0, len(figure.panels), across):
        row = figure.panels[first : first + across]
        top = sheet.height + (_LINE + 5 if any(panel.title for panel in row) else 5)
        for column, panel in enumerate(row):
            left, right = column * room + _LEFT, (column + 1) * room - _RIGHT
            x = _Scale(*_x_limits(panel), left, right, panel.logarithmic)
            y = _Scale(*_y_limits(row if figure.same_scale else [panel]), top + _PLOT_HEIGHT, top)
            sheet.height = max(sheet.height, _axes(sheet, panel, x, y) + 4)
            for place, series in enumerate(panel.series):
                shift = 0.6 * ((place + 0.5) / len(panel.series) - 0.5)
                _series(
                    sheet, series, labels.index(series.label) if series.label else 0, x, y, shift
                )
    return sheet


def _style(number: int) -> tuple[str, str, tuple[float, ...]]:
    return (
        _COLOURS[number % len(_COLOURS)],
        _MARKERS[number % len(_MARKERS)],
        _DASHES[number % len(_DASHES)],
    )


def _legend(sheet: Sheet, examples: Sequence[Series]) -> float:
    """In centred lines above the panels. Returns its height."""
    lines: list[list[tuple[int, str, float]]] = []
    for number, series in enumerate(examples):
        label = shortened(series.label, sheet.width - 32)
        width = width_of(label) + 30
        if not lines or sum(key[2] for key in lines[-1]) + width > sheet.width:
            lines.append([])
        lines[-1].append((number, label, width))
    for row, keys in enumerate(lines):
        x, y = (sheet.width - sum(key[2] for key in keys)) / 2 + 4, (row + 0.6) * _LINE
        for number, label, width in keys:
            (colour, marker, dashes), shape = _style(number), examples[number].shape
            if shape == "histogram":
                sheet.area(
                    [(x + 4, y - 3), (x + 16, y - 3), (x + 16, y + 3), (x + 4, y + 3)], colour, 0.5
                )
            elif shape == "mark":
                sheet.line([(x + 12, y - 4), (x + 12, y + 4)], colour, 1.2)
            else:
                sheet.line([(x, y), (x + 17, y)] if shape == "line" else [], colour, 1.0, dashes)
                sheet.marks([(x + (8.5 if shape == "line" else 13), y)], marker, colour)
            sheet.text(x + 20, y, label)
            x += width
    return len(lines) * _LINE


def _padded(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values, default=0.0), max(values, default=1.0)
    room = 0.06 * (high - low) if high - low > 1e-9 else 0.5
    return low - room, high + room


def _x_limits(panel: Panel) -> tuple[float, float]:
    values = [*(x for series in panel.series for x in series.x), *(x for x, _ in panel.ticks)]
    if values and any(series.shape == "points" for series in panel.series):
        return min(values) - 0.6, max(values) + 0.6
    return _padded(list(map(math.log, values)) if panel.logarithmic else values)


def _y_limits(panels: Sequence[Panel]) -> tuple[float, float]:
    series = [one for panel in panels for one in panel.series]
    low, high = _padded([y for one in series for y in (*one.y, *one.low, *one.high)])
    return (0.0 if any(one.shape == "histogram" for one in series) else low), high


def _axes(sheet: Sheet, panel: Panel, x: _Scale, y: _Scale) -> float:
    """Returns where the panel ends below."""
    middle, width = (x.start + x.end) / 2, x.end - x.start
    sheet.text(
        middle, y.end - 8, shortened(panel.title, width + 2 * _RIGHT, True), "centre", bold=True
    )
    sheet.text(x.start - _LEFT + 6, (y.start + y.end) / 2, panel.y_label, "centre", angle=90)
    for value, text in round_ticks(y.low, y.high, 7):
        sheet.line([(x.start, y(value)), (x.end, y(value))], _GRID, 0.5)
        sheet.text(x.start - 3, y(value), text, "right")
    sheet.line([(x.start, y.end), (x.start, y.start), (x.end, y.start)])
    ticks = [
        (x(value), shortened(text, _LONGEST_TICK))
        for value, text in panel.ticks or round_ticks(x.low, x.high, 5)
    ]
    slanted = any(
        after - before < (width_of(first) + width_of(second)) / 2 + 2
        for (before, first), (after, second) in itertools.pairwise(ticks)
    )
    for place, text in ticks:
        sheet.line([(place, y.start), (place, y.start + 2.5)])
        if slanted:
            sheet.text(place, y.start + 5, text, "right", angle=_SLANT)
        else:
            sheet.text(place, y.start + 8, text, "centre")
    longest = max((width_of(text) for _, text in ticks), default=0.0)
    below = y.start + (9 + longest * math.sin(math.radians(_SLANT)) if slanted else 13)
    sheet.text(middle, below + 6, shortened(panel.x_label, width + 2 * _RIGHT), "centre")
    return below + (_LINE if panel.x_label else 0)


def _series(sheet: Sheet, series: Series, number: int, x: _Scale, y: _Scale, shift: float) -> None:
    """`shift` keeps the points of several series apart."""
    colour, marker, dashes = _style(number)
    xs = [x(value + shift if series.shape == "points" else value) for value in series.x]
    points, low, high = (
        list(zip(xs, map(y, values), strict=False))
        for values in (series.y, series.low, series.high)
    )
    if series.shape == "histogram":
        steps = [(xs[n + side], top) for n, (_, top) in enumerate(points) for side in (0, 1)]
        sheet.area([(xs[0], y.start), *steps, (xs[-1], y.start)], colour, 0.5)
    elif series.shape == "mark":
        for place in xs:
            sheet.line([(place, y.start), (place, y.end)], colour, 1.2)
    elif series.shape == "points":
        for ends in zip(low, high, strict=True):
            sheet.line(ends, colour, 0.9)
        sheet.marks(points, marker, colour, 3.4)
    else:
        sheet.area([*low, *reversed(high)], colour, 0.15)
        sheet.line(points, colour, 1.0, dashes)
        sheet.marks(points, marker, colour, 2.4)
