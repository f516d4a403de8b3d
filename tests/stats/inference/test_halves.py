import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.contrast import system_difference, system_score
from parsesweep.stats.inference.estimates import Declined, Overall
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.halves import Halves
from tests.stats.blocks import (
    FOUR,
    QUESTIONS,
    TWO,
    answer,
    changed,
    counts,
    every_unit,
    gaining,
    halves,
    numbers,
    regressed_lead,
    without,
)


def evidence(question, runs, groups=TWO, trained=None):
    return answer(question, runs, groups, trained, Halves)


def overall(*asked, **sets):
    return evidence(*asked, **sets).test


EFFECTS = {
    "test-gap": lambda run, test, own: 2 * (test == "a"),
    "own-group-advantage": lambda run, test, own: 2 * (test == run.row),
    "training-group": lambda run, test, own: 2 * (run.row == "a"),
}


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("groups", [TWO, FOUR])
@pytest.mark.parametrize("planted", QUESTIONS)
def test_an_effect_moves_its_own_question_alone_and_no_error(planted, groups, linked):
    before = halves(groups, linked=linked)
    after = gaining(before, EFFECTS[planted])
    for question in QUESTIONS:
        both = (evidence(question, runs, groups) for runs in (before, after))
        old, new = (found.parts.get("a", found.test) for found in both)
        moved = new.difference - old.difference
        assert moved == pytest.approx(2 * (question == planted), abs=0.03)
        assert new.error == pytest.approx(old.error, rel=0.05)


def test_one_groups_own_advantage_is_told_from_the_others():
    runs = gaining(halves(FOUR, noise=0), lambda run, test, own: 4 * (run.row == test == "b"))
    found = evidence("own-group-advantage", runs, FOUR)
    assert found.test.difference == pytest.approx(1)
    assert found.parts["b"].difference == pytest.approx(4)
    assert found.parts["a"].difference == pytest.approx(0, abs=1e-9)


def plain_mean(runs, row, *tests):
    """Each author's mean over the models that parsed them, weighted by words."""
    sets = [run.tested[test] for run in runs if run.row == row for test in tests]
    authors = [
        np.mean(
            [
                (own.part[0, at].sum(), own.whole[0, at].sum())
                for own in sets
                if (at := own.units.numbers == unit).any()
            ],
            axis=0,
        )
        for unit in {unit for own in sets for unit in own.units.numbers}
    ]
    part, whole = np.sum(authors, axis=0)
    return 100 * part / whole


def test_the_estimates_are_the_plain_means_of_own_less_other():
    runs = halves()
    a, b = (plain_mean(runs, x, x) - plain_mean(runs, y, x) for x, y in ("ab", "ba"))
    assert overall("own-group-advantage", runs).difference == pytest.approx((a + b) / 2, abs=0.02)
    assert overall("training-group", runs).difference == pytest.approx((a - b) / 2, abs=0.02)


@pytest.mark.parametrize("linked", [False, True])
def test_the_gap_is_a_regression_that_is_fitted_anew_without_each_unit(linked):
    runs = halves(trained=["generic"], linked=linked, noise=0)
    found, gap = overall("test-gap", runs, trained=["generic"]), regressed_lead(runs)
    falls = [regressed_lead(without(runs, unit)) - gap for unit in every_unit(runs)]
    assert (found.difference, found.error**2) == pytest.approx(
        (gap, 7 / 8 * np.square(falls).sum())
    )


def test_length_alone_makes_a_raw_gap_and_no_other():
    def by_length(run, test, own):
        words = np.where((test == "a") & (np.arange(len(own.lengths)) % 5 < 3), 20, own.lengths)
        return counts((95 - 4 * np.log2(words)) * words / 100, words, own.units.numbers)

    runs = changed(halves(), by_length)
    assert overall("raw-gap", runs).difference < -1
    assert overall("test-gap", runs).difference == pytest.approx(0, abs=1e-6)


def test_groups_without_a_length_in_common_have_no_gap():
    runs = changed(halves(), lambda r, t, own: replace(own, lengths=own.lengths * 50 ** (t == "a")))
    assert overall("test-gap", runs) == Declined("nothing scored")


def test_a_lucky_model_widens_the_training_group_alone():
    runs = halves()
    lucky = gaining(runs, lambda run, test, own: (run.row == "a") * (3 if run.half == 1 else -3))
    for question in QUESTIONS[:2]:
        assert numbers(overall(question, lucky)) == pytest.approx(numbers(overall(question, runs)))
    assert overall("training-group", lucky).error == pytest.approx(6 / 2, rel=0.05)
    assert overall("training-group", lucky).degrees <= 4


def test_luck_that_all_models_of_a_seed_share_changes_nothing():
    runs = gaining(halves(), lambda run, test, own: run.half * (run.row == "a"))
    found = overall("training-group", gaining(runs, lambda run, test, own: 2 * run.sample))
    assert found.error == pytest.approx(overall("training-group", runs).error)


def test_likeness_that_lasts_over_repeats_counts_twice():
    likeness = np.random.default_rng(2).normal(size=200)
    runs = gaining(halves(noise=0), lambda r, t, own: likeness[own.units.numbers] * (r.row == "a"))
    own, training = (overall(question, runs) for question in QUESTIONS[1:])
    assert own.error**2 == pytest.approx((2 + 1 / 4) * training.error**2)


def test_a_ratio_whose_denominator_differs_between_models_is_summed_before_it_is_divided():
    def doubled(run, test, own):
        more = 1 + (run.row == "a") * (own.units.numbers % 2)
        return replace(own, part=own.part * more, whole=own.whole * more)

    runs = changed(halves(noise=0), doubled)
    expected = np.mean([plain_mean(runs, "a", t) - plain_mean(runs, "b", t) for t in TWO])
    assert abs(expected) > 0.05
    assert overall("training-group", runs).difference == pytest.approx(expected)


@pytest.mark.parametrize("other", [{"cell": "graph"}, {"seed": 2}])
@pytest.mark.parametrize("question", QUESTIONS)
def test_cells_and_seeds_are_averaged_before_anything_is_tested(question, other):
    first, second = halves(seed=1), halves(seed=2)
    twin = dict(zip(first, second, strict=True))
    means = changed(first, lambda r, t, s: replace(s, part=(s.part + twin[r].tested[t].part) / 2))
    both = first + [replace(run, **other) for run in second]
    assert numbers(overall(question, both)) == pytest.approx(numbers(overall(question, means)))


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_unfinished_sweep_rests_on_its_complete_repeats(question):
    runs = halves()
    found = evidence(question, runs[:-1])
    assert found == evidence(question, runs[:12])
    assert (found.samples, found.runs) == (3, 12)
    assert overall(question, runs[:3]) == Declined("missing")


@pytest.mark.parametrize("question", QUESTIONS)
def test_one_repeat_of_dialogues_still_has_an_error(question):
    assert 0.05 < overall(question, halves(repeats=1, linked=True)).error < 5


def test_two_authors_are_declined_with_the_group_and_the_difference():
    found = overall("training-group", halves(authors=2))
    assert (found.cause, found.group, found.units) == ("few units", "a", 2)
    assert found.difference is not None


def test_identical_models_differ_with_p_one():
    for groups, question in itertools.product((TWO, FOUR), QUESTIONS[1:]):
        assert overall(question, halves(groups, noise=0), groups).p == 1


def test_models_trained_on_everyone_answer_the_gap():
    assert isinstance(overall("test-gap", halves(FOUR, ["generic"]), FOUR, ["generic"]), Overall)


def test_a_score_counts_each_author_once():
    runs = halves(noise=0)
    (found,) = estimate(system_score("a", TWO), runs, Halves)
    assert found.test.difference == pytest.approx(plain_mean(runs, "a", *TWO))


def difference(a, b, tests=TWO):
    """Of two systems, each with models of every training set."""
    sides = {"one": a, "other": b}
    runs = [replace(run, row=name, within=run.row) for name, own in sides.items() for run in own]
    return estimate(system_difference(*sides, tests), runs, Halves)[0].test


def test_systems_that_differ_by_repeat_alone_get_the_t_test_over_repeats():
    runs, gains = halves(), [1.0, 3.0, 0.5, 2.0]
    found = difference(gaining(runs, lambda run, test, own: gains[run.sample - 1])[::-1], runs)
    assert found.difference == pytest.approx(np.mean(gains))
    assert found.p == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)


def test_systems_that_differ_by_author_alone_get_the_t_test_over_authors():
    gains = np.random.default_rng(3).normal(1, 1, 8)
    runs = halves(["all"], ["generic"])
    runs = changed(runs, lambda r, t, own: counts(own.part / own.whole, 1, own.units.numbers))
    found = difference(gaining(runs, lambda r, t, own: gains[own.units.numbers]), runs, ["all"])
    assert found.p == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)


def test_systems_are_compared_on_the_repeats_that_both_have_finished():
    a, b = halves(seed=1), halves(seed=2)
    assert difference(a[4:], b[:-1]) == difference(a[4:12], b[4:12])
    assert difference(a[:4], b[4:]) == difference([], b) == Declined("missing")
