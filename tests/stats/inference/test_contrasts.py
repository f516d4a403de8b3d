import numpy as np
import pytest

from parsesweep.stats.inference.contrasts import (
    at_equal_length,
    difference,
    estimate,
    is_scored,
    mean_of,
)
from tests.stats.blocks import block, parsed, plain_score, scored


def test_counts_are_summed_before_they_are_divided():
    assert block([[1, 0], [1, 9]], [1, 9]).scores.tolist() == [10, 100]


def test_units_add_up_their_sentences_and_drop_out_when_nothing_is_scored():
    units, part, whole = block([1, 2, 0, 4], [2, 3, 0, 5], units=[7, -3, 5, 7]).by_unit
    assert (units.tolist(), part.tolist(), whole.tolist()) == ([-3, 7], [[2, 5]], [[3, 7]])


def test_unequal_units_are_worth_fewer_equal_ones():
    assert scored([1, 2, 3, 4]).effective_units == 4
    assert block([0, 0, 0], [1, 1, 8]).effective_units == pytest.approx(100 / 66)
    assert block([0], [0]).effective_units == 0


def test_a_mean_of_differences_equals_the_plain_sum():
    a, b, c = parsed(np.random.default_rng(1), {"a": 0.8, "b": 0.7, "c": 0.5})
    expected = plain_score(a) - (plain_score(b) + plain_score(c)) / 2
    assert estimate(mean_of([difference(a, b), difference(a, c)])) == pytest.approx(expected)


def test_the_gap_at_equal_length_is_the_mean_of_gaps_per_length_by_harmonic_words():
    rng = np.random.default_rng(2)
    lengths = rng.choice([1, 2, 3, 5, 8], 50), rng.choice([2, 3, 5, 5, 8, 8, 20], 70)
    a, b = (block(rng.binomial(words, 0.7), words) for words in lengths)
    gaps, weights = [], []
    for length in (2, 3, 5, 8):
        words = [x.whole[0, x.lengths == length].sum() for x in (a, b)]
        right = [x.part[0, x.lengths == length].sum() for x in (a, b)]
        gaps.append(100 * (right[0] / words[0] - right[1] / words[1]))
        weights.append(2 / (1 / words[0] + 1 / words[1]))
    assert estimate(at_equal_length(a, b)) == pytest.approx(np.average(gaps, weights=weights))


def test_sets_with_the_same_lengths_keep_their_raw_gap():
    a, b = parsed(np.random.default_rng(3), {"a": 0.8, "b": 0.7})
    assert estimate(at_equal_length(a, b)) == pytest.approx(estimate(difference(a, b)))


def test_a_gap_made_by_length_alone_all_but_vanishes():
    rng = np.random.default_rng(4)
    lengths = (np.ceil(rng.gamma(3, mean / 3, 5000)) for mean in (17, 20))
    a, b = (block(words * (0.95 - 0.05 * np.log2(words)), words) for words in lengths)
    assert estimate(difference(a, b)) > 1
    assert abs(estimate(at_equal_length(a, b))) < 0.02


def test_sets_without_a_common_length_have_no_gap_at_equal_length():
    assert not is_scored(at_equal_length(block([1, 2], [2, 3]), block([9, 9], [20, 30])))
