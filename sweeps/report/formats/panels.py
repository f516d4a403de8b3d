"""A figure's panels on Matplotlib's axes: curves, points, histograms and the legend."""

import itertools
import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.layout_engine import TightLayoutEngine

from .figure import Figure, Panel, Series
from .style import COLOURS, LINE, canvas_of, shortened, width_of

_MARKERS = "os^Dv*PX"
_DASHES = ("-", "--", "-.", ":")
_PLOT_HEIGHT = 96.0
_Y_AXIS, _LEGEND_KEY = 40.0, 31.0
"""About the widths of a panel's y axis, and of a legend's entry without its text."""
_LONGEST_TICK = 70.0
_SLANT = 50.0
_STEPS = (1, 2, 5, 10)


def panel_canvas(figure: Figure) -> Canvas:
    canvas, across = canvas_of(figure.width, _PLOT_HEIGHT), min(len(figure.panels), figure.across)
    grid = canvas.add_gridspec(math.ceil(len(figure.panels) / across), across)
    labels = figure.labels
    keys: dict[str, Artist] = {}
    heights = []
    for place, panel in enumerate(figure.panels):
        shared = canvas.axes[-1] if figure.same_scale and place % across else None
        axes = canvas.add_subplot(grid[place], sharey=shared)
        for number, series in enumerate(panel.series):
            look = labels.index(series.label) if series.label else 0
            shift = 0.6 * ((number + 0.5) / len(panel.series) - 0.5)
            keys.setdefault(series.label, _series(axes, series, look, shift))
        heights.append(_label(axes, panel, figure.width / across - _Y_AXIS))
    legend = _legend(canvas, [keys[label] for label in labels], labels, figure.width)
    height = legend + sum(max(heights[n : n + across]) for n in range(0, len(heights), across))
    canvas.set_figheight(height / 72)
    # Run once here: as the canvas's own engine, it would run again for each kind of file.
    below_legend = 0, 0, 1, 1 - legend / height
    TightLayoutEngine(pad=0.3, h_pad=0.7, w_pad=0.7, rect=below_legend).execute(canvas)
    return canvas


def _series(axes: Axes, series: Series, look: int, shift: float) -> Artist:
    """Returns its key for the legend. `shift` keeps the points of several series apart."""
    colour, marker, dashes = (own[look % len(own)] for own in (COLOURS, _MARKERS, _DASHES))
    if series.shape == "histogram":
        return axes.stairs(series.y, series.x, fill=True, color=colour, alpha=0.5, linewidth=0)
    if series.shape == "mark":
        return axes.vlines(series.x, 0, 1, colour, lw=1.2, transform=axes.get_xaxis_transform())
    if series.shape == "points":
        places = [x + shift for x in series.x]
        if series.low:
            axes.vlines(places, series.low, series.high, colour, linewidth=0.9)
        return axes.plot(places, series.y, marker, color=colour, markersize=3.4)[0]
    if series.low:
        axes.fill_between(series.x, series.low, series.high, color=colour, alpha=0.15, linewidth=0)
    return axes.plot(series.x, series.y, marker + dashes, color=colour, markersize=2.4)[0]


def _label(axes: Axes, panel: Panel, width: float) -> float:
    """Returns the height that the panel needs with its text."""
    axes.set_title(shortened(panel.title, width, True))
    axes.set(xlabel=shortened(panel.x_label, width), ylabel=panel.y_label)
    axes.locator_params("x", nbins=5, steps=_STEPS)
    axes.locator_params("y", nbins=7, steps=_STEPS)
    axes.grid(axis="y")
    if panel.limits:
        axes.set_ylim(*panel.limits)
    if panel.logarithmic:
        axes.set_xscale("log")
        axes.minorticks_off()
    height = _PLOT_HEIGHT + LINE * (2 + bool(panel.title) + bool(panel.x_label))
    if not panel.ticks:
        return height
    places = [place for place, _ in panel.ticks]
    names = [shortened(name, _LONGEST_TICK) for _, name in panel.ticks]
    axes.update_datalim([(place, 0) for place in places], updatey=False)
    axes.autoscale_view()
    if any(series.shape == "points" for series in panel.series):
        axes.set_xlim(min(places) - 0.6, max(places) + 0.6)
    axes.set_xticks(places, names)
    shares = (axes.transScale + axes.transLimits).transform([(place, 0) for place in places])[:, 0]
    if not _collide(width * shares, names):
        return height
    axes.set_xticks(places, names, rotation=_SLANT, ha="right", rotation_mode="anchor")
    return height + max(map(width_of, names)) * math.sin(math.radians(_SLANT))


def _collide(places: Sequence[float], names: Sequence[str]) -> bool:
    return any(
        after - before < (width_of(first) + width_of(second)) / 2 + 2
        for (before, first), (after, second) in itertools.pairwise(zip(places, names, strict=True))
    )


def _legend(canvas: Canvas, keys: Sequence[Artist], labels: Sequence[str], width: float) -> float:
    """Above the panels, in as many columns as fit. Returns its height."""
    if not labels:
        return 0.0
    names = [shortened(label, width - _LEGEND_KEY) for label in labels]
    columns = max(1, int(width / (max(map(width_of, names)) + _LEGEND_KEY)))
    canvas.legend(keys, names, loc="upper center", ncols=columns)
    return LINE * math.ceil(len(names) / columns) + 2
