"""The questions about any number of groups, from one split or several, or from given parses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..contrasts import Block, Contrast, Floats, difference, is_scored, length_strata, mean_of
from ..estimates import Declined, GroupEffects
from ..jackknife import TRAINING_SHARE, too_few_units
from ..questions import ABOUT_TRAINING, Blocks, contrast_of
from ..verdicts import Evidence, basis_of, estimate_of
from .joint import Covariance, advantages, between, differences, independent, over_units, refused
from .lengths import Rows, scores_at_equal_length
from .table import (
    OWN_GROUP,
    TEST_GAP,
    TRAINING_GROUP,
    Texts,
    question_weights,
    sides_of,
    texts_of,
    values_of,
)

_Table = list[list[Block]]
"""By training set, then test group."""


def split_contrast(
    question: str, cells: Sequence[Blocks], groups: Sequence[str], trained: Sequence[str]
) -> Contrast | None:
    """The first group minus the second, over the complete cells; None while there is none.

    `training-group` is the mean over the groups' test sets, which hold all that was parsed.
    """
    groups, trained, (a, b, *_) = sides_of(question, groups, trained)
    by_split: defaultdict[int, list[Contrast]] = defaultdict(list)
    for cell in _complete(cells, groups, trained):
        if question == TRAINING_GROUP:
            contrast = mean_of([difference(cell[a, test], cell[b, test]) for test in groups])
        else:
            contrast = contrast_of((question, a, b), cell, trained, groups) or []
        by_split[contrast[0][1].split].append(contrast)
    return mean_of(list(map(mean_of, by_split.values()))) or None


def split_effects(
    question: str, cells: Sequence[Blocks], groups: Sequence[str], trained: Sequence[str]
) -> GroupEffects:
    """Answer a question from the cells that are complete.

    A cell holds the blocks of one split, architecture and threshold. `groups` are the planned test
    sets and `trained` the planned training sets.
    """
    groups, trained, sides = sides_of(question, groups, trained)
    splits: defaultdict[int, list[_Table]] = defaultdict(list)
    for cell in _complete(cells, groups, trained):
        table = [[cell[system, test] for test in groups] for system in trained]
        splits[table[0][0].split].append(table)
    if not splits:
        return refused(Declined("missing"), sides)
    blocks = [block for tables in splits.values() for t in tables for row in t for block in row]
    if len(sides) == 2:
        contrast = split_contrast(question, cells, groups, trained)
        found = _of_two(question, Evidence(contrast, (), question in ABOUT_TRAINING), sides)
    else:
        every = Evidence([(1.0, block) for block in blocks], (), question in ABOUT_TRAINING)
        found = _of_many(question, list(splits.values()), every, sides)
    return replace(found, runs=sum(len(block.seeds) for block in blocks), samples=len(splits))


def _complete(
    cells: Sequence[Blocks], groups: Sequence[str], trained: Sequence[str]
) -> list[Blocks]:
    return [c for c in cells if all((system, test) in c for system in trained for test in groups)]


def _of_two(question: str, evidence: Evidence, sides: Sequence[str]) -> GroupEffects:
    first = second = estimate_of(evidence)
    if question != OWN_GROUP and first.difference is not None:
        second = replace(first, difference=-first.difference)
    return GroupEffects(first, {sides[0]: first, sides[1]: second})


def _of_many(
    question: str, splits: Sequence[Sequence[_Table]], every: Evidence, sides: Sequence[str]
) -> GroupEffects:
    """As the jackknife of two groups: a unit is left out of all blocks at once."""
    assert every.contrast
    if not is_scored(every.contrast):
        return refused(Declined("nothing scored"), sides)
    if declined := too_few_units(every.contrast):
        return refused(declined, sides)
    first = splits[0][0]
    units = [
        np.unique(
            np.concatenate([row[test].by_every_unit[0] for s in splits for t in s for row in t])
        )
        for test in range(len(first[0]))
    ]
    texts, weights = texts_of(units), question_weights(question, len(first), len(units))
    values, shifts, shares = [], np.zeros(1), np.zeros(1)
    for tables in splits:
        rows, part, whole = _counts(tables, units, texts)
        if question == TEST_GAP:
            fitted = scores_at_equal_length(rows, texts.units, len(units))
        else:
            fitted = (
                values_of(weights, texts.scores(part, whole)),
                texts.shifts(part, whole, weights),
            )
        if fitted is None:
            return refused(Declined("nothing scored"), sides)
        values.append(fitted[0])
        shifts, shares = shifts + fitted[1] / len(splits), shares + texts.shares(whole.sum(axis=0))
    error = over_units(shifts, shares)
    if len(splits) == 1:
        error = sum(_over_seeds(splits[0], weights), error)
    elif question == TRAINING_GROUP and basis_of(every) == "splits":
        shared = 1 + len(splits) * TRAINING_SHARE / (1 - TRAINING_SHARE)
        error += _over_splits(np.array(values)).times(shared)
    elif question == OWN_GROUP:
        error += between(np.array(values))
    else:
        error += _over_splits(np.array(values))
    combine = advantages if question == OWN_GROUP else differences
    return combine(np.mean(values, axis=0), error, sides)


def _counts(
    tables: Sequence[_Table], units: Sequence[np.ndarray], texts: Texts
) -> tuple[Rows, Floats, Floats]:
    """One split's means over cells and seeds: per sentence, and as (training sets, texts)."""
    columns = []
    part, whole = np.zeros((2, len(tables[0]), len(texts.unit)))
    starts = [group.start for group in texts.slices]
    for table in tables:
        for system, row in enumerate(table):
            for test, block in enumerate(row):
                places = starts[test] + np.searchsorted(units[test], block.units)
                counts = block.part.mean(axis=0), block.whole.mean(axis=0)
                np.add.at(part[system], places, counts[0])
                np.add.at(whole[system], places, counts[1])
                group = np.full(len(places), test)
                columns.append((texts.unit[places], group, length_strata(block.lengths), *counts))
    return Rows(*map(np.concatenate, zip(*columns, strict=True))), part, whole


def _over_splits(values: Floats) -> Covariance:
    """Of the means of (splits, groups), of which only differences are asked.

    A few splits cannot give a whole covariance matrix, so the groups share one variance.
    """
    splits, groups = values.shape
    spread = between(values - values.mean(axis=1, keepdims=True))
    variance = np.trace(spread.parts[0]) / (groups - 1)
    degrees = (splits - 1) * (groups - 1) / groups
    return independent(np.full(groups, variance), np.full(groups, degrees))


def _over_seeds(tables: Sequence[_Table], weights: Floats) -> list[Covariance]:
    """One part for each system's seeds. Equal seeds of several cells count as one run."""
    by_seed: defaultdict[tuple[int, tuple[int, ...]], Floats] = defaultdict(lambda: np.zeros(1))
    for table in tables:
        for system, row in enumerate(table):
            for test, block in enumerate(row):
                added = np.outer(block.scores, weights[:, system, test]) / len(tables)
                by_seed[system, block.seeds] = by_seed[system, block.seeds] + added
    return [between(values) for values in by_seed.values() if len(values) > 1]
