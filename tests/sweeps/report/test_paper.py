"""report/paper."""

import shutil
import subprocess

import pytest

from tests.conftest import unavailable
from tests.sweeps.report.invented import GROUPS, report_of


@pytest.mark.slow
def test_the_paper_compiles_whatever_its_treebank_is_called(tmp_path, few_figures):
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
