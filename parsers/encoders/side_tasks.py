"""What a dependency parser can learn to say of each word besides its arc, as a help to parsing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...datasets.sentence import Sentence

SideLabels = tuple[tuple[str, ...], ...]
"""For each task, the labels that have a class of their own. All others share class 0."""

_MOST_LABELS = 199


def common_labels(trees: Sequence[Sentence]) -> SideLabels:
    tasks = zip(*map(_labels_of, trees), strict=True)
    counts = (Counter(label for tree in task for label in tree if label) for task in tasks)
    return tuple(
        tuple(label for label, count in own.most_common(_MOST_LABELS) if count > 1)
        for own in counts
    )


def classes_of(trees: Sequence[Sentence], known: SideLabels) -> np.ndarray:
    """[tasks, words]; -1 where a word has no label."""
    rows = []
    for task, labels in zip(zip(*map(_labels_of, trees), strict=True), known, strict=True):
        numbers = {"": -1} | {label: number for number, label in enumerate(labels, 1)}
        rows.append([numbers.get(label, 0) for tree in task for label in tree])
    return np.array(rows, np.int64)


def _labels_of(tree: Sentence) -> tuple[Sequence[str], Sequence[str]]:
    """Each word's XPOS, and its supertag: its relation without subtype, the side on which its head
    stands, and the sides on which it has dependents."""
    assert tree.heads is not None and tree.relations is not None
    sides = {(head, word < head) for word, head in enumerate(tree.heads, 1)}
    supertags = [
        relation.partition(":")[0]
        + (">" if head > word else "<")
        + "L" * ((word, True) in sides)
        + "R" * ((word, False) in sides)
        for word, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True), 1)
    ]
    return tree.xpos or [""] * len(tree), supertags
