import numpy as np
import pytest

from parsesweep.stats.inference import lengths
from parsesweep.stats.inference.estimates import Declined
from tests.stats.blocks import (
    THREE,
    answer,
    counts,
    every_unit,
    gap_between,
    numbers,
    parsed,
    regressed_lead,
    split,
    without,
)


def at_equal_length(*sets):
    return gap_between(*sets, question="test-gap").test


def test_the_gap_at_equal_length_is_the_mean_of_gaps_per_length_by_harmonic_words():
    rng = np.random.default_rng(2)
    sizes = rng.choice([1, 2, 3, 5, 8], 50), rng.choice([2, 3, 5, 5, 8, 8, 20], 70)
    a, b = (counts(rng.binomial(words, 0.7), words) for words in sizes)
    gaps, weights = [], []
    for length in (2, 3, 5, 8):
        words = [x.whole[0, x.lengths == length].sum() for x in (a, b)]
        right = [x.part[0, x.lengths == length].sum() for x in (a, b)]
        gaps.append(100 * (right[0] / words[0] - right[1] / words[1]))
        weights.append(2 / (1 / words[0] + 1 / words[1]))
    assert at_equal_length(a, b).difference == pytest.approx(np.average(gaps, weights=weights))


def test_sets_with_the_same_lengths_keep_their_raw_gap():
    a, b = (own.scored[0] for own in parsed(np.random.default_rng(3), {"a": 0.8, "b": 0.7}))
    assert at_equal_length(a, b).difference == pytest.approx(gap_between(a, b).test.difference)


def test_a_gap_made_by_length_alone_all_but_vanishes():
    rng = np.random.default_rng(4)
    sizes = (np.ceil(rng.gamma(3, mean / 3, 5000)) for mean in (17, 20))
    a, b = (counts(words * (0.95 - 0.05 * np.log2(words)), words) for words in sizes)
    assert gap_between(a, b).test.difference > 1
    assert abs(at_equal_length(a, b).difference) < 0.02


def test_sets_without_a_common_length_have_no_gap_at_equal_length():
    apart = counts([1, 2, 2], [2, 3, 4]), counts([9, 9, 9], [20, 30, 40])
    assert at_equal_length(*apart) == Declined("nothing scored")


@pytest.mark.parametrize("apart", [1000, 4])
@pytest.mark.parametrize("groups", [THREE[:2], THREE])
def test_the_gap_is_a_regression_that_is_fitted_anew_without_each_author(groups, apart):
    runs = split(np.random.default_rng(8), groups, seeds=1, apart=apart)
    found, lead = answer("test-gap", runs, groups), regressed_lead(runs)
    units = every_unit(runs)
    variance = 7 / 8 * sum((regressed_lead(without(runs, unit)) - lead) ** 2 for unit in units)
    test = found.parts.get("a", found.test)
    assert (test.difference, test.error**2) == pytest.approx((lead, variance))


def test_units_that_are_left_out_a_few_at_a_time_give_the_same(monkeypatch):
    runs = split(np.random.default_rng(9))
    expected = answer("test-gap", runs).test
    monkeypatch.setattr(lengths, "_CHUNK", 200)
    assert numbers(answer("test-gap", runs).test) == pytest.approx(numbers(expected))
