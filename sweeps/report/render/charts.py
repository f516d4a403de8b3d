"""A figure apart from its look, and how it is drawn as PDF and PNG."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

# Okabe and Ito's colours; markers and dashes repeat what the colours say.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^Dv*PX"
_DASHES = ("-", "--", "-.", ":")
_STYLE = {
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.titlesize": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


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


def draw(figure: Figure) -> tuple[bytes, bytes]:
    """PNG and PDF. Margins are fixed in inches, as a fitted layout takes thrice the time."""
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    labels = list(dict.fromkeys(s.label for p in figure.panels for s in p.series if s.label))
    across = min(len(figure.panels), figure.across)
    down = math.ceil(len(figure.panels) / across)
    upright = max((len(text) for p in figure.panels for text in _upright(p)), default=0)
    below = 0.5 + 0.06 * upright
    width = max(5.0, 3.4 * across)
    side_by_side = max(1, int(width / (0.6 + 0.066 * max(map(len, labels), default=0))))
    legend = 0.22 * math.ceil(len(labels) / side_by_side)
    height = down * (2.05 + below) + legend
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas: Any = Canvas((width, height))
        handles: dict[str, Any] = {}
        axes: list[Any] = []
        for number, panel in enumerate(figure.panels):
            row, column = divmod(number, across)
            left, bottom = width * column / across + 0.65, (down - 1 - row) * (2.05 + below)
            box = left, bottom + below + legend, width / across - 0.8, 1.75
            shared = axes[row * across] if figure.same_scale and column else None
            place = [inches / whole for inches, whole in zip(box, (width, height) * 2, strict=True)]
            axes.append(canvas.add_axes(place, sharey=shared))
            handles |= _draw_panel(axes[-1], panel, labels)
        if labels:
            keys = [handles[label] for label in labels]
            canvas.legend(
                keys,
                labels,
                loc="lower center",
                ncols=side_by_side,
                frameon=False,
                borderaxespad=0,
            )
        png, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(png, format="png", dpi=130)
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()


def _upright(panel: Panel) -> list[str]:
    """The tick labels, if they are too long to stand side by side."""
    texts = [text for _, text in panel.ticks]
    return texts if max(map(len, texts), default=0) * len(texts) > 32 else []


def _draw_panel(axis: Any, panel: Panel, labels: Sequence[str]) -> dict[str, Any]:
    handles = {}
    for place, series in enumerate(panel.series):
        number = labels.index(series.label) if series.label else 0
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        style = {"color": colour, "marker": marker, "markersize": 3.5}
        if series.shape == "histogram":
            handle = axis.stairs(series.y, series.x, fill=True, color=colour, alpha=0.55)
        elif series.shape == "mark":
            for x in series.x:
                handle = axis.axvline(x, color=colour, linewidth=1.5)
        elif series.shape == "points":
            shift = 0.6 * ((place + 0.5) / len(panel.series) - 0.5)
            xs = [x + shift for x in series.x]
            (handle,) = axis.plot(xs, series.y, linestyle="", **style)
            if len(series.low):
                axis.vlines(xs, series.low, series.high, color=colour, linewidth=1)
        else:
            dashes = _DASHES[number % len(_DASHES)]
            (handle,) = axis.plot(series.x, series.y, linestyle=dashes, linewidth=1.2, **style)
            if len(series.low):
                axis.fill_between(series.x, series.low, series.high, color=colour, alpha=0.15, lw=0)
        handles[series.label] = handle
    axis.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axis.set_title(panel.title, y=1)
    axis.locator_params(nbins=5)
    if panel.logarithmic:
        axis.set_xscale("log")
        axis.minorticks_off()
    if panel.ticks:
        axis.set_xticks(*zip(*panel.ticks, strict=True), rotation=90 if _upright(panel) else 0)
    return handles


def bin_ticks(names: Sequence[str]) -> Sequence[tuple[float, str]]:
    """Every other one of many numbered bins."""
    return list(enumerate(names))[:: 2 if len(names) > 8 else 1]
