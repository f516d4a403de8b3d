"""Compared settings, tuning and findings across treebanks, from invented counts."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.notes import NoteKind
from parsesweep.sweeps.report import frames
from tests.sweeps.analysis.invented import asked, grid, mean_score, study

BOTH = ["transition", "graph"]


def flat(axes):
    return 80


def by_threshold(axes):
    return 70 + 3 * axes["rare_threshold"]


def kinds(analysis):
    return [note.kind for note in analysis.notes]


@pytest.mark.parametrize(("baseline", "base"), [({}, 0), ({"rare_threshold": 2}, 2)])
def test_each_value_is_tested_against_the_baseline_or_the_first(baseline, base):
    results = grid(by_threshold, rare_threshold=[0, 1, 2], seed=range(6))
    analysis = Analysis(study(results, baseline=baseline))
    others = [value for value in (0, 1, 2) if value != base]
    assert asked(analysis.primary) == [("t", "rare_threshold", str(v), str(base)) for v in others]
    for finding, value in zip(analysis.primary, others, strict=True):
        a, b = (mean_score(results, rare_threshold=side) for side in (value, base))
        assert (finding.difference, finding.reading) == (pytest.approx(a - b), "difference")
    tests = frames.tests_frame(analysis.families).query(
        "method == 'wilcoxon' and metric == 'las_universal'"
    )
    assert list(tests.p) == [2 / 2**6] * 2 and set(tests.factor) == {"rare_threshold"}
    assert analysis.system_scores[0].baseline == (("rare_threshold", base),)


def test_a_value_that_an_exclude_restricts_is_compared_like_with_like():
    results = grid(by_threshold, rare_threshold=[0, 5], function_labels=[False])
    results += grid(by_threshold, rare_threshold=[5], function_labels=[True])
    threshold, labels = Analysis(study(results)).primary
    assert threshold.reading == "difference" and abs(labels.difference) < 1
    assert dict(labels.hypothesis.cell)["rare_threshold"] == 5 and labels.sides == ("true", "false")


def test_other_axes_are_pooled_unless_the_baseline_holds_them():
    def score(axes):
        return 70 + 8 * axes["rare_threshold"] * (axes["architecture"] == "graph")

    results = grid(score, architecture=BOTH, rare_threshold=[0, 1])
    pooled = Analysis(study(results))
    assert [finding.difference for finding in pooled.primary] == pytest.approx([4, 4], abs=1)
    cells = [f for f in pooled.secondary if f.question.name == "rare_threshold"]
    assert [round(finding.difference / 8) for finding in cells] == [0, 1]
    baseline = {"architecture": "transition", "rare_threshold": 0}
    held = Analysis(study(results, baseline=baseline)).primary
    assert [abs(finding.difference) < 1 for finding in held] == [True, True]


def test_an_axis_that_one_architecture_lacks_stays_at_its_first_value():
    results = grid(flat, rare_threshold=[0])
    own = {"architecture": ["biaffine"], "rare_threshold": [1], "encoder": ["none", "large"]}
    results += grid(lambda axes: 75 + 15 * (axes["encoder"] == "large"), **own)
    analysis = Analysis(study(results))
    assert [(f.sides[0], round(f.difference / 5)) for f in analysis.primary] == [
        ("biaffine", -1),
        ("large", 3),
    ]
    assert kinds(analysis) == [NoteKind.UNLIKE_SETTINGS]


def test_a_study_that_tests_nothing_says_so():
    analysis = Analysis(study(grid(flat)))
    assert not analysis.findings and "tests nothing" in str(analysis.notes[0])


def test_values_that_never_meet_are_noted():
    results = grid(flat, epochs=[1], dropout=[0.1]) + grid(flat, epochs=[2], dropout=[0.2])
    assert kinds(Analysis(study(results))) == [NoteKind.NEVER_COMPARED] * 2


@pytest.mark.parametrize(
    ("gain", "margin", "reading", "under"),
    [
        (0, None, "inconclusive", False),
        (0, 2.0, "negligible", True),
        (0, 0.1, "inconclusive", False),
        (3, 1.0, "difference", False),
        (3, 6.0, "difference", True),
    ],
)
def test_readings(gain, margin, reading, under):
    results = grid(lambda axes: 80 + gain * axes["depth"], depth=[0, 1])
    (finding,) = Analysis(study(results, margin=margin)).primary
    assert (finding.reading, finding.under_margin) == (reading, under)
    assert abs(finding.difference) < finding.bound == max(map(abs, finding.interval))


def test_an_interval_without_zero_is_never_read_as_inconclusive():
    results = grid(lambda axes: 80 + 0.15 * axes["depth"], depth=range(20))
    findings = Analysis(study(results)).primary
    assert {"suggestive", "difference", "inconclusive"} == {f.reading for f in findings}
    for finding in findings:
        assert (finding.reading == "inconclusive") == (np.prod(finding.interval) < 0)


def test_dev_scores_choose_per_treebank_and_system_and_test_scores_choose_nothing():
    def on_dev(axes):
        return 70 + 10 * (axes["rate"] == (axes["rare_threshold"] + (axes["treebank"] == "b")) % 2)

    axes = {"treebank": ["a", "b"], "rare_threshold": [0, 1], "rate": [0, 1]}
    results, dev = grid(lambda axes: 150 - on_dev(axes), **axes), grid(on_dev, **axes)
    analysis = Analysis(study(results, dev=dev, tune=("rate",)))
    assert [choice.chosen["rate"] for choice in analysis.tuned] == [0, 1, 1, 0]
    assert {finding.question.name for finding in analysis.findings} == {"rare_threshold"}
    assert all(result.metrics["las"] < 75 for result in analysis.reported)
    assert all(score < 75 for score in analysis.system_scores[0].macro.values())
    frame = frames.dev_frame(analysis)
    assert len(frame) == 8 and list(frame.chosen) == list(frame.value > 75)


def test_a_candidate_that_lacks_a_run_has_no_score_to_win_by():
    def on_dev(axes):
        return 60 + 5 * axes["rate"] + 20 * (axes["seed"] != 3)

    dev = [r for r in grid(on_dev, rate=[0, 1]) if (r.axes["rate"], r.axes["seed"]) != (1, 3)]
    tuned = study(grid(flat, rate=[0, 1]), dev=dev, tune=("rate",))
    (choice,) = Analysis(tuned).tuned
    assert choice.chosen == {"rate": 0} and choice.candidates[1].score is None


def test_across_treebanks_the_mean_the_count_and_other_treebanks():
    def score(axes):
        return 70 + axes["depth"] * (0, 0, 4, 5, 6, 7)[int(axes["treebank"])]

    analysis = Analysis(study(grid(score, treebank="012345", depth=[0, 1])))
    verdict, *own = analysis.primary
    differences = [finding.difference for finding in own]
    assert (verdict.treebank, verdict.reading) == ("(all)", "difference")
    low, high = analysis.system_scores[0].macro.values()
    assert verdict.difference == pytest.approx(np.mean(differences)) == pytest.approx(high - low)
    assert (verdict.across.higher, verdict.across.lower) == (4, 0)
    expected = stats.ttest_1samp(differences, 0).confidence_interval()
    assert verdict.across.others == pytest.approx(expected)
    row = frames.findings_frame(analysis.findings).iloc[0]
    assert (row.treebank, row.question, row.primary, row.higher_on) == ("(all)", "depth", True, 4)


def test_treebanks_that_share_test_text_count_as_one():
    def width(finding):
        return finding.interval[1] - finding.interval[0]

    apart = Analysis(study(grid(flat, treebank="abcde", depth=[0, 1])))
    shared = Analysis(study(grid(flat, text=lambda axes: "a", treebank="abcde", depth=[0, 1])))
    assert width(shared.primary[0]) > 1.8 * width(apart.primary[0])
    assert shared.primary[0].across.others is None and apart.primary[0].across.others
    assert (kinds(shared), kinds(apart)) == ([NoteKind.SHARED_TEST_TEXT], [])


def test_a_treebank_without_results_counts_in_the_family_and_not_in_the_mean():
    planned = grid(by_threshold, treebank="abc", rare_threshold=[0, 1])
    done = Analysis(study(planned)).primary
    results = [result for result in planned if result.axes["treebank"] != "c"]
    verdict, a, _, c = Analysis(study(results, planned)).primary
    assert verdict.across.left_out == ["c"] and c.declined.cause == "missing"
    assert a.p == done[1].p and a.p_holm >= done[1].p_holm


def test_two_test_documents_are_too_few_and_the_difference_is_still_given():
    (finding,) = Analysis(study(grid(by_threshold, documents=2, rare_threshold=[0, 1]))).primary
    assert finding.reading == "declined" and finding.difference == pytest.approx(3, abs=1)
    assert finding.declined.reason == "the test set has 2 document(s), and 3 are needed"


@pytest.mark.parametrize("treebanks", ["a", "ab"])
def test_one_run_a_side_claims_nothing(treebanks):
    results = grid(by_threshold, treebank=treebanks, rare_threshold=[0, 3], seed=[1])
    analysis = Analysis(study(results, margin=20.0))
    rows = frames.findings_frame(analysis.findings)
    assert set(zip(rows.reading, rows.verdict, strict=True)) == {("unreplicated", "none")}
    assert list(rows.difference) == pytest.approx([9] * len(rows), abs=2)
    assert kinds(analysis) == [NoteKind.ONE_SEED]


def test_a_metric_is_asked_of_the_systems_that_have_it():
    results = grid(flat) + [
        dataclasses.replace(result, counts=result.counts | {"upos": result.counts["las"]})
        for result in grid(flat, architecture=["biaffine"], depth=[0, 1])
    ]
    analysis = Analysis(study(results, metric=("uas", "upos")))
    found = [(finding.metric, finding.question.name) for finding in analysis.primary]
    assert found == [("uas", "architecture"), ("uas", "depth"), ("upos", "depth")]
    assert NoteKind.NO_SUCH_METRIC in kinds(analysis)
