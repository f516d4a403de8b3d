"""Train, dev and test parts that keep each author, document or sentence whole."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...infra.errors import InputError
from ..corpus.spec import PARTS, Parts
from ..sentence import Sentence
from ..units import Links, SplitBy

HELD_OUT_SHARE = 0.1


def partition(
    sentences: Sequence[Sentence],
    split_by: SplitBy,
    rng: np.random.Generator,
    folds: int | None = None,
    min_test_sentences: int = 0,
) -> list[Parts]:
    """One split near 80/10/10 within every group, or one per fold, where each unit is tested once.

    A unit belongs to one part even if it holds several groups. Linked authors are one unit.
    """
    links = Links(sentences)
    units = _numbered([links.unit(s, split_by) or place for place, s in enumerate(sentences)])
    groups = _numbered([sentence.group for sentence in sentences])
    sizes = np.zeros((units.max() + 1, groups.max() + 1), dtype=np.int64)
    np.add.at(sizes, (units, groups), 1)
    names = list(dict.fromkeys(sentence.group for sentence in sentences))

    def refuse(group: int, cause: str) -> InputError:
        owner = "the treebank" if names[group] is None else f"group '{names[group]}'"
        count = np.count_nonzero(sizes[:, group])
        remedy = "Add data or use fewer folds."
        if split_by != "sentence":
            merging = "Merge it with another group, leave it out" if names[group] else "Add data"
            remedy = f'{merging}, or set `design = "halves"`, which needs two.'
        return InputError(f"{owner} has {count} {split_by}(s), too few {cause}", remedy)

    target = HELD_OUT_SHARE * sizes.sum(axis=0)
    everything = np.arange(len(sizes))
    if folds is None:
        tests = [_take(sizes, rng.permutation(everything), target, min_test_sentences)]
    else:
        if folds > len(sizes):
            raise refuse(0, f"for {folds} folds")
        tests = _deal(sizes, folds, rng)
    splits = []
    for test in tests:
        dev = _take(sizes, rng.permutation(np.setdiff1d(everything, test)), target)
        part_of = np.zeros(len(sizes), dtype=np.int64)
        part_of[dev], part_of[test] = 1, 2
        for number in range(len(PARTS)):
            for group in np.flatnonzero(sizes[part_of == number].sum(axis=0) == 0):
                purpose = "to fill train, dev and test" if folds is None else f"for {folds} folds"
                raise refuse(int(group), purpose)
        parts: Parts = {part: [] for part in PARTS}
        for sentence, number in zip(sentences, part_of[units], strict=True):
            parts[PARTS[number]].append(sentence)
        splits.append(parts)
    return splits


def _numbered(values: Sequence[object]) -> NDArray[np.int64]:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def _take(
    sizes: NDArray[np.int64], order: NDArray[np.int64], target: NDArray[np.float64], least: int = 0
) -> list[int]:
    """Units in the given order, each if it brings the groups' sentence counts nearer `target`.

    `sizes` is (units, groups). The smallest other units then fill each group up to `least` or 1.
    """
    target = np.maximum(target, least)
    taken: list[int] = []
    passed: list[int] = []
    held = np.zeros(sizes.shape[1], dtype=np.int64)
    for unit in order:
        size = sizes[unit]
        if ((2 * (held - target) + size) * size / target**2).sum() < 0:
            taken.append(unit)
            held += size
        else:
            passed.append(unit)
    for unit in sorted(passed, key=lambda unit: sizes[unit].sum()):
        if sizes[unit, held < max(least, 1)].any():
            taken.append(unit)
            held += sizes[unit]
    return taken


def _deal(sizes: NDArray[np.int64], folds: int, rng: np.random.Generator) -> list[list[int]]:
    """Roughly the largest units first, each to the fold that has least of its main group."""
    dealt: list[list[int]] = [[] for _ in range(folds)]
    held = np.zeros((folds, sizes.shape[1]), dtype=np.int64)
    for unit in np.argsort(-sizes.sum(axis=1) * rng.uniform(0.5, 1.5, len(sizes))):
        fold = held[:, sizes[unit].argmax()].argmin()
        dealt[fold].append(unit)
        held[fold] += sizes[unit]
    return dealt
