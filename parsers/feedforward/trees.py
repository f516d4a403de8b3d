"""Turns gold trees into trees that the parsers can build, counting every change."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from numba import njit

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from .settings import NeuralSettings

UNSPECIFIED = "dep"
"""The relation of a word that was a root, or was labelled as one, and now hangs from a word."""


def training_trees(
    sentences: Sequence[Sentence], settings: NeuralSettings
) -> tuple[list[Sentence], Tally]:
    """Projective trees, with one root if the settings ask for that."""
    trees, tally = [], Tally()
    for sentence in sentences:
        group = "" if sentence.group is None else f" ({sentence.group})"
        if not sentence.words:
            tally[f"training sentences left out: no words{group}"] += 1
            continue
        heads, relations = _checked(sentence)
        roots = np.flatnonzero(heads == 0)
        if settings.single_root and len(roots) > 1:
            _join_roots(heads, relations, roots)
            tally[f"training trees with several roots: joined under one{group}"] += 1
        if relations.count("root") > (len(roots) == 1 and relations[roots[0] - 1] == "root"):
            for word in np.flatnonzero(heads > 0):
                if relations[word - 1] == "root":
                    relations[word - 1] = UNSPECIFIED
                    tally[f"training arcs between words relabelled from root to dep{group}"] += 1
        before = heads.copy()
        lift(heads)
        lifted = np.flatnonzero(heads != before)
        if len(lifted) and settings.nonprojective == "skip":
            tally[f"non-projective training trees left out{group}"] += 1
            continue
        if len(lifted):
            tally[f"non-projective training trees lifted{group}"] += 1
            tally[f"non-projective training arcs lifted{group}"] += len(lifted)
            for word in lifted[heads[lifted] == 0]:
                relations[word - 1] = relations[roots[0] - 1]
        trees.append(
            dataclasses.replace(
                sentence, heads=tuple(heads[1:].tolist()), relations=tuple(relations)
            )
        )
    if not trees:
        remedy = "Set nonprojective = 'lift'." if any(sentences) else "Check the training data."
        raise InputError("there is no tree to train on", remedy)
    return trees, tally


def _checked(sentence: Sentence) -> tuple[np.ndarray, list[str]]:
    """Heads by position, with -1 for the root itself, and relations by word."""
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


@njit(cache=True)
def lift(heads: np.ndarray) -> None:
    """Makes `heads` [words + 1] projective in place, after Nivre and Nilsson (2005): while there
    is a non-projective arc, the shortest (then leftmost) moves up to its head's head."""
    while True:
        chosen, shortest = 0, len(heads)
        for word in range(1, len(heads)):
            head = heads[word]
            if abs(head - word) >= shortest:
                continue
            for between in range(min(head, word) + 1, max(head, word)):
                node = between
                while node != 0 and node != head:
                    node = heads[node]
                if node != head:
                    chosen, shortest = word, abs(head - word)
                    break
        if chosen == 0:
            return
        heads[chosen] = heads[heads[chosen]]
