"""Each design as the planner lays it out, with invented counts; and its forecast."""

import pytest
from scipy import stats

from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.forecast import forecast
from parsesweep.sweeps.analysis.notes import NoteKind
from parsesweep.sweeps.analysis.placebos import settled
from tests.sweeps.analysis.invented import asked, planned_study, unfinished
from tests.sweeps.support import plan_of

pytestmark = pytest.mark.slow

TOY = """
[treebanks.toy]
generated = { sentences = 600, authors = 40 }

[grid]
architecture = "transition"
"""
HALVES = 'design = "halves"\nrepeats = 2\n' + TOY
CURVE = """
[treebanks.a]
generated = { sentences = 400, authors = 40 }
test_treebanks = ["b"]

[treebanks.b]
generated = { sentences = 300, authors = 40, seed = 2 }
test_treebanks = ["a"]

[grid]
architecture = "transition"
train_on = "all"
seed = [1, 2]
rare_threshold = [0, 1]
learning_rate = [0.01, 0.02]
train_sentences = [50, 100, 100000]

[comparison]
tune = ["learning_rate"]
"""


def test_halves_find_what_was_planted_as_general_claims(tmp_path):
    def score(axes):
        return 70 + 6 * (axes["train_on"] == axes["test_on"]) + 4 * axes["rare_threshold"]

    plan, study = planned_study(tmp_path, HALVES, score, "grid.rare_threshold=[0,1]")
    analysis = Analysis(study)
    assert [finding.difference for finding in analysis.primary] == pytest.approx(
        [0, 6, 0, 4], abs=1.5
    )
    assert [f.reading == "difference" for f in analysis.primary] == [False, True, False, True]
    assert {finding.speaks_for for finding in analysis.findings} == {"halves"}
    assert len(analysis.secondary) == 6 and not analysis.notes
    low, high = analysis.system_scores[0].rows[0].scores.values()
    assert (low.mean, high.mean, low.runs) == pytest.approx((73, 77, 8), abs=0.7)
    assert asked(analysis.primary) == asked(p.hypothesis for p in forecast(plan).prospects)

    begun = Analysis(unfinished(study, lambda result: result.axes["data_half"] == 1))
    assert {finding.declined.cause for finding in begun.findings} == {"missing"}


def test_halves_pair_the_models_of_each_repeat_and_half_for_wilcoxon(tmp_path):
    changes = "repeats=3", "grid.rare_threshold=[0,1]", "grid.train_on=generic"
    _, study = planned_study(tmp_path, HALVES, lambda a: 70 + a["rare_threshold"] / 2, *changes)
    analysis = Analysis(study)
    family = next(family for family in analysis.families if family.metric == "las_universal")
    assert {family.method for family in analysis.families} == {"wilcoxon"}
    for test in family.tests:
        sides = (study.results.where(test_on=test.test_on, rare_threshold=n) for n in (1, 0))
        a, b = ([result.metrics["las"] for result in side] for side in sides)
        assert len(a) == 6 and test.outcome.p == pytest.approx(stats.wilcoxon(a, b).pvalue)
    (resampled,) = analysis.resampled
    first = study.results.where(data_repeat=1, data_half=1, rare_threshold=0)
    assert resampled.block.sentences == sum(len(result.counts["length"]) for result in first)


def test_halves_take_placebo_runs(tmp_path):
    changes = "placebo=19", "questions=test-gap", "repeats=1", "grid.train_on=generic"
    _, study = planned_study(tmp_path, HALVES, lambda a: 75 - 9 * _planted(a), *changes)
    (finding,) = Analysis(study).primary
    assert (finding.basis, finding.p, finding.reading) == ("placebos", 0.05, "difference")
    assert settled(unfinished(study, lambda result: result.axes["placebo"] < 10).aims) == {
        "toy": False
    }


def _planted(axes):
    return axes["test_on"] == "male" and not axes["placebo"]


def test_learning_curves_out_of_domain_with_tuning(tmp_path):
    def score(axes):
        abroad = axes["test_treebank"] != axes["treebank"]
        # A dev set of 150 words needs a wide gap.
        rate = 3000 * axes["learning_rate"] - 40
        return 40 + axes["train_sentences"] / 4 - 20 * abroad + rate

    plan, study = planned_study(tmp_path, CURVE, score, 'questions=["rare_threshold"]')
    analysis = Analysis(study)
    places = [(finding.treebank, finding.hypothesis.test_treebank) for finding in analysis.primary]
    assert places[:2] == [("(all)", None), ("(all)", "(others)")]
    assert set(places[2:]) == {("a", None), ("a", "b"), ("b", None), ("b", "a")}
    assert {dict(finding.hypothesis.cell)["train_sentences"] for finding in analysis.primary} == {
        100
    }
    assert {choice.chosen["learning_rate"] for choice in analysis.tuned} == {0.02}
    assert len(analysis.curves) == 8
    for curve in analysis.curves:
        expected = {size: 60 + size / 4 - 20 * bool(curve.test_treebank) for size in (50, 100)}
        assert {size: score.mean for size, score in curve.points} == pytest.approx(expected, abs=4)
    assert analysis.families and analysis.secondary and analysis.rankings
    assert forecast(plan).can_answer and "across treebanks" in forecast(plan).sentences[0]


def test_the_forecast_names_what_would_be_declined_and_what_would_help(tmp_path):
    few = "treebanks.toy.generated={sentences=600,authors=20}"
    split, halves = (forecast(plan_of(tmp_path, few, text=text)) for text in (TOY, HALVES))
    assert {prospect.cause for prospect in split.prospects} == {"few units"}
    assert not split.can_answer and 'design = "halves"' in split.notes[0].remedy
    assert halves.can_answer and len(halves.sentences) == 3


def test_the_forecast_says_when_a_plan_tests_nothing(tmp_path):
    found = forecast(plan_of(tmp_path, "grid.train_on=all", "evaluation.test_on=all", text=TOY))
    assert [note.kind for note in found.notes] == [NoteKind.TESTS_NOTHING] and not found.can_answer
