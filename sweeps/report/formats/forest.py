"""A forest plot on Matplotlib's axes: a line for each estimate, with its name and reading."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from .figure import ForestLine, ForestPlot
from .style import LINE, canvas_of, shortened, width_of

_COLOURS = {
    "stands out": "#b00020",
    "difference": "#0072B2",
    "negligible": "#007a58",
    "suggestive": "#b85200",
    "unreplicated": "#9a4277",
}
_GREY, _MARGIN = "#666666", "#e3f1ea"
_GAP, _X_AXIS = 8.0, 27.0
_WIDEST_LABEL, _WIDEST_REMARK = 160.0, 110.0


def forest_canvas(plot: ForestPlot) -> Canvas:
    """The y axis counts lines of text from the top. The columns of text lie beside the axes."""
    canvas = canvas_of(plot.width, _X_AXIS)
    axes = canvas.add_subplot(xlim=plot.limits, xlabel=plot.axis, yticks=[])
    axes.set_xticks([value for value, _ in plot.ticks], [text for _, text in plot.ticks])
    axes.spines.left.set_visible(False)
    lines = [line for block in plot.blocks for line in block.lines]
    labels = min(_WIDEST_LABEL, max(width_of(line.label, line.summary) for line in lines))
    remarks = min(_WIDEST_REMARK, max(width_of(line.remark) for line in lines))
    numbers_end = plot.width - remarks - _GAP - 1
    row = 0.0

    def write(x: float, text: str, room: float, bold: bool = False, **look: Any) -> None:
        look |= {"weight": "bold" if bold else "normal", "xycoords": ("figure points", "data")}
        axes.annotate(shortened(text, room, bold), (x, row + 0.76), annotation_clip=False, **look)

    for block in plot.blocks:
        write(1, block.question, plot.width - 2, True)
        start = width_of(block.question, True) + _GAP
        if start + width_of(block.measure) > plot.width:
            row, start = row + 1, 1
        write(start, block.measure, plot.width - start, color=_GREY)
        row += 1.1
        span = row, row + len(block.lines)
        if plot.margin:
            axes.fill_betweenx(span, -plot.margin, plot.margin, color=_MARGIN, linewidth=0)
        axes.plot((0, 0), span, color="black", linewidth=0.6)
        for line in block.lines:
            colour = _COLOURS.get(line.reading, _GREY)
            write(_GAP, line.label, labels, line.summary)
            _interval(axes, line, plot.limits, row + 0.5, colour)
            write(numbers_end, line.numbers, plot.width, ha="right")
            write(numbers_end + _GAP, line.remark, remarks, color=colour)
            row += 1
        row += 0.15
    height = LINE * row + _X_AXIS
    left = labels + 2 * _GAP
    right = numbers_end - max(width_of(line.numbers) for line in lines) - _GAP
    axes.set_ylim(row, 0)
    canvas.set_figheight(height / 72)
    canvas.subplots_adjust(left / plot.width, _X_AXIS / height, right / plot.width, 1)
    return canvas


def _interval(
    axes: Axes, line: ForestLine, limits: tuple[float, float], y: float, colour: str
) -> None:
    """One that leaves out luck in training is dashed, and one that is cut ends in an arrow."""
    if line.parts:
        axes.plot(line.parts, [y] * len(line.parts), "|", color="#999999", markersize=7)
    if line.low is not None and line.high is not None:
        dashes = "--" if line.reading == "unreplicated" else "-"
        ends = max(line.low, limits[0]), min(line.high, limits[1])
        axes.plot(ends, (y, y), dashes, color=colour, linewidth=1.2, solid_capstyle="butt")
        for end, true_end, arrow in zip(ends, (line.low, line.high), "<>", strict=True):
            if end != true_end:
                axes.plot(end, y, arrow, color=colour, markersize=3, clip_on=False)
    if line.value is not None:
        face = colour if line.reading in ("difference", "stands out") else "white"
        marker = "D" if line.summary else "o"
        axes.plot(line.value, y, marker, color=colour, markerfacecolor=face, markersize=4.2)
