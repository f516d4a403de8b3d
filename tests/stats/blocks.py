"""Small counts to test with, and the contrasts that the product's questions put to them."""

import dataclasses

import numpy as np
import pytest

from parsesweep.stats.inference.blocks import Block
from parsesweep.stats.inference.contrast import system_difference
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.runs import Run, Scored, length_strata
from parsesweep.stats.inference.splits import Splits
from parsesweep.stats.inference.units import Units
from parsesweep.sweeps.plan.results import Point
from parsesweep.sweeps.plan.scores import Scores
from parsesweep.sweeps.questions.table import GROUP_QUESTIONS

QUESTIONS = ("test-gap", "own-group-advantage", "training-group")
TWO, THREE, FOUR = list("ab"), list("abc"), list("abcd")


def counts(part, whole=100, units=None, lengths=None):
    """By default each sentence is a unit, and `part` is its score."""
    part = np.atleast_2d(part)
    whole = np.broadcast_to(whole, part.shape)
    units = np.arange(part.shape[1]) if units is None else np.asarray(units)
    lengths = whole[0] if lengths is None else np.asarray(lengths)
    return Scored(part, whole, Units("author", units), lengths)


def block(part, whole=100, units=None, *, system="a", test_on="x", seeds=None):
    """`part` is (sentences,) or (seeds, sentences)."""
    part = np.atleast_2d(part)
    rows = zip(part, np.broadcast_to(whole, part.shape), strict=True)
    seeds = list(range(len(part)) if seeds is None else seeds)
    return Block(system, test_on, seeds, [counts(*row, units) for row in rows])


def parsed(rng, accuracies, *, authors=8, sentences=60, seeds=3):
    """One block per system in `accuracies`, all on the same random sentences."""
    whole = np.tile(rng.integers(1, 30, sentences), (seeds, 1))
    units = rng.permutation(np.arange(sentences) % authors)
    return [
        block(rng.binomial(whole, accuracy), whole, units, system=system)
        for system, accuracy in accuracies.items()
    ]


def split(rng, groups=TWO, trained=None, *, authors=8, seeds=2, first=0, apart=1000, **place):
    """The runs of one split. The groups' authors are numbered from `first`, so far `apart`."""
    sets = {
        name: (rng.integers(1, 30, 40), first + apart * n + np.arange(40) % authors)
        for n, name in enumerate(groups)
    }
    return [
        Run(
            row,
            {name: counts(rng.binomial(w, 0.8), w, units) for name, (w, units) in sets.items()},
            seed,
            **place,
        )
        for row in trained or groups
        for seed in range(seeds)
    ]


def halves(groups=TWO, trained=None, *, authors=8, repeats=4, linked=False, noise=2.0, seed=0):
    """Authors of five sentences. With `linked`, the groups' nth authors are one unit."""
    rng, noises = np.random.default_rng(1), np.random.default_rng(seed)
    lengths = rng.choice([3, 5, 9, 20], (len(groups), authors, 5))
    scores = rng.normal(80, 3, (len(groups), authors, 1)) - 4 * np.log2(lengths)
    units = np.arange(authors) + (0 if linked else 100) * np.c_[: len(groups)]
    runs = []
    for repeat in range(1, repeats + 1):
        deal = rng.permutation(np.arange(authors) % 2) + 1
        for row, half in ((row, half) for row in trained or groups for half in (1, 2)):
            tested = {}
            for g, test in enumerate(groups):
                seen = (deal == half) & (linked or row in (test, "generic"))
                words = lengths[g, ~seen].ravel()
                points = scores[g, ~seen].ravel() + noises.normal(0, noise, len(words))
                tested[test] = counts(points * words / 100, words, units[g, ~seen].repeat(5))
            runs.append(Run(row, tested, sample=repeat, half=half))
    return runs


def changed(runs, change):
    """`change` makes new counts from a run, the name of a test set and the counts on it."""
    return [
        dataclasses.replace(run, tested={t: change(run, t, own) for t, own in run.tested.items()})
        for run in runs
    ]


def gaining(runs, points):
    """`points` takes what `change` does, and may give one value per sentence."""

    def gain(run, test, own):
        return dataclasses.replace(own, part=own.part + points(run, test, own) * own.whole / 100)

    return changed(runs, gain)


def only(own, kept):
    return counts(own.part[:, kept], own.whole[:, kept], own.units.numbers[kept], own.lengths[kept])


def without(runs, unit):
    return changed(runs, lambda run, test, own: only(own, own.units.numbers != unit))


def plain_score(scored):
    """The mean over these counts of each one's score."""
    return np.mean([100 * own.part.sum() / own.whole.sum() for own in scored])


def every_unit(runs):
    return {unit for run in runs for own in run.tested.values() for unit in own.units.numbers}


def regressed_lead(runs):
    """Of the first group over the rest, by weighted least squares on groups and strata."""
    rows = [
        (place, *row)
        for run in runs
        for place, own in enumerate(run.tested.values())
        for row in zip(length_strata(own.lengths), own.part[0], own.whole[0], strict=True)
    ]
    group, strata, part, whole = np.array(rows).T
    others = np.unique(group)[1:]
    design = np.hstack([group[:, None] == others, strata[:, None] == np.unique(strata)])
    found = np.linalg.lstsq(design * whole[:, None] ** 0.5, 100 * part / whole**0.5, rcond=None)[0]
    return -found[: len(others)].mean()


def contrast_of(question, groups=TWO, trained=None):
    """`raw-gap` is `test-gap` as it stands, and `systems` the first row less the second."""
    if question == "systems":
        return system_difference(*(trained or groups)[:2], groups)
    if question == "raw-gap":
        return dataclasses.replace(contrast_of("test-gap", groups, trained), at_equal_length=False)
    grid = ({"train_on": row, "test_on": test} for row in trained or groups for test in groups)
    scores = Scores.of(Point(axes, "dependency") for axes in grid)
    return GROUP_QUESTIONS[question].contrast(GROUP_QUESTIONS[question].sides(scores), scores)


def answer(question, runs, groups=TWO, trained=None, sampling=Splits):
    return estimate(contrast_of(question, groups, trained), runs, sampling)[0]


def gap_between(*sets, question="raw-gap"):
    """Of one model, whose test sets are named a, b and so on."""
    tested = dict(zip(FOUR, sets, strict=False))
    return answer(question, [Run("all", tested)], list(tested), ["all"])


def difference(a, b):
    """The test of one block against another."""
    return answer("systems", a.runs("a") + b.runs("b"), [a.test_on], TWO).test


def assert_equals_t_test(found, expected):
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval() == pytest.approx(tuple(expected.confidence_interval()))


def numbers(test):
    """For `pytest.approx`."""
    return dataclasses.astuple(test)
