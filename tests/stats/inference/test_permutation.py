import itertools

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.permutation import (
    DRAWS,
    permutation_seeds_needed,
    placebo_detectable,
    placebo_estimate,
    placebo_settled,
    placebo_test,
    placebos_needed,
    seed_permutation,
    sentence_permutation,
)
from tests.stats.blocks import block


def absolute_gap(a, b, axis):
    return abs(a.mean(axis) - b.mean(axis))


@pytest.mark.parametrize("sizes", [(2, 2), (6, 6), (3, 7), (7, 3), (60, 2)])
def test_the_seed_test_equals_scipys_exact_one_with_ties(sizes):
    rng = np.random.default_rng(1)
    a, b = (rng.integers(8, size=size) + float(place) for place, size in enumerate(sizes))
    expected = stats.permutation_test(
        (a, b), absolute_gap, n_resamples=np.inf, alternative="greater"
    )
    found = seed_permutation(80 + a / 10, 80 + b / 10)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.difference == pytest.approx((a.mean() - b.mean()) / 10)


def test_many_seeds_are_sampled_and_come_close_to_the_t_test():
    a, b = np.random.default_rng(2).normal([[0], [0.5]], 1, (2, 30))
    assert seed_permutation(a, b).p == pytest.approx(stats.ttest_ind(a, b).pvalue, abs=0.015)
    assert seed_permutation(a + 100, b).p == 1 / (DRAWS + 1)


@pytest.mark.parametrize("comparisons", [1, 3, 9, 36])
def test_the_seeds_needed_are_the_fewest_that_can_pass(comparisons):
    def lowest(seeds):
        return seed_permutation(np.ones(seeds), np.zeros(seeds)).p

    needed = permutation_seeds_needed(0.05, comparisons)
    assert lowest(needed) <= 0.05 / comparisons < lowest(needed - 1)


@pytest.mark.parametrize("seed", range(3))
def test_the_sentence_test_equals_trying_every_swap_where_denominators_differ(seed):
    rng = np.random.default_rng(seed)
    whole = rng.integers(3, 6, (2, 11))
    part = rng.binomial(whole, [[0.8], [0.6]])

    def gap(swaps):
        a, b = (
            part[side, range(11)].sum() / whole[side, range(11)].sum()
            for side in (swaps, 1 - swaps)
        )
        return abs(a - b)

    gaps = [gap(np.array(swaps)) for swaps in itertools.product((0, 1), repeat=11)]
    found = sentence_permutation(*map(block, part, whole))
    assert found.p == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12), abs=0.015)


def test_identical_runs_give_p_one():
    assert sentence_permutation(block([1, 2], 3), block([1, 2], 3)).p == 1


def test_exactly_two_of_forty_exchangeable_values_are_significant_even_off_centre():
    values = np.random.default_rng(3).normal(2, 1, 40)
    found = [placebo_test(values[n], list(np.delete(values, n))) for n in range(40)]
    assert sorted(test.p for test in found) == pytest.approx(np.arange(1, 41) / 40)
    assert all((test.p <= 0.05) == (test.low > 0 or test.high < 0) for test in found)


def test_placebos_count_by_size_and_ties_count_against_the_finding():
    assert placebo_test(0.1 + 0.2, [-0.3, 0.3, 0.2, -0.1]).p == 3 / 5


@pytest.mark.parametrize(("questions", "needed"), [(1, 19), (2, 39), (3, 59), (7, 139)])
def test_too_few_placebos_have_no_detectable_size(questions, needed):
    assert placebos_needed(0.05 / questions) == needed
    assert placebo_detectable([1.0] * needed, 0.05 / questions) is not None
    assert placebo_detectable([1.0] * (needed - 1), 0.05 / questions) is None


def test_too_few_placebos_have_no_interval():
    assert placebo_test(5, [1.0] * 18).low is None
    assert placebo_detectable([], 0.05) is None


def test_an_effect_of_the_detectable_size_is_found_four_times_in_five():
    studies = np.random.default_rng(4).normal(size=(1000, 40)).tolist()
    found = [
        placebo_test(noise + placebo_detectable(placebos, 0.05), placebos).p <= 0.05
        for noise, *placebos in studies
    ]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_draws_off_centre_give_the_interval_and_size_of_their_spread():
    draws = list(2 + 0.2 * stats.norm.ppf(np.arange(1, 40) / 40))
    found = placebo_test(3.0, draws)
    assert (found.low, found.difference, found.high) == pytest.approx((0.6, 1, 1.4), abs=0.03)
    assert placebo_detectable(draws, 0.05) == pytest.approx(0.56, abs=0.03)
    assert placebo_test(1.0, draws).p == 1 / 40
    assert placebo_test(1.0, draws, signed=False).p == 1


def test_a_few_draws_give_the_t_interval_for_one_more():
    draws = [0.3, -0.2, 0.5, 0.1]
    expected = stats.ttest_ind([1.0], draws).pvalue
    assert placebo_estimate(1.0, draws).p == pytest.approx(expected)
    assert placebo_estimate(1.0, draws[:1]).p is None


@pytest.mark.parametrize(("centre", "signed"), [(0, True), (3, True), (5, False)])
def test_stopping_early_keeps_every_verdict_and_saves_most_draws(centre, signed):
    rng, used = np.random.default_rng(5), []
    for effect in [0] * 150 + [2, -2] * 25:
        observed, draws = centre + effect + rng.normal(), rng.normal(centre, 1, 39).tolist()
        stop = next(n for n in range(40) if placebo_settled(observed, draws[:n], 39, signed=signed))
        early, late = (placebo_test(observed, d, signed=signed).p for d in (draws[:stop], draws))
        assert (early <= 0.05) == (late <= 0.05)
        used += [] if effect else [stop]
    assert np.mean(used) < 15
