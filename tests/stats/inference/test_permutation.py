import itertools

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.permutation import (
    DRAWS,
    permutation_seeds_needed,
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
