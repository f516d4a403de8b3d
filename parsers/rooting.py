"""Checks a gold dependency tree and gives it one root, counting every change."""

import numpy as np
from numba import njit

from ..datasets.sentence import Sentence, Tally
from ..infra.errors import InputError

UNSPECIFIED = "dep"
"""The relation of a word that was a root, or was labelled as one, and now hangs from a word."""


def rooted(sentence: Sentence, single_root: bool, tally: Tally) -> tuple[np.ndarray, list[str]]:
    """Heads by position, with -1 for the root itself, and relations by word."""
    group = "" if sentence.group is None else f" ({sentence.group})"
    heads, relations = _checked(sentence)
    roots = np.flatnonzero(heads == 0)
    if single_root and len(roots) > 1:
        _join_roots(heads, relations, roots)
        tally[f"training trees with several roots: joined under one{group}"] += 1
    if relations.count("root") > (len(roots) == 1 and relations[roots[0] - 1] == "root"):
        for word in np.flatnonzero(heads > 0):
            if relations[word - 1] == "root":
                relations[word - 1] = UNSPECIFIED
                tally[f"training arcs between words relabelled from root to dep{group}"] += 1
    return heads, relations


def _checked(sentence: Sentence) -> tuple[np.ndarray, list[str]]:
    place = sentence.file, sentence.line
    if sentence.heads is None or sentence.relations is None:
        remedy = "Train on a treebank with heads and relations."
        raise InputError("a training sentence has no dependency tree", remedy, *place)
    heads = np.array((-1, *sentence.heads), np.int64)
    whole = len(sentence.heads) == len(sentence.relations) == len(sentence)
    if not (whole and _is_tree(heads)):
        raise InputError("the heads of a training sentence form no tree", "Correct it.", *place)
    return heads, list(sentence.relations)


def _join_roots(heads: np.ndarray, relations: list[str], roots: np.ndarray) -> None:
    """Hangs the other roots from the first of those with the most descendants."""
    tops = np.arange(len(heads))
    while (below := heads[tops] > 0).any():
        tops[below] = heads[tops[below]]
    main = np.bincount(tops[1:]).argmax()
    for root in roots[roots != main]:
        heads[root] = main
        if relations[root - 1] in (relations[main - 1], "root"):
            relations[root - 1] = UNSPECIFIED


@njit(cache=True)
def _is_tree(heads: np.ndarray) -> bool:
    for word in range(1, len(heads)):
        node, steps = word, 0
        while node != 0:
            node = heads[node]
            steps += 1
            if node < 0 or node >= len(heads) or steps > len(heads):
                return False
    return True
