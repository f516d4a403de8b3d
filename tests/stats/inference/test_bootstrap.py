import dataclasses

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.bootstrap import DRAWS, bootstrap_test
from tests.stats.blocks import block, parsed


def test_single_runs_on_many_units_give_scipys_paired_percentile_interval():
    a, b = np.random.default_rng(1).integers(60, 90, (2, 300))
    found = bootstrap_test(block(a), block(b, system="b"))
    expected = stats.bootstrap((a - b,), np.mean, method="percentile", rng=1)
    interval = tuple(expected.confidence_interval)
    assert (found.low, found.high) == pytest.approx(interval, abs=0.2 * expected.standard_error)


def test_few_units_are_widened_to_the_t_interval():
    a, b = np.random.default_rng(5).integers(60, 90, (2, 16))
    found = bootstrap_test(block(a), block(b, system="b"))
    low, high = stats.ttest_rel(a, b).confidence_interval()
    assert found.high - found.low == pytest.approx(high - low, rel=0.04)


def test_interval_and_p_equal_a_plain_loop_over_authors_and_seeds():
    rng = np.random.default_rng(2)
    a, b = parsed(rng, {"a": 0.8, "b": 0.79}, authors=25, sentences=200)
    rows = [np.flatnonzero(a.scored[0].units.numbers == unit) for unit in range(25)]
    draws = []
    for _ in range(3000):
        kept = np.concatenate([rows[unit] for unit in rng.integers(25, size=25)])
        scores = [100 * x.part[:, kept].sum(1) / x.whole[:, kept].sum(1) for x in (a, b)]
        draws.append(rng.choice(scores[0], 3).mean() - rng.choice(scores[1], 3).mean())
    n, centre = a.effective_units, a.scores.mean() - b.scores.mean()
    widening = stats.t.ppf(0.975, n - 1) / 1.96 * np.sqrt(n / (n - 1))
    draws = centre + widening * (np.array(draws) - centre)
    found = bootstrap_test(a, b)
    interval = np.quantile(draws, [0.025, 0.975])
    assert (found.low, found.high) == pytest.approx(tuple(interval), abs=0.25 * np.std(draws))
    below = np.mean(draws <= 0)
    assert found.p == pytest.approx(2 * min(below, 1 - below), abs=0.05)


def test_systems_stay_paired_when_each_has_nothing_scored_in_a_different_unit():
    part = np.random.default_rng(3).integers(0, 1000, 40)
    part[[0, -1]] = 0
    wholes = np.full((2, 40), 1000)
    wholes[:, [0, -1]] = [[0, 1], [1, 0]]
    found = bootstrap_test(block(part, wholes[0]), block(part, wholes[1], system="b"))
    assert found.high - found.low < 0.1


def test_p_is_never_zero_and_is_one_for_identical_outputs():
    scores = np.arange(40, 70)
    assert bootstrap_test(block(scores + 20), block(scores)).p == 2 / (DRAWS + 1)
    assert bootstrap_test(block(scores), block(scores, system="b")).p == 1


def test_the_same_counts_give_the_same_interval():
    blocks = parsed(np.random.default_rng(4), {"a": 0.8, "b": 0.7}, authors=30, sentences=200)
    copies = map(dataclasses.replace, blocks)
    assert bootstrap_test(*blocks) == bootstrap_test(*copies)


def test_many_authors_are_declined_if_one_has_most_of_the_words():
    whole = np.array([500] + [10] * 29)
    found = bootstrap_test(block(whole, whole), block(whole // 2, whole, system="b"))
    assert (found.difference, found.p, found.low) == (50, None, None)
    assert "2.4 equal units" in found.reason
