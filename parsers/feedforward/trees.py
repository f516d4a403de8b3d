"""Turns gold trees into trees that the parsers can build, counting every change."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from numba import njit

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ..rooting import rooted
from .settings import NeuralSettings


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
        heads, relations = rooted(sentence, settings.single_root, tally)
        root = int(np.argmax(heads == 0))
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
                relations[word - 1] = relations[root - 1]
        trees.append(
            dataclasses.replace(
                sentence, heads=tuple(heads[1:].tolist()), relations=tuple(relations)
            )
        )
    if not trees:
        remedy = "Set nonprojective = 'lift'." if any(sentences) else "Check the training data."
        raise InputError("there is no tree to train on", remedy)
    return trees, tally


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
