"""One table in each format, read back by other programs."""

import shutil
import subprocess

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from parsesweep.sweeps.report.formats.table import Entry, Table, number, signed
from parsesweep.sweeps.report.formats.table_writer import to_html, to_latex, to_markdown
from tests.conftest import unavailable

NAMES = ["=<script>_50%&|", "[a] *b* `c` \\input{#}", "* ~^ $x$ &amp;", "1e5", "007", "nan", ""]
TABLE = Table(
    "t",
    NAMES[0],
    [("", "name"), (NAMES[0], "x"), (NAMES[0], "x"), ("", "p"), ("b", NAMES[1])],
    [
        [Entry(name), Entry("81.50", "±0.30", True, ("M", "G")), *map(number, (-1, 1000, None))]
        for name in NAMES
    ],
)
ROWS = [[name, "81.50M,G ±0.30", "-1.00", "1000.00", "–"] for name in NAMES]


def read(html):
    rows = BeautifulSoup(html, "html.parser").select("tr")
    return [
        [cell.text for cell in row.select("th, td") for _ in range(int(cell.get("colspan", 1)))]
        for row in rows
    ]


def test_html_keeps_every_text_under_its_shared_heading():
    assert read(to_html(TABLE)) == [*map(list, zip(*TABLE.header, strict=True)), *ROWS]
    assert to_html(TABLE).count("colspan") == 1


def test_markdown_keeps_every_text_and_digit():
    html = MarkdownIt().enable("table").render(to_markdown(TABLE))
    assert read(html) == [[" ".join(names).strip() for names in TABLE.header], *ROWS]
    assert html.count("<strong>81.50</strong><sup>M,G</sup>") == len(NAMES)


def test_latex_compiles_with_a_rule_under_each_shared_heading(tmp_path):
    latex = to_latex(TABLE)
    assert r"\multicolumn{2}{c}{=\textless{}script\textgreater{}\_50\%\&\textbar{}}" in latex
    assert "\\\\\n\\cmidrule(lr){2-3}\\cmidrule(lr){5-5}\nname & x & x & p" in latex
    assert r"\textbf{81.50}\textsuperscript{M,G} {\scriptsize $\pm$0.30} & $-$1.00" in latex
    if not shutil.which("pdflatex"):
        unavailable("needs pdflatex with booktabs")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(start + latex + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("styler.render.max_rows", 2),
        ("styler.render.max_elements", 4),
        ("styler.latex.environment", "longtable"),
        ("styler.format.escape", "latex"),
        ("styler.sparse.columns", False),
        ("display.multi_sparse", False),
        ("display.max_colwidth", 4),
        ("display.max_rows", 2),
    ],
)
def test_the_users_options_for_pandas_change_no_table(option, value):
    usual = to_latex(TABLE), to_html(TABLE)
    with pd.option_context(option, value):
        assert (to_latex(TABLE), to_html(TABLE)) == usual


def test_a_difference_that_rounds_to_zero_has_no_sign():
    shown = [signed(value).text for value in (-0.006, -0.004, 0.0, 0.004, 0.006)]
    assert shown == ["-0.01", "0.00", "0.00", "0.00", "+0.01"]
