import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from parsesweep.stats.inference.contrasts import at_equal_length, difference
from parsesweep.stats.inference.jackknife import jackknife
from parsesweep.stats.inference.questions import evidence_for
from parsesweep.stats.inference.verdicts import Evidence, answer_all
from tests.stats.blocks import block, parsed, scored

NOISE = np.array([-3, -2, -1, 0, 0, 1, 2, 3])
PLACEBOS = list(np.linspace(-1, 1, 39))


def contrast(gap, units=8, seeds=1):
    a = scored([70 + gap + NOISE[:units]] * seeds)
    return difference(a, scored([[70] * units] * seeds, system="b"))


def test_all_questions_are_one_holm_family():
    gaps = [5, 1.9, 0.5]
    answers = answer_all([Evidence(contrast(gap)) for gap in gaps])
    values = [stats.ttest_1samp(gap + NOISE, 0).pvalue for gap in gaps]
    assert values[1] < 0.05
    assert [a.p_holm for a in answers] == pytest.approx(multipletests(values, method="holm")[1])
    assert [a.verdict for a in answers] == ["difference", "none", "none"]


def test_the_detectable_size_is_for_holms_first_step():
    answer, _, _ = answer_all([Evidence(contrast(0))] * 3)
    expected = (stats.t.isf(0.05 / 6, 7) + stats.t.ppf(0.8, 7)) * stats.sem(NOISE)
    assert answer.detectable == pytest.approx(expected)


def test_a_late_question_counts_in_the_family_and_an_unanswerable_one_does_not():
    asked = Evidence(contrast(3))
    first, late, small = answer_all([asked, Evidence(None), Evidence(contrast(3, units=2))])
    assert first.p_holm == pytest.approx(2 * first.inference.p)
    assert [(a.verdict, a.p_holm, a.detectable) for a in (late, small)] == 2 * [
        ("declined", None, None)
    ]
    assert answer_all([]) == []


def test_placebos_take_the_place_of_the_jackknife():
    found, not_found = (answer_all([Evidence(contrast(g), PLACEBOS)])[0] for g in (1.1, 0.9))
    assert (found.verdict, found.basis, found.inference.p) == ("difference", "placebos", 1 / 40)
    assert not_found.verdict == "none"


def test_nineteen_placebos_just_reach_significance():
    assert answer_all([Evidence(contrast(9), PLACEBOS[:19])])[0].verdict == "difference"


def test_placebos_too_few_for_the_family_decline_and_say_how_many_would_do():
    for answer in answer_all([Evidence(contrast(9), PLACEBOS)] * 3):
        assert answer.verdict == "declined"
        assert "59 would" in answer.inference.reason


@pytest.mark.parametrize("placebos", [(), PLACEBOS])
def test_groups_without_a_common_length_are_declined(placebos):
    apart = at_equal_length(block([1, 2, 2], [2, 3, 4]), block([9, 9, 9], [20, 30, 40]))
    (answer,) = answer_all([Evidence(apart, placebos)])
    assert (answer.verdict, answer.inference.difference) == ("declined", None)


def test_one_split_rests_on_seeds_or_on_single_runs():
    answers = answer_all([Evidence(contrast(1, seeds=seeds)) for seeds in (1, 2)])
    assert [answer.basis for answer in answers] == ["single runs", "seeds"]


def over_splits(kind, new_authors):
    rng, tests = np.random.default_rng(1), ["f", "m", "all"]
    splits = [
        {
            (found.system, test): found
            for place, test in enumerate(tests)
            for found in parsed(
                rng,
                {"f": 0.8, "m": 0.8},
                first_author=1000 * place + new_authors * split,
                test_on=test,
                split=split,
            )
        }
        for split in range(3)
    ]
    return evidence_for((kind, "f", "m"), splits, [], ["f", "m"], tests)


@pytest.mark.parametrize(
    ("kind", "new_authors", "basis", "shared"),
    [
        ("training-group", 7, "splits", 0.8),
        ("own-group-advantage", 7, "splits", 0),
        ("test-gap", 7, "splits", 0),
        ("training-group", 0, "seeds", 0),
        ("own-group-advantage", 1, "seeds", 0),
        ("test-gap", 0, "splits", 0),
    ],
)
def test_splits_speak_for_training_groups_only_if_their_authors_change(
    kind, new_authors, basis, shared
):
    evidence = over_splits(kind, new_authors)
    (answer,) = answer_all([evidence])
    expected = jackknife(evidence.contrast, shared_training=shared).inference()
    assert (answer.basis, answer.inference.p) == (basis, pytest.approx(expected.p))
