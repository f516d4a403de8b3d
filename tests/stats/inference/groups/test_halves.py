import dataclasses
import itertools

import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.contrasts import length_strata
from parsesweep.stats.inference.estimates import Declined, Overall
from parsesweep.stats.inference.groups.halves import (
    halves_answers,
    halves_difference,
    halves_effects,
    halves_score,
)
from parsesweep.stats.inference.groups.runs import Run

QUESTIONS = ("test-gap", "own-group-advantage", "training-group")
TWO, FOUR = ["a", "b"], ["a", "b", "c", "d"]


def study(groups=TWO, trained=None, *, authors=8, repeats=4, linked=False, noise=2.0, seed=0):
    """Authors of five sentences. With `linked`, the groups' nth authors are one unit."""
    rng, noises = np.random.default_rng(1), np.random.default_rng(seed)
    lengths = rng.choice([3, 5, 9, 20], (len(groups), authors, 5))
    scores = rng.normal(80, 3, (len(groups), authors, 1)) - 4 * np.log2(lengths)
    units = np.arange(authors) + (0 if linked else 100) * np.c_[: len(groups)]
    runs = []
    for repeat in range(1, repeats + 1):
        deal = rng.permutation(np.arange(authors) % 2) + 1
        for system, half, (g, test) in itertools.product(
            trained or groups, (1, 2), enumerate(groups)
        ):
            seen = (deal == half) & (linked or system in (test, "generic"))
            words = lengths[g, ~seen].ravel()
            part = (scores[g, ~seen].ravel() + noises.normal(0, noise, len(words))) * words / 100
            runs.append(
                Run(system, test, repeat, half, part, words, units[g, ~seen].repeat(5), words)
            )
    return runs


def gaining(runs, points):
    """`points` is a function of the run, and may give one value per sentence."""
    return [dataclasses.replace(r, part=r.part + points(r) * r.whole / 100) for r in runs]


def overall(question, runs, groups=TWO, trained=None):
    return halves_effects(question, runs, groups, trained or groups).overall


EFFECTS = {
    "test-gap": lambda run: 2 * (run.test_on == "a"),
    "own-group-advantage": lambda run: 2 * (run.test_on == run.train_on),
    "training-group": lambda run: 2 * (run.train_on == "a"),
}


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("groups", [TWO, FOUR])
@pytest.mark.parametrize("planted", QUESTIONS)
def test_an_effect_moves_its_own_question_alone_and_no_error(planted, groups, linked):
    runs = study(groups, linked=linked)
    before = halves_answers(QUESTIONS, runs, groups, groups)
    after = halves_answers(QUESTIONS, gaining(runs, EFFECTS[planted]), groups, groups)
    for question in QUESTIONS:
        old, new = (found[question].against_rest["a"] for found in (before, after))
        moved = new.difference - old.difference
        assert moved == pytest.approx(2 * (question == planted), abs=0.03)
        assert new.error == pytest.approx(old.error, rel=0.05)


def test_one_groups_own_advantage_is_told_from_the_others():
    runs = gaining(study(FOUR, noise=0), lambda run: 4 * (run.train_on == run.test_on == "b"))
    found = halves_effects("own-group-advantage", runs, FOUR, FOUR)
    assert found.overall.difference == pytest.approx(1)
    assert found.against_rest["b"].difference == pytest.approx(4)
    assert found.against_rest["a"].difference == pytest.approx(0, abs=1e-9)


def plain_mean(runs, train_on, test_on):
    """Each author's mean over the models that parsed them, weighted by words."""
    own = [r for r in runs if (r.train_on, r.test_on) == (train_on, test_on)]
    authors = [
        np.mean(
            [(r.part[at].sum(), r.whole[at].sum()) for r in own if (at := r.units == u).any()], 0
        )
        for u in np.unique(np.concatenate([r.units for r in own]))
    ]
    part, whole = np.sum(authors, axis=0)
    return 100 * part / whole


def test_the_estimates_are_the_plain_means_of_own_less_other():
    runs = study()
    a, b = (plain_mean(runs, x, x) - plain_mean(runs, y, x) for x, y in ("ab", "ba"))
    assert overall("own-group-advantage", runs).difference == pytest.approx((a + b) / 2, abs=0.02)
    assert overall("training-group", runs).difference == pytest.approx((a - b) / 2, abs=0.02)


def regressed_gap(runs, without=None):
    """Weighted least squares on one column per stratum, and one for the first group."""
    rows = [
        (run.test_on == "a", *row)
        for run in runs
        for *row, unit in zip(
            length_strata(run.lengths), run.part, run.whole, run.units, strict=True
        )
        if unit != without
    ]
    first, strata, part, whole = np.array(rows).T
    design = np.column_stack([first, strata[:, None] == np.unique(strata)]) * whole[:, None] ** 0.5
    return np.linalg.lstsq(design, 100 * part / whole**0.5, rcond=None)[0][0]


@pytest.mark.parametrize("linked", [False, True])
def test_the_gap_is_a_regression_that_is_fitted_anew_without_each_unit(linked):
    runs = study(trained=["generic"], linked=linked, noise=0)
    found, gap = overall("test-gap", runs, trained=["generic"]), regressed_gap(runs)
    units = np.unique(np.concatenate([run.units for run in runs]))
    variance = 7 / 8 * sum((regressed_gap(runs, unit) - gap) ** 2 for unit in units)
    assert (found.difference, found.error**2) == pytest.approx((gap, variance))


def test_length_alone_makes_a_raw_gap_and_no_other():
    def by_length(run):
        words = np.where(
            (run.test_on == "a") & (np.arange(len(run.units)) % 5 < 3), 20, run.lengths
        )
        part = (95 - 4 * np.log2(words)) * words / 100
        return dataclasses.replace(run, part=part, whole=words, lengths=words)

    runs = list(map(by_length, study()))
    assert overall("raw-gap", runs).difference < -1
    assert overall("test-gap", runs).difference == pytest.approx(0, abs=1e-6)


def test_groups_without_a_length_in_common_have_no_gap():
    runs = [dataclasses.replace(r, lengths=r.lengths * 50 ** (r.test_on == "a")) for r in study()]
    assert overall("test-gap", runs) == Declined("nothing scored")


def test_a_lucky_model_widens_the_training_group_alone():
    runs = study()
    lucky = gaining(runs, lambda run: (run.train_on == "a") * (3 if run.half == 1 else -3))
    for question in QUESTIONS[:2]:
        assert dataclasses.astuple(overall(question, lucky)) == pytest.approx(
            dataclasses.astuple(overall(question, runs))
        )
    assert overall("training-group", lucky).error == pytest.approx(6 / 2, rel=0.05)
    assert overall("training-group", lucky).degrees <= 4


def test_luck_that_all_models_of_a_seed_share_changes_nothing():
    runs = gaining(study(), lambda run: run.half * (run.train_on == "a"))
    found = overall("training-group", gaining(runs, lambda run: 2 * run.repeat))
    assert found.error == pytest.approx(overall("training-group", runs).error)


def test_likeness_that_lasts_over_repeats_counts_twice():
    likeness = np.random.default_rng(2).normal(size=200)
    runs = gaining(study(noise=0), lambda run: likeness[run.units] * (run.train_on == "a"))
    own, training = (overall(question, runs) for question in QUESTIONS[1:])
    assert own.error**2 == pytest.approx((2 + 1 / 4) * training.error**2)


def test_a_ratio_whose_denominator_differs_between_models_is_summed_before_it_is_divided():
    def doubled(run):
        more = 1 + (run.train_on == "a") * (run.units % 2)
        return dataclasses.replace(run, part=run.part * more, whole=run.whole * more)

    runs = list(map(doubled, study(noise=0)))
    expected = np.mean([plain_mean(runs, "a", t) - plain_mean(runs, "b", t) for t in TWO])
    assert abs(expected) > 0.05
    assert overall("training-group", runs).difference == pytest.approx(expected)


@pytest.mark.parametrize("question", QUESTIONS)
def test_variants_are_averaged_before_anything_is_tested(question):
    first, second = study(seed=1), study(seed=2)
    means = [
        dataclasses.replace(a, part=(a.part + b.part) / 2)
        for a, b in zip(first, second, strict=True)
    ]
    both = first + [dataclasses.replace(run, variant="graph") for run in second]
    assert dataclasses.astuple(overall(question, both)) == pytest.approx(
        dataclasses.astuple(overall(question, means))
    )


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_unfinished_sweep_rests_on_its_complete_repeats(question):
    runs = study()
    found = halves_effects(question, runs[:-1], TWO, TWO)
    assert found == halves_effects(question, runs[:24], TWO, TWO)
    assert (found.samples, found.runs) == (3, 24)
    assert overall(question, runs[:7]) == Declined("missing")


@pytest.mark.parametrize("question", QUESTIONS)
def test_one_repeat_of_dialogues_still_has_an_error(question):
    assert 0.05 < overall(question, study(repeats=1, linked=True)).error < 5


def test_two_authors_are_declined_with_the_group_and_the_difference():
    found = overall("training-group", study(authors=2))
    assert (found.cause, found.group, found.units) == ("few units", "a", 2)
    assert found.difference is not None


def test_identical_models_differ_with_p_one():
    for groups, question in itertools.product((TWO, FOUR), QUESTIONS[1:]):
        assert overall(question, study(groups, noise=0), groups).p == 1


def test_models_trained_on_everyone_answer_the_gap_alone():
    runs = study(FOUR, ["generic"])
    assert isinstance(overall("test-gap", runs, FOUR, ["generic"]), Overall)
    with pytest.raises(ValueError, match="cannot be asked"):
        overall("own-group-advantage", runs, FOUR, ["generic"])


def test_a_score_counts_each_author_once():
    runs = [run for run in study(noise=0) if run.train_on == "a"]
    words = [
        next(r.whole.sum() for r in study() if (r.test_on, r.train_on) == s)
        for s in (("a", "b"), ("b", "a"))
    ]
    expected = np.average([plain_mean(runs, "a", test) for test in TWO], weights=words)
    assert halves_score(runs) == pytest.approx(expected)


def test_systems_that_differ_by_repeat_alone_get_the_t_test_over_repeats():
    runs, gains = study(), [1.0, 3.0, 0.5, 2.0]
    found = halves_difference(gaining(runs, lambda run: gains[run.repeat - 1])[::-1], runs)
    assert found.difference == pytest.approx(np.mean(gains))
    assert found.p == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)


def test_systems_that_differ_by_author_alone_get_the_t_test_over_authors():
    gains = np.random.default_rng(3).normal(1, 1, 8)
    runs = [
        dataclasses.replace(r, part=r.part / r.whole, whole=np.ones(len(r.whole)))
        for r in study(["all"], ["generic"])
    ]
    found = halves_difference(gaining(runs, lambda run: gains[run.units]), runs)
    assert found.p == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)


def test_systems_are_compared_on_the_repeats_that_both_have_finished():
    a, b = study(seed=1), study(seed=2)
    assert halves_difference(a[8:], b[:-1]) == halves_difference(a[8:24], b[8:24])
    assert halves_difference(a[:8], b[8:]) == halves_difference([], b) == Declined("missing")
