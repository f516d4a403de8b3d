"""The questions about groups, and about two systems, under repeated halves.

docs/halves.md gives the method and its measured errors.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....datasets.corpus.spec import ALL
from ..contrasts import Floats
from ..estimates import FEWEST_UNITS, NO_VARIANCE, Declined, Estimate, GroupEffects
from .joint import (
    Covariance,
    advantages,
    between,
    differences,
    effective_units,
    independent,
    over_units,
    refused,
    weighted_sum,
)
from .lengths import scores_at_equal_length
from .models import Models, complete_runs
from .runs import Run
from .table import OWN_GROUP, TEST_GAP, TRAINING_GROUP, question_weights, sides_of, values_of

_NOISE_REMOVED = 0.6
"""The share of the seeds' excess that `training-group` takes off. The excess is itself estimated
from few models, and taking off all of it would reject too often."""


def halves_effects(
    question: str, runs: Sequence[Run], groups: Sequence[str], trained: Sequence[str]
) -> GroupEffects:
    """Answer a question from the repeats that are complete.

    `groups` are the planned test sets and `trained` the planned training sets.
    """
    return halves_answers([question], runs, groups, trained)[question]


def halves_answers(
    questions: Sequence[str], runs: Sequence[Run], groups: Sequence[str], trained: Sequence[str]
) -> dict[str, GroupEffects]:
    """`halves_effects` of several questions, with the runs added up only once."""

    @functools.cache
    def models_of(tests: tuple[str, ...], sets: tuple[str, ...]) -> Models | None:
        complete = complete_runs(runs, tests, sets)
        return Models(complete, tests, sets) if complete else None

    answers = {}
    for question in questions:
        tests, sets, sides = sides_of(question, groups, trained)
        if models := models_of(tuple(tests), tuple(sets)):
            found = _effects(question, models, tests, sides)
            answers[question] = replace(found, runs=len(models.runs), samples=models.luck.shape[1])
        else:
            answers[question] = refused(Declined("missing"), sides)
    return answers


def _effects(
    question: str, models: Models, groups: Sequence[str], sides: Sequence[str]
) -> GroupEffects:
    weights = question_weights(question, *models.scores.shape)
    if question == TEST_GAP:
        fitted = scores_at_equal_length(models.by_length(), models.texts.units, len(groups))
    else:
        fitted = values_of(weights, models.scores), models.texts.shifts(*models.means, weights)
    if fitted is None or not models.shares.any(axis=0).all():
        return refused(Declined("nothing scored"), sides)
    values, error = fitted[0], over_units(fitted[1], models.shares)
    if question == OWN_GROUP:
        error = error.times(_both_roles(models, weights))
    elif question == TRAINING_GROUP:
        error += _training_samples(
            models, [groups.index(s) if s in groups else None for s in sides]
        )
    found = (advantages if question == OWN_GROUP else differences)(values, error, sides)
    if declined := _too_few_units(models.shares, groups):
        return refused(replace(declined, difference=found.overall.inference().difference), sides)
    return found


def _too_few_units(shares: Floats, groups: Sequence[str]) -> Declined | None:
    counts = np.count_nonzero(shares, axis=0)
    if counts.min() >= FEWEST_UNITS:
        return None
    return Declined("few units", group=groups[counts.argmin()], units=int(counts.min()))


def _both_roles(models: Models, weights: Floats) -> float:
    """How many times the jackknife's variance the own-group advantage has: about 1 to 2.

    Two authors who are alike help each other both ways, so their likeness counts twice. Likeness
    shows in every repeat, and the seeds' noise, which counts once, does not. Each deal adds
    chance likeness of its own.
    """
    if (repeats := models.luck.shape[1]) == 1:
        return 2.0
    mean = weights.mean(axis=0, keepdims=True)
    shifts = np.array(
        [models.texts.shifts(models.part[:, r], models.whole[:, r], mean) for r in range(repeats)]
    )
    total = float((shifts.mean(axis=0) ** 2).sum())
    noise = min(total, float(shifts.var(axis=0, ddof=1).sum()) / repeats)
    # Where authors are alike in few ways, as by genre, the groups can hide it by chance.
    expected = float(models.likeness() @ mean[0] ** 2 @ (models.shares**2).sum(axis=0))
    lasting = max(total - noise, expected / 2)
    if len(weights) > 2:
        # Now pairs within a group weigh most, and the group's mean hides part of their spread.
        units = np.maximum(FEWEST_UNITS, np.count_nonzero(models.shares, axis=0))
        lasting *= float(np.mean((units - 1) / (units - 2)))
    return (noise + (2 + 1 / repeats) * lasting) / max(total, NO_VARIANCE)


def _training_samples(models: Models, tests: Sequence[int | None]) -> Covariance:
    """The luck of each group's training authors, seen in the gap between its two halves.

    That gap also holds the noise of one seed, of which the mean over the repeats keeps only a part.
    `tests` gives the place of each training set among the test groups, where it is one.
    """
    luck = models.luck
    sets, repeats, _ = luck.shape
    variances = ((luck[..., 0] - luck[..., 1]) ** 2).mean(axis=1) / 4
    if repeats > 1:
        # Both halves together hold the same authors in every repeat.
        leads = luck.mean(axis=2) - luck.mean(axis=(0, 2))
        noise = (leads**2).sum() / ((sets - 1) * (repeats - 1))
        variances -= _NOISE_REMOVED * (1 - 1 / repeats) * np.minimum(variances, noise)
    sizes = [models.shares.sum(axis=1) if t is None else models.shares[:, t] for t in tests]
    degrees = [degrees_of_deals(repeats, effective_units(size)) for size in sizes]
    return independent(variances, np.array(degrees))


def degrees_of_deals(repeats: int, units: float) -> float:
    """Deals of few units are much alike, and so count as fewer."""
    return repeats / (1 + (repeats - 1) / max(1.0, units - 1))


def halves_score(runs: Sequence[Run]) -> float:
    """The mean over training sets of the score on all these runs' text, each unit counted once."""
    return float(_on_all_text(runs).scores.mean())


def halves_difference(a: Sequence[Run], b: Sequence[Run]) -> Estimate | Declined:
    """System a minus system b on all text, over the complete repeats that they share.

    Its error covers test units, deals and seeds. It speaks for training on this treebank.
    """
    groups = list(dict.fromkeys(run.test_on for run in (*a, *b)))
    others = {run.train_on for run in b}
    trained = list(dict.fromkeys(run.train_on for run in a if run.train_on in others))
    sides = [complete_runs(runs, groups, trained) for runs in (a, b)]
    shared = set.intersection(*({(run.variant, run.repeat) for run in runs} for runs in sides))
    if not shared:
        return Declined("missing")
    # The same order on both sides keeps their repeats paired.
    order = {repeat: place for place, (_, repeat) in enumerate(sorted(shared, key=repr))}
    every = np.unique(np.concatenate([run.units for run in (*sides[0], *sides[1])]))
    difference, luck, shifts, shares = 0.0, np.zeros(1), *np.zeros((2, len(every), 1))
    for sign, runs in zip((1, -1), sides, strict=True):
        runs = [run for run in runs if (run.variant, run.repeat) in shared]
        runs.sort(key=lambda run: order[run.repeat])
        models = _on_all_text(runs)
        if not models.shares.any():
            return Declined("nothing scored")
        places = np.searchsorted(every, np.unique(np.concatenate([run.units for run in runs])))
        weights = question_weights(TEST_GAP, len(trained), 1)
        shifts[places] += sign * models.texts.shifts(*models.means, weights)
        shares[places] += models.shares
        difference += sign * float(models.scores.mean())
        luck = luck + sign * models.luck.mean(axis=0)
    if declined := _too_few_units(shares, [ALL]):
        return replace(declined, difference=difference)
    samples = luck.mean(axis=1) if len(luck) > 1 else luck[0]
    error = over_units(shifts, shares) + between(samples[:, None])
    return weighted_sum(np.array([difference]), error, np.ones(1))


def _on_all_text(runs: Sequence[Run]) -> Models:
    """With the test groups as one."""
    by_model: defaultdict[object, list[Run]] = defaultdict(list)
    for run in runs:
        by_model[run.train_on, run.repeat, run.half, run.variant].append(run)
    joined = []
    for own in by_model.values():
        columns = zip(*((run.part, run.whole, run.units, run.lengths) for run in own), strict=True)
        part, whole, units, lengths = map(np.concatenate, columns)
        joined.append(
            replace(own[0], test_on=ALL, part=part, whole=whole, units=units, lengths=lengths)
        )
    return Models(joined, [ALL], list(dict.fromkeys(run.train_on for run in runs)))
