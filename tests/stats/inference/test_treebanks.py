import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.estimates import Estimate
from parsesweep.stats.inference.holm import holm
from parsesweep.stats.inference.treebanks import at_least, beyond, combined, mean_over


def test_a_treebank_that_is_counted_twice_adds_no_certainty():
    one = Estimate(1.0, 0.5, 9.0)
    assert mean_over([[one, one]]) == one
    assert mean_over([[one], [one]]) == Estimate(1.0, pytest.approx(0.5 / 2**0.5), 18.0)


def test_other_treebanks_get_a_t_interval_from_five_on():
    values = [0.2, 1.9, -0.7, 1.1, 2.5]
    clusters = [[Estimate(value, 0.1, 20.0)] for value in values]
    mean, one_more = beyond(clusters)
    assert mean.interval() == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert one_more.error > np.std(values, ddof=1) and beyond(clusters[:4]) is None


def test_treebanks_that_agree_by_chance_keep_their_own_error():
    clusters = [[Estimate(1.0, 0.5, 20.0)]] * 5
    assert beyond(clusters)[0].error == pytest.approx(mean_over(clusters).error)


def test_partial_conjunction_counts_as_holm_does_and_more_where_treebanks_are_independent():
    values = [0.001, 0.02, 0.03, 0.03, 0.04, 0.05]
    assert combined(values, True) == pytest.approx(stats.combine_pvalues(values).pvalue)
    assert at_least(values, 0.05, False) == sum(p <= 0.05 for p in holm(values)) == 1
    assert at_least(values, 0.045, True) == 5


def test_partial_conjunction_seldom_counts_too_many():
    rng = np.random.default_rng(1)
    counts = [at_least([1e-9] * 3 + list(rng.random(7)), 0.05, True) for _ in range(1000)]
    assert min(counts) == 3 and sum(count > 3 for count in counts) <= 65
