"""A table apart from its look."""

import itertools
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ....stats.inference.estimates import ALPHA
from ...plan.axes import Cell, shown
from ...plan.results import Point
from ...plan.scores import Scores


@dataclass(frozen=True)
class Entry:
    text: str
    spread: str = ""
    bold: bool = False
    marks: tuple[str, ...] = ()
    value: float | None = field(default=None, compare=False)
    """The number behind the text, unrounded."""
    deviation: float | None = field(default=None, compare=False)
    interval: tuple[float, float] | None = field(default=None, compare=False)
    """The two numbers behind the text, where it gives an interval."""


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files."""
    title: str
    header: list[tuple[str, str]]
    """Per column: the heading that it shares with its neighbours, if any, and its own."""
    rows: list[list[Entry]]
    labels: int = 1
    """The leading columns that hold names, not numbers."""
    notes: list[str] = field(default_factory=list)
    headline: bool = False
    """Whether the terminal shows it too, with `--verbose`."""
    signature: str = ""

    def sides(self) -> list[Literal["left", "right"]]:
        """Names are aligned to the left, and numbers to the right."""
        return ["left" if place < self.labels else "right" for place in range(len(self.header))]

    def spans(self) -> list[tuple[str, int]]:
        """The shared headings with their widths; empty if there are none."""
        runs = itertools.groupby(upper for upper, _ in self.header)
        spans = [(upper, len(list(run))) for upper, run in runs]
        return spans if any(upper for upper, _ in spans) else []


MISSING = Entry("–")


def over_seeds(values: Sequence[float], *, spread: bool = True) -> Entry:
    """Mean and sample standard deviation."""
    if not values:
        return MISSING
    mean = statistics.fmean(values)
    if not spread or len(values) == 1:
        return number(mean)
    deviation = statistics.stdev(values)
    return Entry(f"{mean:.2f}", f"±{deviation:.2f}", value=mean, deviation=deviation)


def number(value: float | None, form: str = ".2f") -> Entry:
    return MISSING if value is None else Entry(format(value, form), value=value)


def two_places(difference: float) -> str:
    """With its sign, unless it rounds to zero."""
    return f"{difference:+.2f}" if round(difference, 2) else "0.00"


def signed(value: float | None) -> Entry:
    return MISSING if value is None else Entry(two_places(value), value=value)


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_value(p: float | None, *, bold: bool = False) -> Entry:
    """`bold` marks it where it is significant."""
    return MISSING if p is None else Entry(p_text(p), bold=bold and p <= ALPHA + 1e-12, value=p)


def extent(values: Sequence[float], form: str = ",") -> Entry:
    """The lowest value and the highest, or the only one."""
    if not values:
        return MISSING
    low, high = (number(end(values), form) for end in (min, max))
    return low if low == high else Entry(f"{low.text}–{high.text}")


def entries(*values: object) -> list[Entry]:
    return [number(v, ",") if type(v) is int else Entry(shown(v)) for v in values]


def columns(*names: str) -> list[tuple[str, str]]:
    return [("", name) for name in names]


def described(axes: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> str:
    """Axes in a few words: `sl_rog, graph, length-matched, rare_threshold 0`."""
    named = dict(axes)
    plain = [str(named.pop(name)) for name in ("treebank", "architecture") if name in named]
    rest = [f"{name} {shown(value)}" for name, value in named.items() if name != "language"]
    return ", ".join(plain + rest)


def shared_axes(points: Sequence[Point] | Scores[Point], *ignored: str) -> Cell:
    """The axes in which all these points agree."""
    items = points[0].axes.items() if points else ()
    return tuple(
        (name, value)
        for name, value in items
        if name not in ignored and all(point.axes.get(name) == value for point in points)
    )


def slug(text: str) -> str:
    """Short enough for a file's name in any script."""
    return re.sub(r"[^\w.]+", "-", text).strip("-").encode()[:180].decode(errors="ignore")
