import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.weightstats import DescrStatsW

from parsesweep.stats.inference.estimates import Estimate, Overall


@pytest.mark.parametrize("units", [3, 10])
def test_the_size_that_a_sample_states_is_found_in_it_four_times_in_five(units):
    samples = np.random.default_rng(7).normal(size=(4000, units))
    sizes = [Estimate(0.0, e, units - 1).detectable(0.01) for e in stats.sem(samples, axis=1)]
    found = stats.ttest_1samp(samples + np.array(sizes)[:, None], 0, axis=1)
    assert np.mean((found.pvalue <= 0.01) & (found.statistic > 0)) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("degrees", [10, 100])
@pytest.mark.parametrize("level", [0.05, 0.05 / 3])
def test_the_detectable_size_has_about_80_percent_power_by_the_noncentral_t(degrees, level):
    size = Estimate(0.0, 2.0, degrees).detectable(level)
    power = stats.nct.sf(stats.t.isf(level / 2, degrees), degrees, size / 2)
    assert power == pytest.approx(0.8, abs=0.025)


def test_the_detectable_size_of_an_overall_test_has_its_power_by_the_noncentral_f():
    size = Overall(0.0, 3, 20, shift=0.5).detectable(0.01)
    power = stats.ncf.sf(stats.f.isf(0.01, 3, 20), 3, 20, (size / 0.5) ** 2)
    assert power == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize("mean", [-3, -0.6, 0, 0.4])
def test_the_p_within_a_margin_is_twice_that_of_two_one_sided_tests(mean):
    sample = np.random.default_rng(1).normal(mean, 1, 12)
    found = Estimate(sample.mean(), stats.sem(sample), 11)
    assert found.p_within(1) == pytest.approx(min(1, 2 * DescrStatsW(sample).ttost_mean(-1, 1)[0]))
    assert found.p_within(max(map(abs, found.interval()))) == pytest.approx(0.05)
