import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.contrasts import at_equal_length, difference, estimate, mean_of
from parsesweep.stats.inference.jackknife import Jackknife, jackknife, jackknife_test
from tests.stats.blocks import block, only, parsed, plain_score, scored


def assert_equals_t_test(found, expected):
    assert found.p == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_equal_units_of_one_test_set_give_the_paired_t_test():
    a, b = np.random.default_rng(1).integers(60, 90, (2, 9))
    found = jackknife_test(difference(scored(a), scored(b, system="b")))
    assert_equals_t_test(found, stats.ttest_rel(a, b))


def test_equal_units_of_two_test_sets_give_welchs_test():
    rng = np.random.default_rng(2)
    a, b = rng.integers(70, 80, 5), rng.integers(50, 90, 11)
    found = jackknife_test(difference(scored(a), scored(b, test_on="y", units=range(100, 111))))
    assert_equals_t_test(found, stats.ttest_ind(a, b, equal_var=False))


def test_seeds_alone_give_welchs_test_over_seeds():
    a, b = np.random.default_rng(3).integers(60, 90, (2, 6))
    first, second = (np.tile(scores[:, None], 4) for scores in (a, b))
    found = jackknife_test(difference(scored(first), scored(second, system="b")))
    assert_equals_t_test(found, stats.ttest_ind(a, b, equal_var=False))


def over_splits(differences):
    return mean_of(
        [
            difference(scored([50 + d] * 4, split=n), scored([50] * 4, system="b", split=n))
            for n, d in enumerate(differences)
        ]
    )


def test_splits_alone_give_the_t_test_over_splits():
    differences = [3, -1, 4, 2, 6]
    found = jackknife_test(over_splits(differences))
    assert_equals_t_test(found, stats.ttest_1samp(differences, 0))


def test_the_error_holds_its_level_where_splits_draw_on_one_pool_of_authors():
    rng = np.random.default_rng(4)
    plain, shared = [], []
    for _ in range(400):
        worth = rng.normal(size=40)
        contrast = over_splits([rng.permutation(worth)[:32].mean() for _ in range(5)])
        plain.append(jackknife_test(contrast).p <= 0.05)
        shared.append(jackknife(contrast, shared_training=0.8).inference().p <= 0.05)
    assert np.mean(plain) > 0.4
    assert np.mean(shared) == pytest.approx(0.05, abs=0.025)


def test_the_variance_equals_leaving_out_each_author_in_a_loop_plus_that_of_seeds():
    a, b = parsed(np.random.default_rng(5), {"a": 0.8, "b": 0.7})
    whole = plain_score(a) - plain_score(b)
    without = [
        plain_score(only(a, a.units != unit)) - plain_score(only(b, b.units != unit))
        for unit in range(8)
    ]
    variance = 7 / 8 * sum((value - whole) ** 2 for value in without)
    variance += stats.sem(a.scores) ** 2 + stats.sem(b.scores) ** 2
    found = jackknife(difference(a, b))
    assert (found.difference, found.error**2) == pytest.approx((whole, variance))


def test_a_document_in_both_test_sets_is_left_out_of_both_at_once():
    a, b = np.random.default_rng(6).integers(60, 90, (2, 7))
    found = jackknife_test(difference(scored(a), scored(b, test_on="y")))
    assert_equals_t_test(found, stats.ttest_rel(a, b))


def test_one_dominant_author_leaves_one_degree_of_freedom():
    whole = [1000, 10, 10, 10, 10]
    a, b = block([800, 7, 9, 6, 8], whole), block([700, 8, 5, 6, 9], whole, system="b")
    assert jackknife(difference(a, b)).degrees == pytest.approx(1)


@pytest.mark.parametrize("units", [3, 10])
def test_the_size_that_a_sample_states_is_found_in_it_four_times_in_five(units):
    samples = np.random.default_rng(7).normal(size=(4000, units))
    sizes = [Jackknife(0.0, e, units - 1).detectable(0.01) for e in stats.sem(samples, axis=1)]
    found = stats.ttest_1samp(samples + np.array(sizes)[:, None], 0, axis=1)
    assert np.mean((found.pvalue <= 0.01) & (found.statistic > 0)) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("degrees", [10, 100])
@pytest.mark.parametrize("level", [0.05, 0.05 / 3])
def test_the_detectable_size_has_about_80_percent_power_by_the_noncentral_t(degrees, level):
    size = Jackknife(0.0, 2.0, degrees).detectable(level)
    power = stats.nct.sf(stats.t.isf(level / 2, degrees), degrees, size / 2)
    assert power == pytest.approx(0.8, abs=0.025)


def test_two_authors_are_declined_with_the_difference_and_a_reason():
    found = jackknife_test(difference(scored([80, 70]), scored([60, 65], system="b")))
    assert (found.difference, found.p) == (12.5, None)
    assert "has 2 author" in found.reason


def test_authors_count_over_all_splits_unless_one_split_has_a_single_one():
    def split(number, units):
        fields = {"split": number, "units": units}
        a = scored([70 + 2 * unit for unit in units], **fields)
        return difference(a, scored([70] * len(units), system="b", **fields))

    assert jackknife_test(mean_of([split(1, [1, 2]), split(2, [3, 4])])).p is not None
    assert jackknife_test(mean_of([split(1, [1, 2]), split(2, [1, 2])])).p is None
    assert jackknife_test(mean_of([split(1, [1, 2, 3]), split(2, [4])])).p is None


def test_identical_outputs_give_p_one():
    assert jackknife_test(difference(scored([70, 80, 90]), scored([70, 80, 90]))).p == 1


def test_a_difference_without_any_spread_is_declined_rather_than_certain():
    found = jackknife_test(difference(scored([71, 81, 91]), scored([70, 80, 90], system="b")))
    assert (found.difference, found.p) == (pytest.approx(1), None)


def test_a_test_set_with_nothing_scored_gives_no_difference():
    found = jackknife_test(difference(scored([70, 80, 90]), block([0, 0, 0], 0)))
    assert (found.difference, found.p) == (None, None)


@pytest.mark.parametrize("first_author", [100, 4])
def test_the_gap_at_equal_length_is_weighted_anew_without_each_author(first_author):
    rng = np.random.default_rng(8)
    (a,) = parsed(rng, {"a": 0.8}, seeds=1)
    (b,) = parsed(rng, {"a": 0.7}, seeds=1, test_on="y", first_author=first_author)
    gap = estimate(at_equal_length(a, b))
    without = [
        estimate(at_equal_length(only(a, a.units != unit), only(b, b.units != unit)))
        for unit in {*a.units, *b.units}
    ]
    variance = 7 / 8 * sum((value - gap) ** 2 for value in without)
    assert jackknife(at_equal_length(a, b)).error ** 2 == pytest.approx(variance)


def test_two_splits_hold_their_level_for_the_training_sample():
    rng = np.random.default_rng(9)
    found = []
    for _ in range(300):
        luck = rng.normal(0, 0.8**0.5) + rng.normal(0, 0.2**0.5, 2)
        contrast = mean_of(
            [
                difference(
                    scored(
                        50 + luck[n] + rng.normal(0, 2, 20), split=n, units=20 * n + np.arange(20)
                    ),
                    scored([50] * 20, system="b", split=n, units=20 * n + np.arange(20)),
                )
                for n in range(2)
            ]
        )
        found.append(jackknife(contrast, shared_training=0.8).p <= 0.05)
    assert np.mean(found) <= 0.05
