"""Figures as their files show them, at the size of print."""

import io
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from parsesweep.sweeps.report.formats.figure import (
    Figure,
    ForestBlock,
    ForestLine,
    ForestPlot,
    Panel,
    Series,
)
from parsesweep.sweeps.report.formats.figure_writer import draw
from parsesweep.sweeps.report.formats.panels import panel_canvas

BLUE, PURPLE = (0x00, 0x72, 0xB2), (0x9A, 0x42, 0x77)
NAME = "_$x^$ 日本\n\\bad{ " + "and a long name " * 9


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def columns_in(colour, png):
    return np.flatnonzero((np.abs(pixels(png) - colour).sum(axis=2) < 30).any(axis=0))


def forest(*lines):
    return ForestPlot("f", "", "", blocks=[ForestBlock("", "", lines)], axis="LAS")


def figure(panels, name="a"):
    series = [Series(name, [0, 1], [3, 3], shape="points"), Series("empty", [], [])]
    return Figure("f", "", "", [Panel(name, name, "y", series, [(0, name), (1, name)])] * panels)


def test_an_interval_is_drawn_where_its_numbers_say():
    def end(high):
        wide = ForestLine("b", 0, -4, 4, parts=[-4, 4])
        png, *_ = draw(forest(ForestLine("a", -3, -3, high, "difference"), wide))
        return columns_in(BLUE, png)[-1]

    one, two, three = map(end, (1, 2, 3))
    assert two - one > 20 and three - two == pytest.approx(two - one, abs=2)


def test_an_unreplicated_interval_is_dashed():
    png, *_ = draw(forest(ForestLine("a", 1, -1, 3, "unreplicated")))
    assert (np.diff(columns_in(PURPLE, png)) > 1).sum() > 10


@pytest.mark.parametrize(
    ("plot", "width"),
    [
        (figure(1, NAME), 218),
        (figure(3, NAME), 453),
        (forest(ForestLine(NAME, 1, 0, 2, "inconclusive", "inconclusive")), 453),
    ],
)
def test_any_name_fits_the_width_of_a_column_or_a_page_in_an_embedded_font(plot, width):
    png, pdf, *_ = draw(plot)
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(width)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    picture = pixels(png)
    assert min(picture[:, [0, -1]].min(), picture[[0, -1]].min()) > 200


def test_the_legend_has_a_name_that_starts_with_an_underscore():
    (legend,) = panel_canvas(figure(1, "_a")).legends
    assert [text.get_text() for text in legend.texts] == ["_a", "empty"]


def test_the_files_are_the_same_each_time_whatever_the_users_settings():
    first = draw(figure(1))
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "axes.grid": True}):
        assert draw(figure(1)) == first
        assert matplotlib.rcParams["text.usetex"]


@pytest.mark.parametrize(("low", "high"), [(-0.013, 0.02), (79.2, 80.1), (0, 4000), (-8, -1)])
def test_a_forests_ticks_lie_inside_its_axis_and_say_their_value(low, high):
    plot = forest(ForestLine("a", low, low, high))
    assert 2 <= len(plot.ticks) <= 8
    for value, text in plot.ticks:
        assert 0 < plot.share(value) < 1 and float(text.replace("−", "-")) == pytest.approx(value)


def test_the_page_gets_each_panel_by_itself_in_its_own_colours_with_names_as_text():
    name = "<b>\x01#0072b2"
    series = [Series(f"s{n}", [0, 1], [n, n + 1], [n - 1, n], [n + 1, n + 2]) for n in range(8)]
    panels = [Panel(f"{name}{n}", "x", "y", series) for n in range(2)]
    drawn = draw(Figure("f", "", "", panels))
    assert (len(drawn.panels), len(drawn.keys)) == (2, 8)
    for number, svg in enumerate(map(ElementTree.fromstring, drawn.panels)):
        left, top, width, height = map(float, svg.get("viewBox").split())
        (title,) = (text for text in svg.iter("text") if text.text.startswith("<b>"))
        assert title.text == f"<b> #0072b2{number}" and width < 0.55 * 453
        for text in svg.iter("text"):
            assert (
                0 < float(text.get("x")) - left < width and 0 < float(text.get("y")) - top < height
            )
    whole = "".join([*drawn.panels, *drawn.keys])
    assert "#" not in "".join(re.findall(r'style="([^"]*)"', whole))
    assert set(re.findall(r'(?:href="|url\()#(\w+)', whole)) <= set(re.findall(r'id="(\w+)', whole))
    assert "var(--series-2)" in drawn.keys[1] and "currentColor" in drawn.keys[6]
