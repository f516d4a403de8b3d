"""The question and the design that the manual adds each need one entry in a table."""

import re

import numpy as np

import parsesweep
from parsesweep.sweeps.designs.table import DESIGNS
from parsesweep.sweeps.questions.table import GROUP_QUESTIONS
from tests.conftest import ROOT
from tests.sweeps.support import invent_results, planned_store


def from_the_manual(name):
    page = (ROOT / "docs/reference/architecture.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```python\n(.*?)```", page)
    names = {}
    exec(next(block for block in blocks if f"class {name}(" in block), names)
    return names[name]()


def test_a_new_question_is_answered_under_a_new_design(tmp_path, monkeypatch, few_figures):
    question, design = from_the_manual("RawGap"), from_the_manual("ThreeSplits")
    monkeypatch.setitem(GROUP_QUESTIONS, question.name, question)
    monkeypatch.setitem(DESIGNS, design.name, design)
    rng = np.random.default_rng(0)

    def draw(axes, sentences):
        words = np.array(list(map(len, sentences)))
        right = rng.binomial(words, 0.6 + 0.3 * (axes["test_on"] == "male"))
        return words, right, right

    changes = f"design={design.name}", f"questions={question.name}", "grid.seed=1"
    changes += ("treebanks.toy.generated={sentences=600,authors=100}",)
    plan, store = planned_store(tmp_path, *changes)
    invent_results(plan, store, draw)
    report = parsesweep.report(store.root)
    (finding,) = report.findings.itertuples()
    assert (finding.question, finding.basis, finding.reading) == ("raw-gap", "splits", "difference")
    assert "male text is parsed" in str(report.screen)
