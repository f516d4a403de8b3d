"""Coarse-to-fine search for one sentence's tree (Petrov and Klein 2007)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...datasets.sentence import Tally
from .binarise import Node
from .chains import close_unaries
from .kernels.chart import Chart, CoarseGrammar
from .kernels.decoders import Derivation, max_rule_product, viterbi
from .kernels.forest import NO_CHAIN, WORD, Forest, edge_posteriors
from .kernels.grammar import EMPTY, FIRST_TAG, Grammar
from .lexicon import Lexicon
from .model import LearntGrammar
from .settings import Decoding

RELAXATIONS = (1.0, 1e-2, 1e-4, 1e-8, 0.0)
"""Factors on both pruning thresholds, tried in turn until a tree survives."""


@dataclass(frozen=True)
class Projection:
    """The final grammar with its last splits undone."""

    grammar: Grammar
    begins: np.ndarray
    """The first of the final tag states that make each of its own."""
    shares: np.ndarray
    """Each final tag state's share in the state that it becomes."""

    def scores(self, final_scores: np.ndarray) -> np.ndarray:
        return np.add.reduceat(final_scores * self.shares, self.begins, axis=1)


class Search:
    def __init__(self, model: LearntGrammar, lexicon: Lexicon) -> None:
        self._model = model
        self._lexicon = lexicon
        self._final, self._hidden = close_unaries(model)
        self._is_binary = (self._final.rules[:, 1] != EMPTY).tolist()
        self._unsplit = self._project(0)
        self.coarse = CoarseGrammar(self._unsplit.grammar, len(lexicon.tags))
        self._between = [self._project(cycle) for cycle in range(1, model.cycles - 1, 2)]

    def best_tree(self, scores: np.ndarray, decoding: Decoding, tally: Tally) -> list[Node] | None:
        """From (words, tag states) scores; None if they allow no tree."""
        chart = Chart(self.coarse, self._unsplit.scores(scores))
        if chart.log_probability == -math.inf:
            return None
        for factor in RELAXATIONS:
            threshold = decoding.coarse_pruning * factor
            tightened = False
            while (forest := chart.forest(threshold)) is None:
                threshold, tightened = max(threshold * 10, 1e-10), True
            derivation = self._decode(forest, scores, decoding, decoding.fine_pruning * factor)
            if derivation:
                if tightened:
                    tally["sentences parsed with tighter pruning, to bound memory"] += 1
                elif factor < 1:
                    tally["sentences parsed with relaxed pruning"] += 1
                return self._nodes(derivation)
        return None

    def _decode(
        self, forest: Forest, scores: np.ndarray, decoding: Decoding, threshold: float
    ) -> Derivation:
        for projection in self._between if threshold else ():
            posteriors, _ = edge_posteriors(forest, projection.grammar, projection.scores(scores))
            forest = forest.keeping(posteriors > threshold)
        if decoding.decoder == "viterbi":
            return viterbi(forest, self._final_by_maximum, scores)
        return max_rule_product(forest, edge_posteriors(forest, self._final, scores)[0])

    @cached_property
    def _final_by_maximum(self) -> Grammar:
        return close_unaries(self._model, best=True)[0]

    def _project(self, cycle: int) -> Projection:
        substates, frequencies = self._final.substates, self._model.frequencies
        paths = substates.paths >> (self._model.cycles - cycle)
        target = substates.joined(paths)[1][self._lexicon.states] - FIRST_TAG
        shares = self._lexicon.shares
        return Projection(
            self._final.joined(paths, frequencies),
            np.flatnonzero(np.diff(target, prepend=-1)),
            shares / np.bincount(target, shares)[target],
        )

    def _nodes(self, derivation: Derivation) -> list[Node]:
        symbols = self._model.symbols
        nodes = []
        for symbol, rule in derivation[1:]:
            if rule == WORD:
                nodes.append((symbols[symbol], 0))
            elif rule != NO_CHAIN:
                nodes.append((symbols[symbol], 2 if self._is_binary[rule] else 1))
                nodes += [(symbols[hidden], 1) for hidden in self._hidden[rule]]
        return nodes
