import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.blocks import Block
from parsesweep.stats.inference.single_tests import METHODS, compare
from tests.stats.blocks import block, counts, parsed, plain_score


def runs(scores, **fields):
    """One unit, with one score per seed."""
    return block(np.asarray(scores)[:, None], **fields)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_tests_the_plain_difference_from_either_side(method):
    sizes = {"authors": 30, "sentences": 120, "seeds": 1 if method == METHODS[-1] else 6}
    a, b = parsed(np.random.default_rng(1), {"a": 0.8, "b": 0.72}, **sizes)
    found, turned = compare(a, b, method), compare(b, a, method)
    expected = plain_score(a.scored) - plain_score(b.scored)
    assert (found.difference, turned.difference) == pytest.approx((expected, -expected))
    assert found.p == pytest.approx(turned.p, abs=0.001) and found.p < 0.05
    assert compare(a, None, method).reason == "results are missing"


def test_the_jackknife_gives_the_paired_t_test_or_its_reason():
    a, b = np.random.default_rng(1).integers(60, 90, (2, 9))
    found, expected = compare(block(a), block(b), "jackknife"), stats.ttest_rel(a, b)
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    assert "has 2 author" in compare(block(a[:2]), block(b[:2]), "jackknife").reason


def test_wilcoxon_pairs_seeds_by_their_number_as_scipy_would():
    a, b = np.array([80, 71, 65, 90, 55, 62]), np.array([70, 72, 60, 75, 58, 50])
    found = compare(runs(a), runs(b[::-1], seeds=range(5, -1, -1)), "wilcoxon")
    assert found.p == pytest.approx(stats.wilcoxon(a, b).pvalue)


def test_wilcoxon_pairs_only_common_seeds_and_declines_too_few():
    a, b, c = runs([5, 7, 99], seeds=[1, 2, 3]), runs([4, 4], seeds=[2, 1]), runs([1], seeds=[3])
    first, second, third = (compare(*pair, "wilcoxon") for pair in [(a, b), (a, c), (b, c)])
    assert (first.difference, first.p) == (2.0, 0.5)
    assert (second.p, third.difference) == (None, None)
    assert "fewer than two seeds" in second.reason


def test_wilcoxon_sees_ties_that_floats_would_hide():
    a, b = np.array([[2], [3], [4], [5], [9]]), np.array([[1], [4], [3], [6], [2]])
    assert compare(block(a, 11), block(b, 11), "wilcoxon").p == (
        compare(block(a, 100), block(b, 100), "wilcoxon").p
    )


def test_wilcoxon_scores_each_pair_on_the_units_that_both_were_tested_on():
    rng = np.random.default_rng(2)
    scores = rng.integers(0, 1000, (2, 7, 10))
    orders = rng.permuted(np.tile(np.arange(10), (7, 1)), axis=1)
    a, b = (
        Block(name, "x", range(7), [counts(s[u], 1000, u) for s, u in zip(own, units, strict=True)])
        for name, own, units in [("a", scores[0], orders[:, :7]), ("b", scores[1], orders[:, 3:])]
    )
    gaps = np.take_along_axis(scores[0] - scores[1], orders[:, 3:7], axis=1).mean(axis=1) / 10
    found = compare(a, b, "wilcoxon")
    assert (found.difference, found.p) == pytest.approx((gaps.mean(), stats.wilcoxon(gaps).pvalue))


@pytest.mark.parametrize(("method", "seeds"), [("permutation", 1), ("sentence-permutation", 2)])
def test_a_method_declines_a_number_of_seeds_that_it_is_not_for(method, seeds):
    found = compare(runs([80] * seeds), runs([70] * seeds), method)
    assert (found.difference, found.p) == (10, None) and found.reason
