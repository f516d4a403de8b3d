"""Primary findings about groups on a split, and placebo runs that stop, from invented counts."""

import numpy as np
import pytest

from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.notes import NoteKind
from parsesweep.sweeps.analysis.placebos import settled
from parsesweep.sweeps.report import frames
from tests.sweeps.analysis.invented import asked, grid, mean_score, study

TWO = ["f", "m"]
QUESTIONS = ["test-gap", "own-group-advantage", "training-group"]


def own_group(axes):
    return 75 + 6 * (axes["train_on"] == axes["test_on"] and not axes.get("placebo"))


def test_three_questions_are_pooled_over_architectures_and_the_cells_are_secondary():
    sets = [*TWO, "generic"]
    results = grid(own_group, train_on=sets, test_on=sets, architecture=["transition", "graph"])
    analysis = Analysis(study(results))
    assert [finding.question.name for finding in analysis.primary] == [*QUESTIONS, "architecture"]
    cells = [f.difference for f in analysis.secondary if f.question.name == QUESTIONS[1]]
    assert analysis.primary[1].difference == pytest.approx(np.mean(cells)) and len(cells) == 2
    assert analysis.primary[1].p_holm is None
    readings = [finding.reading == "unreplicated" for finding in analysis.primary]
    assert readings == [False, True, True, False] and analysis.notes[0].kind == NoteKind.ONE_SAMPLE
    (score,) = (s.score for s in analysis.group_scores if (s.train_on, s.test_on) == ("f", "m"))
    assert score.mean == pytest.approx(mean_score(results, train_on="f", test_on="m"))


def test_one_groups_advantage_is_no_general_gap():
    alone = Analysis(study(grid(own_group, train_on=["f"], test_on=TWO)))
    assert [(f.reading, f.general) for f in alone.findings] == [("difference", False)]
    assert alone.notes[0].kind == NoteKind.ONE_TRAINING_GROUP
    (gap,) = Analysis(study(grid(own_group, train_on=["f", "generic"], test_on=TWO))).primary
    assert gap.general and abs(gap.difference) < 1.5


def test_groups_named_in_another_order_are_pooled_with_the_same_sign():
    def score(axes):
        return 70 + 6 * (axes["test_on"] == "m")

    results = grid(score, treebank="a", test_on=TWO) + grid(score, treebank="b", test_on=TWO[::-1])
    verdict, a, b = Analysis(study(results)).primary
    assert (
        verdict.difference == pytest.approx((a.difference - b.difference) / 2) and a.difference < -4
    )
    assert (verdict.across.higher, verdict.across.lower) == (0, 2)


def test_many_groups_get_one_test_a_question_and_each_group_against_the_rest():
    def score(axes):
        return 70 + 8 * (axes["test_on"] == "c")

    groups = list("abcde")
    analysis = Analysis(study(grid(score, treebank="st", train_on=groups, test_on=groups)))
    places = [(treebank, name) for name in QUESTIONS for treebank in ["(all)"]]
    places += [(treebank, name) for treebank in "st" for name in QUESTIONS]
    assert asked(analysis.findings) == [(*place, "(all)", "") for place in places]
    differences = [f for f in analysis.primary if f.reading == "difference"]
    assert [finding.question.name for finding in differences] == ["test-gap"] * 3
    for gap in differences:
        sizes = {group: part.difference for group, part in gap.parts.items()}
        assert sizes == pytest.approx(dict.fromkeys(groups, -2) | {"c": 8}, abs=1.5)
    rows = frames.findings_frame(analysis.findings)
    assert (len(rows), rows.primary.sum()) == (9 * 6, 9)
    assert set(rows.query("verdict == 'difference'").question) == {"test-gap"}
    assert rows.reading.notna().all()
    assert {len(family.tests) for family in analysis.families} == {25}


def test_the_rest_of_a_single_test_is_the_mean_of_the_other_groups_models():
    results = grid(own_group, train_on="abc", test_on="a")
    family = Analysis(study(results)).families[0]
    a, b, c = (mean_score(results, train_on=name) for name in "abc")
    first = family.tests[0]
    assert (first.a, first.b) == ("a", "(rest)")
    assert first.outcome.difference == pytest.approx(a - (b + c) / 2)


def drawn(score, draws):
    planned = grid(score, train_on=TWO, test_on=TWO, placebo=range(40), seed=[1])
    results = [result for result in planned if result.axes["placebo"] <= draws]
    return study(results, planned, questions=["own-group-advantage"])


def test_placebo_runs_that_are_settled_give_the_verdict_of_all_draws():
    stop = next(n for n in range(40) if settled(drawn(lambda axes: 75, n).aims)["t"])
    early, whole = (Analysis(drawn(lambda axes: 75, draws)) for draws in (stop, 39))
    assert stop < 19 and len(early.study.scores) == len(early.study.results)
    for analysis in (early, whole):
        assert [finding.reading for finding in analysis.findings] == ["inconclusive"]
        assert analysis.primary[0].bound and analysis.primary[0].detectable
    assert [note.kind for note in early.notes] == [NoteKind.PLACEBOS_STOPPED] and not whole.notes


def test_placebo_runs_go_on_while_a_difference_is_possible():
    assert settled(drawn(own_group, 38).aims) == {"t": False}
    assert Analysis(drawn(own_group, 10)).primary[0].declined.cause == "few placebos"
    (finding,) = Analysis(drawn(own_group, 39)).primary
    assert (finding.reading, finding.p, finding.general) == ("difference", 1 / 40, True)


def test_a_placebo_draw_that_lacks_a_result_is_left_out():
    planned = grid(own_group, train_on=TWO, test_on=TWO, placebo=range(4), seed=[1, 2])
    results = [r for r in planned if (r.axes["placebo"], r.axes["seed"]) != (2, 2)]
    (finding,) = Analysis(study(results, planned, questions=QUESTIONS[1:2])).primary
    (whole,) = Analysis(study(planned, questions=QUESTIONS[1:2])).primary
    assert finding.evidence.placebos == whole.evidence.placebos[::2]


def test_single_tests_are_corrected_together_and_a_missing_system_raises_no_corrected_p():
    sets = [*TWO, "generic"]
    planned = grid(own_group, train_on=sets, test_on=TWO, seed=range(8))
    results = [result for result in planned if result.axes["train_on"] != "generic"]
    whole, early = (Analysis(study(own, planned)).families[0].tests for own in (planned, results))
    assert len(whole) == len(early) == 6
    assert min(test.p_holm for test in whole) == 6 * 2 / 2**8
    assert all(b.p_holm is None or b.p_holm >= a.p_holm for a, b in zip(whole, early, strict=True))
