import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from parsesweep.stats.inference.wilcoxon import seeds_needed, wilcoxon_p


@given(st.lists(st.integers(-4, 4), max_size=9))
def test_p_equals_enumerating_all_signs_with_ties_and_zeros(differences):
    values = np.array([value for value in differences if value])
    ranks = stats.rankdata(abs(values))
    observed = abs(ranks @ np.sign(values))
    sums = [abs(ranks @ signs) for signs in itertools.product((-1, 1), repeat=len(values))]
    assert wilcoxon_p(differences) == pytest.approx(np.mean(np.array(sums) >= observed))


@given(st.lists(st.integers(-99, 99).filter(bool), min_size=2, max_size=25, unique_by=abs))
def test_p_equals_scipy_where_scipy_is_exact(differences):
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert wilcoxon_p(differences) == pytest.approx(expected)


def test_no_difference_at_all_gives_one():
    assert wilcoxon_p([0] * 60) == 1


def test_six_seeds_reach_significance_but_nine_comparisons_need_nine():
    assert wilcoxon_p([1] * 6) == 2 / 64
    assert (seeds_needed(0.05), seeds_needed(0.05, 9)) == (6, 9)
