"""The table of scores by training set and test group, and each question as a sum over it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....datasets.corpus.spec import ALL, GENERIC
from ..contrasts import Floats, ratio

OWN_GROUP = "own-group-advantage"
TRAINING_GROUP = "training-group"
TEST_GAP = "test-gap"


def question_weights(question: str, trained: int, tested: int) -> Floats:
    """(groups, training sets, test groups): each group's value as a weighted sum of scores.

    A group's own advantage is what its model scores on its text, beyond what that model's quality
    and that text's ease explain. Two groups cannot tell theirs apart, and both get the mean.
    """
    if question == TRAINING_GROUP:
        return np.eye(trained)[:, :, None] * np.ones(tested) / tested
    if question != OWN_GROUP:
        return np.eye(tested)[:, None, :] * np.ones((trained, 1)) / trained
    if tested == 2:
        return np.array([np.eye(2) - 0.5] * 2)
    row, column = np.eye(tested)[:, :, None], np.eye(tested)[:, None, :]
    crossed = row * (1 - column) + (1 - row) * column
    elsewhere = (1 - row) * (1 - column) * (1 - np.eye(tested))
    return np.asarray(row * column + (elsewhere / (tested - 2) - crossed) / (tested - 1))


@dataclass(frozen=True)
class Texts:
    """A text is what one unit has in one test group. Texts are in the order of their groups."""

    unit: NDArray[np.int64]
    ends: NDArray[np.int64]
    """Where each group's texts end."""
    units: int

    @property
    def slices(self) -> list[slice]:
        return list(map(slice, [0, *self.ends[:-1]], self.ends))

    def scores(self, part: Floats, whole: Floats) -> Floats:
        """From (..., texts) to (..., test groups)."""
        sums = [ratio(part[..., s].sum(axis=-1), whole[..., s].sum(axis=-1)) for s in self.slices]
        return np.stack(sums, axis=-1)

    def shifts(self, part: Floats, whole: Floats, weights: Floats) -> Floats:
        """(units, groups): how far each value falls without each unit.

        `part` and `whole` are (training sets, texts), and `weights` as `question_weights` gives.
        """
        shifts = np.zeros((self.units, len(weights)))
        for test, texts in enumerate(self.slices):
            own_part, own_whole = part[:, texts], whole[:, texts]
            all_part, all_whole = own_part.sum(1, keepdims=True), own_whole.sum(1, keepdims=True)
            fall = ratio(all_part, all_whole) - ratio(all_part - own_part, all_whole - own_whole)
            shifts[self.unit[texts]] += fall.T @ weights[:, :, test].T
        return shifts

    def shares(self, whole: Floats) -> Floats:
        """(units, test groups): each unit's share of each group, from `whole` per text."""
        shares = np.zeros((self.units, len(self.ends)))
        for test, texts in enumerate(self.slices):
            shares[self.unit[texts], test] = whole[texts] / (whole[texts].sum() or 1)
        return shares


def texts_of(units: list[NDArray[np.int64]]) -> Texts:
    """From each test group's distinct units."""
    every, places = np.unique(np.concatenate(units), return_inverse=True)
    return Texts(places, np.cumsum(list(map(len, units))), len(every))


def values_of(weights: Floats, scores: Floats) -> Floats:
    """From (..., training sets, test groups) to (..., groups)."""
    return np.asarray(np.einsum("kht,...ht->...k", weights, scores))


def sides_of(
    question: str, groups: Sequence[str], trained: Sequence[str]
) -> tuple[list[str], list[str], list[str]]:
    """The test groups and training sets that a question rests on, and the groups that it compares.

    Mixtures of the groups are no test groups, and count as training sets only for the gap.
    """
    tested = [name for name in groups if name not in (ALL, GENERIC)]
    own = [name for name in trained if name not in (ALL, GENERIC)]
    if question == OWN_GROUP:
        both = [name for name in own if name in tested]
        found = both, both, both
    elif question == TRAINING_GROUP:
        found = tested or list(groups[:1]), own, own
    else:
        found = tested, list(trained), tested
    if len(found[2]) < 2 or not all(found):
        raise ValueError(f"{question} cannot be asked of models of {trained} tested on {groups}")
    return found
