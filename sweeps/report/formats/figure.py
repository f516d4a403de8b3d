"""A figure apart from its look: panels of curves, or a forest plot."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .table import two_places

COLUMN_WIDTH, PAGE_WIDTH = 218.0, 453.0
"""Of the ACL's style, in points. Every figure is drawn at one of these, to be printed as it is."""


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    """For a histogram, the edges of its bins."""
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    shape: Literal["line", "points", "histogram", "mark"] = "line"
    """A mark is an upright line at each x."""


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    ticks: Sequence[tuple[float, str]] = ()
    logarithmic: bool = False
    limits: tuple[float, float] | None = None
    """Of the y axis, where its bands may run beyond it."""
    names: Sequence[str] = ()
    """The groups or bins for which x = 0, 1, 2 and so on stand, where x is no quantity."""


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    panels: Sequence[Panel]
    across: int = 3
    same_scale: bool = False
    """Whether the panels of a row share their y axis."""

    @property
    def labels(self) -> list[str]:
        """The entries of its legend."""
        return list(dict.fromkeys(s.label for p in self.panels for s in p.series if s.label))

    @property
    def width(self) -> float:
        many_ticks = any(len(panel.ticks) > 12 for panel in self.panels)
        return COLUMN_WIDTH if len(self.panels) == 1 and not many_ticks else PAGE_WIDTH


@dataclass(frozen=True)
class ForestLine:
    """One line of a forest plot."""

    label: str
    value: float | None
    """None for a test of several groups at once, which has no one size."""
    low: float | None = None
    high: float | None = None
    reading: str = ""
    """Chooses the colour. Empty for a figure that is no finding."""
    remark: str = ""
    """Stands beside the numbers: the reading, and what qualifies it."""
    summary: bool = False
    """Whether it sums up other lines."""
    parts: Sequence[float] = ()
    """The values that it sums up, where they have no lines of their own."""
    instead: str = ""
    """Stands for the numbers where it has none."""

    @property
    def numbers(self) -> str:
        value, low, high = map(_signed, (self.value, self.low, self.high))
        return f"{value} [{low}, {high}]".strip() if low and high else value or self.instead


@dataclass(frozen=True)
class ForestBlock:
    """The lines of a forest plot that answer one question."""

    question: str
    measure: str
    """What is taken from what."""
    lines: Sequence[ForestLine]


@dataclass(frozen=True, kw_only=True)
class ForestPlot(Figure):
    blocks: Sequence[ForestBlock]
    axis: str
    margin: float | None = None
    panels: Sequence[Panel] = ()

    @property
    def width(self) -> float:
        return PAGE_WIDTH

    @functools.cached_property
    def limits(self) -> tuple[float, float]:
        """Zero, the margin and every value are inside. An interval that dwarfs the rest is cut."""
        lines = [line for block in self.blocks for line in block.lines]
        inside = [-(self.margin or 0.0), self.margin or 0.0]
        inside += [x for line in lines for x in (line.value, *line.parts) if x is not None]
        ends = [x for line in lines for x in (line.low, line.high) if x is not None]
        usual = sorted(map(abs, ends))[len(ends) // 2] if ends else 0.0
        reach = 4 * max(usual, *map(abs, inside))
        inside += [max(-reach, min(reach, x)) for x in ends]
        room = 0.06 * (max(inside) - min(inside)) or 1.0
        return min(inside) - room, max(inside) + room

    def share(self, value: float) -> float:
        """Where a value lies on the axis, from 0 to 1."""
        low, high = self.limits
        return min(1.0, max(0.0, (value - low) / (high - low)))

    @functools.cached_property
    def ticks(self) -> list[tuple[float, str]]:
        """The same on the page and in the files."""
        from matplotlib.ticker import MaxNLocator

        low, high = self.limits
        found = (round(x, 10) for x in MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high))
        return [(x, f"{x:+g}".replace("-", "−") if x else "0") for x in found if low <= x <= high]


def _signed(value: float | None) -> str:
    return "" if value is None else two_places(value).replace("-", "−")
