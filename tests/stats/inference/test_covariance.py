import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import multivariate
from statsmodels.stats.oneway import anova_oneway

from parsesweep.stats.inference.covariance import between, leads
from tests.stats.blocks import counts, gap_between


@pytest.mark.parametrize("question", ["test-gap", "raw-gap"])
def test_equal_units_give_nearly_welchs_analysis_of_variance(question):
    rng = np.random.default_rng(1)
    samples = [rng.normal(*shape) for shape in [(80, 2, 30), (81, 5, 25), (79, 3, 40), (80, 1, 35)]]
    sets = [counts(own, units=1000 * n + np.arange(len(own))) for n, own in enumerate(samples)]
    found = gap_between(*sets, question=question)
    assert found.test.p == pytest.approx(anova_oneway(samples).pvalue, rel=0.03)
    first, *rest = samples
    error = (stats.sem(first) ** 2 + sum(stats.sem(other) ** 2 for other in rest) / 9) ** 0.5
    lead = found.parts["a"]
    assert lead.difference == pytest.approx(first.mean() - np.mean(list(map(np.mean, rest))))
    assert lead.error == pytest.approx(error)


def test_one_sample_of_all_values_gives_hotellings_test():
    samples = np.random.default_rng(2).normal([0, 0.5, 1, 0], 1, (9, 4))
    expected = multivariate.test_mvmean(np.diff(samples))
    assert leads(samples.mean(axis=0), between(samples))[0].p == pytest.approx(expected.pvalue)


def test_groups_that_differ_without_any_spread_are_declined_and_equal_ones_are_not():
    error = between(np.zeros((5, 3)))
    assert leads(np.array([1.0, 2, 3]), error)[0].cause == "no spread"
    assert leads(np.ones(3), error)[0].p == 1
