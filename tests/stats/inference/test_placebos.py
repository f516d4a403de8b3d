import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.placebos import Draws, placebo_estimate, placebos_needed


def test_exactly_two_of_forty_exchangeable_values_are_significant_even_off_centre():
    values = np.random.default_rng(3).normal(2, 1, 40)
    found = [Draws(values[n], list(np.delete(values, n))) for n in range(40)]
    assert sorted(test.p for test in found) == pytest.approx(np.arange(1, 41) / 40)
    assert all((test.p <= 0.05) == (np.prod(test.interval()) > 0) for test in found)


def test_placebos_count_by_size_and_ties_count_against_the_finding():
    assert Draws(0.1 + 0.2, [-0.3, 0.3, 0.2, -0.1]).p == 3 / 5


@pytest.mark.parametrize(("questions", "needed"), [(1, 19), (2, 39), (3, 59), (7, 139)])
def test_too_few_placebos_have_no_detectable_size(questions, needed):
    assert placebos_needed(0.05 / questions) == needed
    assert Draws(0, [1.0] * needed).detectable(0.05 / questions) is not None
    assert Draws(0, [1.0] * (needed - 1)).detectable(0.05 / questions) is None


def test_too_few_placebos_have_no_interval():
    assert Draws(5, [1.0] * 18).interval() is None
    assert Draws(0, []).detectable(0.05) is None


def test_an_effect_of_the_detectable_size_is_found_four_times_in_five():
    studies = np.random.default_rng(4).normal(size=(1000, 40)).tolist()
    found = [
        Draws(noise + Draws(0, placebos).detectable(0.05), placebos).p <= 0.05
        for noise, *placebos in studies
    ]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_draws_off_centre_give_the_interval_and_size_of_their_spread():
    draws = list(2 + 0.2 * stats.norm.ppf(np.arange(1, 40) / 40))
    found = Draws(3.0, draws)
    assert (found.difference, *found.interval()) == pytest.approx((1, 0.6, 1.4), abs=0.03)
    assert found.detectable(0.05) == pytest.approx(0.56, abs=0.03)
    assert Draws(1.0, draws).p == 1 / 40
    assert Draws(1.0, draws, signed=False).p == 1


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
        stop = next(n for n in range(40) if Draws(observed, draws[:n], signed).settle(39))
        early, late = (Draws(observed, d, signed=signed).p for d in (draws[:stop], draws))
        assert (early <= 0.05) == (late <= 0.05)
        used += [] if effect else [stop]
    assert np.mean(used) < 15
