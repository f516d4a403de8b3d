import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.runs import end_to_end
from tests.stats.blocks import (
    THREE,
    TWO,
    answer,
    assert_equals_t_test,
    block,
    counts,
    difference,
    every_unit,
    gap_between,
    plain_score,
    split,
    without,
)


def test_equal_units_of_one_test_set_give_the_paired_t_test():
    a, b = np.random.default_rng(1).integers(60, 90, (2, 9))
    assert_equals_t_test(difference(block(a), block(b, system="b")), stats.ttest_rel(a, b))


def test_equal_units_of_two_test_sets_give_welchs_test():
    rng = np.random.default_rng(2)
    a, b = rng.integers(70, 80, 5), rng.integers(50, 90, 11)
    found = gap_between(counts(a), counts(b, units=range(100, 111)))
    assert_equals_t_test(found.test, stats.ttest_ind(a, b, equal_var=False))
    assert found.units == 16


def test_a_document_in_both_test_sets_is_left_out_of_both_at_once():
    a, b = np.random.default_rng(6).integers(60, 90, (2, 7))
    found = gap_between(counts(a), counts(b))
    assert_equals_t_test(found.test, stats.ttest_rel(a, b))
    assert found.units == 7


WEIGHTS = {
    "raw-gap": lambda row, test: (1 if test == "b" else -0.5) / 3,
    "own-group-advantage": lambda row, test: (1 if row == test else -0.5) / 3,
    "training-group": lambda row, test: (1 if row == "b" else -0.5) / 3,
}
"""Among three groups: the mean advantage, and otherwise b against the rest."""


def plain_value(question, runs):
    """One row's runs add their share of it."""
    weight, seeds = WEIGHTS[question], len({run.seed for run in runs})
    terms = (weight(r.row, t) * plain_score([own]) for r in runs for t, own in r.tested.items())
    return sum(terms) / seeds


def stated(question, runs):
    found = answer(question, runs, THREE)
    test = found.test if question == "own-group-advantage" else found.parts["b"]
    return test.difference, test.error**2


@pytest.mark.parametrize("apart", [1000, 4])
@pytest.mark.parametrize("question", WEIGHTS)
def test_the_variance_equals_leaving_out_each_author_in_a_loop_plus_that_of_seeds(question, apart):
    runs = split(np.random.default_rng(5), THREE, seeds=3, apart=apart)
    value = plain_value(question, runs)
    falls = [value - plain_value(question, without(runs, unit)) for unit in every_unit(runs)]
    by_seed = np.reshape([plain_value(question, [run]) for run in runs], (3, 3))
    variance = 7 / 8 * np.square(falls).sum() + (stats.sem(by_seed, axis=1) ** 2).sum()
    assert stated(question, runs) == pytest.approx((value, variance))


def test_an_author_of_several_splits_is_left_out_of_all_at_once():
    rng, question = np.random.default_rng(3), "own-group-advantage"
    splits = [split(rng, THREE, first=5 * n, sample=n) for n in range(3)]
    runs, values = [r for own in splits for r in own], [plain_value(question, s) for s in splits]
    falls = [
        np.mean(values) - np.mean([plain_value(question, without(own, unit)) for own in splits])
        for unit in every_unit(runs)
    ]
    variance = 7 / 8 * np.square(falls).sum() + stats.sem(values) ** 2
    assert stated(question, runs) == pytest.approx((np.mean(values), variance))


def test_systems_are_compared_on_all_their_test_sets_as_one_text():
    def plain(runs):
        a, b = (plain_score([end_to_end(list(run.tested.values()))]) for run in runs)
        return a - b

    runs = split(np.random.default_rng(4), seeds=1, apart=4)
    falls = [plain(runs) - plain(without(runs, unit)) for unit in range(12)]
    found, variance = answer("systems", runs, TWO).test, 11 / 12 * np.square(falls).sum()
    assert (found.difference, found.error**2) == pytest.approx((plain(runs), variance))


def test_one_dominant_author_leaves_one_degree_of_freedom():
    whole = [1000, 10, 10, 10, 10]
    a, b = block([800, 7, 9, 6, 8], whole), block([700, 8, 5, 6, 9], whole, system="b")
    assert difference(a, b).degrees == pytest.approx(1)


def test_two_authors_are_declined_with_the_difference_and_a_reason():
    found = difference(block([80, 70]), block([60, 65], system="b"))
    assert (found.difference, found.p) == (12.5, None)
    assert "has 2 author" in found.reason


def test_an_author_with_nothing_to_score_does_not_count():
    whole = [100, 100, 0]
    found = difference(block([80, 70, 0], whole), block([60, 65, 0], whole, system="b"))
    assert (found.cause, found.units) == ("few units", 2)


def test_identical_outputs_give_p_one():
    assert difference(block([70, 80, 90]), block([70, 80, 90])).p == 1


def test_a_difference_without_any_spread_is_declined_rather_than_certain():
    found = difference(block([71, 81, 91]), block([70, 80, 90], system="b"))
    assert (found.cause, found.difference) == ("no spread", pytest.approx(1))


def test_a_test_set_with_nothing_scored_gives_no_difference():
    found = difference(block([70, 80, 90]), block([0, 0, 0], 0))
    assert (found.cause, found.difference) == ("nothing scored", None)
