import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from parsesweep.stats.comparisons import compare_family
from parsesweep.stats.wilcoxon import seeds_needed, wilcoxon_p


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


def test_a_family_is_corrected_as_statsmodels_does():
    rng = np.random.default_rng(1)
    scores = {
        test: {
            name: {seed: Fraction(int(rng.integers(20)) + 6 * place) for seed in range(10)}
            for place, name in enumerate("abc")
        }
        for test in "xyz"
    }
    family = compare_family(scores)
    assert len(family) == 9
    expected = multipletests([test.p for test in family], method="holm")[1]
    assert [test.p_holm for test in family] == pytest.approx(expected)


def test_only_common_seeds_are_paired_and_too_few_are_declined():
    a, b, c = (
        {s: Fraction(v) for s, v in d.items()} for d in ({1: 5, 2: 7, 3: 99}, {2: 4, 1: 4}, {3: 1})
    )
    first, second, third = compare_family({"x": {"a": a, "b": b, "c": c}})
    assert (first.seeds, first.difference, first.p) == (2, 2.0, 0.5)
    assert (second.p, second.p_holm, third.difference) == (None, None, None)
    assert "fewer than two seeds" in second.reason
