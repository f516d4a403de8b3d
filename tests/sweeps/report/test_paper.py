"""report/paper, and figures at the size of print."""

import io
import re
import shutil
import subprocess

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
    round_ticks,
)
from parsesweep.sweeps.report.formats.figure_writer import draw
from tests.conftest import unavailable
from tests.sweeps.report.invented import GROUPS, report_of


@pytest.mark.slow
def test_the_paper_compiles_whatever_its_treebank_is_called(tmp_path):
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex with booktabs")
    text = GROUPS.replace("toy", '"[50%] & $x_1$ #{日本} é"')
    report = report_of(tmp_path, text, lambda axes, _: 0.8 + 0.02 * (axes["test_on"] == "male"))
    paper = report.page.parent / "paper"
    for _ in range(2):
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "main"]
        done = subprocess.run(command, cwd=paper, capture_output=True)
    log = (paper / "main.log").read_text(errors="replace")
    assert done.returncode == 0 and "undefined" not in log, log[-2000:]
    assert r"\label{fig:forest}" in (paper / "figure-forest.tex").read_text()
    assert "done:8/8" in (paper / "table-primary-findings.tex").read_text()
    methods = (paper / "methods.tex").read_text()
    assert "two halves" in methods and "Gold part-of-speech" in methods and " = " not in methods
    assert r"hidden\_dim = 256" in (paper / "settings.tex").read_text()


def blue_columns(png):
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    return np.flatnonzero((np.abs(pixels - (0x00, 0x72, 0xB2)).sum(axis=2) < 30).any(axis=0))


def test_an_interval_is_drawn_where_its_numbers_say():
    def drawn(low, high):
        lines = [
            ForestLine("a", low, low, high, "difference"),
            ForestLine("b", 0, -4, 4, parts=[-4, 4]),
        ]
        plot = ForestPlot("f", "", "", blocks=[ForestBlock("", "", lines)], axis="LAS")
        return blue_columns(draw(plot)[0])

    one, two, three = (drawn(-3, high)[-1] for high in (1, 2, 3))
    assert two - one > 20 and three - two == pytest.approx(two - one, abs=2)


@pytest.mark.parametrize(("panels", "width"), [(1, 218), (3, 453)])
def test_a_figure_has_the_width_of_a_column_or_a_page_and_embeds_its_font(panels, width):
    panel = Panel("$x^$", "x", "y", [Series("a", [1, 2], [3, 3]), Series("empty", [], [])])
    _, pdf = draw(Figure("f", "", "", [panel] * panels, for_paper=True))
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(width)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize(("low", "high"), [(-0.013, 0.02), (79.2, 80.1), (0, 4000), (-8, -1)])
def test_ticks_lie_inside_the_axis_and_say_their_value(low, high):
    ticks = round_ticks(low, high)
    assert 2 <= len(ticks) <= 7
    for value, text in ticks:
        assert low <= value <= high and float(text.replace("−", "-")) == pytest.approx(value)
