from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from parsesweep.stats.inference.estimates import Declined, Estimate, Overall
from parsesweep.stats.inference.estimator import Evidence
from parsesweep.stats.inference.judge import is_settled, judge

NOISE = np.array([-3, -2, -1, 0, 0, 1, 2, 3])
ERROR = stats.sem(NOISE)
PLACEBOS = list(np.linspace(-1, 1, 39))
MISSING = Evidence(Declined("missing"), "splits")


def found(gap, error=ERROR, **fields):
    """By default, the t test of `gap + NOISE`."""
    return Evidence(Estimate(gap, error, 7), **{"basis": "splits"} | fields)


def unreplicated(gap, error=ERROR, **fields):
    return found(gap, error, basis="seeds", replicated=False, **fields)


def drawn(gap, placebos=PLACEBOS, draws=None):
    return unreplicated(gap, placebos=placebos, draws=draws or len(placebos))


def among(statistic, *leads, error=ERROR):
    parts = {name: Estimate(lead, error, 7) for name, lead in zip("abc", leads, strict=True)}
    return Evidence(Overall(statistic, 2, 20, error), "splits", parts)


def readings(verdicts):
    return [verdict.reading for verdict in verdicts]


def test_all_questions_are_one_holm_family():
    gaps = [5, 1.9, 0.5]
    verdicts = judge(list(map(found, gaps)))
    values = [stats.ttest_1samp(gap + NOISE, 0).pvalue for gap in gaps]
    assert [v.p for v in verdicts] == pytest.approx(values)
    assert [v.p_holm for v in verdicts] == pytest.approx(multipletests(values, method="holm")[1])
    assert readings(verdicts) == ["difference", "suggestive", "inconclusive"]
    assert judge([]) == []


def test_a_weight_is_a_share_of_the_level():
    heavy, light = judge([found(1.9), found(0)], weights=[3, 1])
    assert (heavy.level, light.level) == pytest.approx((0.0375, 0.0125))
    assert heavy.p_holm == pytest.approx(heavy.p * 4 / 3)


def test_the_detectable_size_is_for_holms_first_step():
    expected = (stats.t.isf(0.05 / 6, 7) + stats.t.ppf(0.8, 7)) * ERROR
    assert judge([found(0)] * 3)[0].detectable == pytest.approx(expected)


@pytest.mark.parametrize("gap", [-4, -0.5, 0, 2])
def test_the_bound_is_the_far_end_of_the_95_percent_interval_in_any_family(gap):
    low, high = stats.ttest_1samp(gap + NOISE, 0).confidence_interval()
    for others in (0, 5):
        verdict = judge([found(gap)] + [found(0)] * others)[0]
        assert verdict.interval == pytest.approx((low, high))
        assert verdict.bound == pytest.approx(max(-low, high))


def test_sizes_beyond_any_plausible_difference_are_not_stated():
    (verdict,) = judge([found(1, error=20)])
    assert (verdict.reading, verdict.bound, verdict.detectable) == ("inconclusive", None, None)


def test_a_late_question_counts_in_the_family_and_an_unanswerable_one_does_not():
    first, *rest = judge([found(3), MISSING, Evidence(Declined("few units", 3.0), "splits")])
    assert first.p_holm == pytest.approx(2 * first.p)
    assert [(v.reading, v.p_holm, v.detectable) for v in rest] == [("declined", None, None)] * 2
    assert (rest[1].difference, rest[1].declined.cause) == (3, "few units")


@pytest.mark.parametrize("gap", [0, 9])
def test_an_unreplicated_estimate_is_shown_and_claims_nothing(gap):
    (verdict,) = judge([unreplicated(gap)], margin=20)
    expected = stats.ttest_1samp(gap + NOISE, 0)
    assert (verdict.reading, verdict.difference) == ("unreplicated", gap)
    assert (verdict.p, *verdict.interval) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert (verdict.p_holm, verdict.bound, verdict.detectable) == (None, None, None)
    assert not verdict.under_margin


def test_an_unreplicated_question_costs_the_others_nothing():
    assert judge([found(1.9), unreplicated(0)])[0] == judge([found(1.9)])[0]


def test_the_groups_of_an_unreplicated_overall_test_claim_nothing():
    (verdict,) = judge([replace(among(50, 9, 0, -9), replicated=False)], margin=5)
    assert readings([verdict, *verdict.parts.values()]) == ["unreplicated"] * 4


@pytest.mark.parametrize(
    ("early", "late"),
    [
        (MISSING, found(0)),
        (unreplicated(9, unfinished=True), found(0)),
        (unreplicated(9, draws=39), drawn(9, [20 * value for value in PLACEBOS])),
    ],
)
def test_no_corrected_p_rises_when_a_late_question_gets_its_answer(early, late):
    before, after = (judge([found(1.9), other])[0] for other in (early, late))
    assert after.p_holm <= before.p_holm
    assert before.reading == "suggestive"


@pytest.mark.parametrize("one", [found(0.5), drawn(0.5), among(0.1, 0.2, -0.5, 0.3)])
def test_a_question_alone_is_negligible_just_when_its_bound_is_under_the_margin(one):
    bound = judge([one])[0].bound
    assert readings(judge([one], bound + 0.001)) == ["negligible"]
    assert readings(judge([one], bound - 0.001)) == ["inconclusive"]


def test_negligible_is_holms_correction_of_two_one_sided_tests():
    gaps, margin = [0, -0.4, 0.9, 1.0, -1.1, 3], 2.9
    values = [2 * stats.ttest_1samp(abs(g) + NOISE, margin, alternative="less")[1] for g in gaps]
    expected = multipletests(np.minimum(1, values), method="holm")[0].tolist()
    assert 0 < sum(expected) < sum(value <= 0.05 for value in values)
    assert [v.under_margin for v in judge(list(map(found, gaps)), margin)] == expected


def test_effects_of_exactly_the_margin_on_ten_treebanks_are_seldom_called_negligible():
    samples = np.random.default_rng(1).normal(np.c_[[1, -1] * 5], 0.5, (500, 10, 8))
    means, errors = samples.mean(axis=2), stats.sem(samples, axis=2)
    families = [judge(list(map(found, *own)), margin=1) for own in zip(means, errors, strict=True)]
    assert np.mean([any(v.under_margin for v in own) for own in families]) <= 0.05
    assert np.mean([any(v.bound < 1 for v in own) for own in families]) > 0.15


def test_a_groups_lead_of_exactly_the_margin_on_ten_treebanks_is_seldom_called_negligible():
    samples = np.random.default_rng(2).normal(1, 0.5, (200, 10, 8))
    claims = []
    for means, errors in zip(samples.mean(axis=2), stats.sem(samples, axis=2), strict=True):
        family = [among(1, mean, 0, 0, error=e) for mean, e in zip(means, errors, strict=True)]
        claims.append(any(v.parts["a"].under_margin for v in judge(family, margin=1)))
    assert np.mean(claims) <= 0.05


def test_a_group_can_be_negligible_alone_and_all_are_where_the_overall_test_is():
    (mixed,) = judge([among(1, 0, 0, 1.5)], margin=3)
    assert readings([mixed, *mixed.parts.values()]) == [
        "inconclusive",
        "negligible",
        "negligible",
        "inconclusive",
    ]
    (close,) = judge([among(0, 0, 0, 0)], margin=1.7)
    assert readings([close, *close.parts.values()]) == ["negligible"] * 4


def test_a_difference_can_be_under_the_margin_too():
    (verdict,) = judge([found(3)], margin=9)
    assert (verdict.reading, verdict.under_margin) == ("difference", True)


def test_without_a_margin_only_equal_scores_are_negligible():
    assert readings(judge([found(0, 0), found(0, 0.001)])) == ["negligible", "inconclusive"]


def test_a_group_differs_only_if_the_overall_test_says_so():
    (strong,), (weak,) = (judge([among(statistic, 4, -2, -1)]) for statistic in (20, 1))
    assert readings(strong.parts.values()) == ["difference", "suggestive", "inconclusive"]
    assert strong.parts["a"].p_holm == pytest.approx(3 * strong.parts["a"].p)
    assert readings(weak.parts.values()) == ["suggestive", "suggestive", "inconclusive"]
    assert weak.parts["a"].p_holm == pytest.approx(stats.f.sf(1, 2, 20))


def test_the_bound_of_an_overall_test_is_that_of_its_farthest_group():
    one = among(1, 1, -2, 1)
    assert judge([one])[0].bound == pytest.approx(2 + stats.t.ppf(0.975, 7) * ERROR)
    (unknown,) = judge([replace(one, parts=one.parts | {"c": Declined("no spread")})], margin=20)
    assert (unknown.bound, unknown.reading) == (None, "inconclusive")


def test_placebos_take_the_place_of_the_jackknife_and_replicate_the_training_sample():
    (beyond,), (within,) = (judge([drawn(gap)]) for gap in (1.1, 0.9))
    assert (beyond.reading, beyond.basis, beyond.p) == ("difference", "placebos", 1 / 40)
    assert (within.reading, within.bound) == ("inconclusive", pytest.approx(1.9))


def test_placebos_of_an_overall_test_give_no_size_to_groups_of_one_training_sample():
    one = among(1, 0.1, 0, -0.1, error=0.05)
    one = replace(one, placebos=[5 * abs(value) for value in PLACEBOS], draws=39)
    (verdict,) = judge([replace(one, basis="seeds", replicated=False)], margin=1)
    assert (verdict.reading, verdict.bound, verdict.detectable) == ("inconclusive", None, None)
    assert readings(judge([one], margin=1)) == ["negligible"]


def test_nineteen_placebos_just_reach_significance():
    assert readings(judge([drawn(9, PLACEBOS[:19])])) == ["difference"]


def test_placebos_too_few_for_the_family_decline_and_say_how_many_would_do():
    for verdict in judge([drawn(9)] * 3):
        assert verdict.reading == "declined"
        assert "59 would" in verdict.declined.reason


def test_placebos_do_not_stand_in_for_a_missing_estimate():
    (verdict,) = judge([replace(drawn(0), test=Declined("nothing scored"))])
    assert (verdict.reading, verdict.difference) == ("declined", None)


def test_draws_that_stopped_early_give_their_spread_unless_halves_have_an_error_of_their_own():
    placebos = [-2, -1, 1, 3]
    one = drawn(0.5, placebos, draws=39)
    assert is_settled(one) and not is_settled(drawn(2, placebos, draws=39))
    expected = stats.ttest_ind([0.5], placebos).confidence_interval()
    assert judge([one])[0].interval == pytest.approx(tuple(expected))
    (halved,) = judge([replace(one, basis="halves", replicated=True)])
    assert (halved.interval, halved.p) == (one.test.interval(), 1)


def test_draws_that_stopped_early_give_no_negligible_finding_a_bound_over_the_margin():
    verdict, _ = judge([drawn(0, [-5, *np.linspace(-1, 1, 19)], draws=39)] * 2, margin=4)
    assert verdict.reading == "negligible" and verdict.bound < 4
