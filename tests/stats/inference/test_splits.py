from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.estimates import Declined
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.runs import Run
from parsesweep.stats.inference.splits import Splits
from tests.stats.blocks import (
    QUESTIONS,
    THREE,
    TWO,
    answer,
    assert_equals_t_test,
    block,
    contrast_of,
    counts,
    difference,
    gaining,
    numbers,
    split,
)


def by_seed(scores, system):
    return block(np.tile(scores[:, None], 4), system=system)


def test_seeds_alone_give_welchs_test_over_seeds():
    a, b = np.random.default_rng(3).integers(60, 90, (2, 6))
    found = difference(by_seed(a, "a"), by_seed(b, "b"))
    assert_equals_t_test(found, stats.ttest_ind(a, b, equal_var=False))


def test_one_set_of_models_under_two_settings_is_paired_by_seed():
    a, b = np.random.default_rng(3).integers(60, 90, (2, 6))
    assert_equals_t_test(difference(by_seed(a, "a"), by_seed(b, "a")), stats.ttest_rel(a, b))


@pytest.mark.parametrize("question", ["raw-gap", "test-gap"])
def test_a_gap_that_varies_by_seed_alone_gets_the_t_test_over_seeds(question):
    gaps = [3, -1, 4, 2]
    runs = [
        Run("all", {"a": counts([50 + gap] * 4), "b": counts([50] * 4)}, seed)
        for seed, gap in enumerate(gaps)
    ]
    assert_equals_t_test(answer(question, runs, TWO, ["all"]).test, stats.ttest_1samp(gaps, 0))


def over_splits(scores, units=None):
    """From (splits, rows, units) to runs on one test set. By default each split has new authors."""
    units = units or 100 * np.c_[: len(scores)] + np.arange(len(scores[0][0]))
    return [
        Run(row, {"all": counts(own, units=units[n])}, sample=n)
        for n, rows in enumerate(scores)
        for row, own in zip(THREE, rows, strict=False)
    ]


def test_splits_alone_give_the_t_test_over_splits():
    gains = [3, -1, 4, 2, 6]
    runs = over_splits([[[50 + gain] * 4, [50] * 4] for gain in gains])
    assert_equals_t_test(answer("systems", runs, ["all"], TWO).test, stats.ttest_1samp(gains, 0))


def rate_of_claims(question, studies):
    contrast = contrast_of(question, ["all"], THREE[: len(studies[0][0])])
    return np.mean([estimate(contrast, over_splits(s), Splits)[0].test.p <= 0.05 for s in studies])


def test_training_groups_hold_their_level_where_splits_draw_on_one_pool_of_authors():
    rng = np.random.default_rng(4)
    studies = [
        [[[50 + rng.permutation(worth)[:32].mean()] * 4, [50] * 4] for _ in range(5)]
        for worth in rng.normal(size=(400, 40))
    ]
    assert rate_of_claims("training-group", studies) == pytest.approx(0.05, abs=0.025)
    assert rate_of_claims("systems", studies[:50]) > 0.35  # which speak for this corpus alone


@pytest.mark.parametrize("groups", [2, 3])
def test_two_splits_hold_their_level_for_the_training_sample(groups):
    rng = np.random.default_rng(9)
    common = rng.normal(50, 0.8**0.5, (200, 1, groups, 1))
    own = rng.normal(0, 0.2**0.5, (200, 2, groups, 1))
    studies = common + own + rng.normal(0, 2, (200, 2, groups, 20))
    assert rate_of_claims("training-group", studies) <= 0.05


def test_authors_count_over_all_splits_unless_one_split_has_a_single_one():
    def found(*units):
        runs = over_splits([[[70 + 2 * n for n in own], [70] * len(own)] for own in units], units)
        return answer("systems", runs, ["all"], TWO).test

    assert found([1, 2], [3, 4]).p is not None
    assert found([1, 2], [1, 2]).cause == "few units"
    assert found([1, 2, 3], [4]).cause == "lone unit"


@pytest.mark.parametrize("question", ["raw-gap", *QUESTIONS[1:], "systems"])
def test_a_value_is_the_mean_over_seeds_then_cells_then_splits(question):
    rng = np.random.default_rng(1)
    first, second = split(rng, seeds=1, cell="graph"), split(rng, seeds=4, cell="transition")
    third = split(rng, first=50, sample=1, cell="graph")
    a, b, c = (answer(question, runs).test.difference for runs in (first, second, third))
    found = answer(question, first + second + third)
    assert found.test.difference == pytest.approx(((a + b) / 2 + c) / 2)
    assert (found.samples, found.runs) == (2, 14)


@pytest.mark.parametrize("question", QUESTIONS)
def test_cells_that_repeat_each_other_add_no_certainty(question):
    runs = split(np.random.default_rng(2), seeds=3)
    twice = runs + [replace(run, cell="again") for run in runs]
    assert numbers(answer(question, twice).test) == pytest.approx(
        numbers(answer(question, runs).test)
    )


def test_the_quality_of_a_groups_models_moves_the_training_group_alone():
    runs = split(np.random.default_rng(3))
    better = gaining(runs, lambda run, test, own: 2 * (run.row == "a"))
    moved = [answer(q, better).test.difference - answer(q, runs).test.difference for q in QUESTIONS]
    assert moved == pytest.approx([0, 0, 2], abs=1e-6)


@pytest.mark.parametrize("groups", [TWO, THREE])
@pytest.mark.parametrize("place", [{"cell": "late"}, {"sample": 1}])
def test_cells_and_splits_that_lack_a_row_or_a_test_set_are_left_out(groups, place):
    rng = np.random.default_rng(6)
    whole, (*late, last) = split(rng, groups), split(rng, groups, seeds=1, **place)
    late_on_one = [*late, replace(last, tested={"a": last.tested["a"]})]
    for runs in (late, late_on_one):
        assert answer("test-gap", whole + runs, groups) == answer("test-gap", whole, groups)
        assert answer("test-gap", runs, groups).test == Declined("missing")


@pytest.mark.parametrize(
    ("question", "new_authors", "basis", "replicated"),
    [
        ("training-group", 7, "splits", True),
        ("own-group-advantage", 7, "splits", True),
        ("test-gap", 7, "splits", True),
        ("training-group", 0, "seeds", False),
        ("own-group-advantage", 1, "seeds", False),
        ("test-gap", 0, "splits", True),
    ],
)
def test_splits_speak_for_training_groups_only_if_their_authors_change(
    question, new_authors, basis, replicated
):
    rng = np.random.default_rng(1)
    runs = [run for n in range(3) for run in split(rng, first=new_authors * n, sample=n)]
    found = answer(question, runs)
    assert (found.basis, found.replicated) == (basis, replicated)
