"""The best tree of a forest, as its rules in preorder; no rules if it holds no tree."""

import math

import numpy as np

from ...lanes import kernel, whole_vectors
from .forest import NO_CHAIN, WORD, Forest
from .grammar import FIRST_TAG, Grammar

Derivation = list[tuple[int, int]]
"""Per edge, the symbol that it makes and its rule."""


def max_rule_product(forest: Forest, posteriors: np.ndarray) -> Derivation:
    """The tree with the highest product of rule posteriors (Petrov and Klein 2007)."""
    choices = np.full(len(forest.items), -1)
    _best_products(forest.arrays, posteriors, np.full(len(choices), -np.inf), choices)
    derivation: Derivation = []
    waiting = [0] if choices[0] >= 0 else []
    while waiting:
        item = waiting.pop()
        if item < len(choices) - 1:
            rule, left, right = forest.edges[choices[item]].tolist()
            derivation.append((int(forest.items[item, 0]), rule))
            waiting += right, left
    return derivation


def viterbi(forest: Forest, grammar: Grammar, scores: np.ndarray) -> Derivation:
    """The tree of the most probable derivation, substates included."""
    choices = np.full((len(forest.items), grammar.substates.sizes.max(), 3), -1, np.int32)
    work = np.zeros(choices.shape[:2]), np.full(len(choices), -np.inf)
    _best_derivations(forest.arrays, grammar.arrays, scores, grammar.substates.first, work, choices)
    derivation: Derivation = []
    waiting = [(0, 0)] if choices[0, 0, 0] >= 0 else []
    while waiting:
        item, substate = waiting.pop()
        if item < len(choices) - 1:
            edge, b, c = choices[item, substate].tolist()
            rule, left, right = forest.edges[edge].tolist()
            derivation.append((int(forest.items[item, 0]), rule))
            waiting += (right, c), (left, b)
    return derivation


@kernel
def _best_products(
    forest: tuple, posteriors: np.ndarray, best: np.ndarray, choices: np.ndarray
) -> None:
    """Writes each item's best edge. NO_CHAIN is no rule, and so no factor."""
    items, first, edges = forest
    best[-1] = 0.0
    for item in range(len(items) - 2, -1, -1):
        for edge in range(first[item], first[item + 1]):
            score = best[edges[edge, 1]] + best[edges[edge, 2]]
            if score > best[item] and posteriors[edge] > 0:
                if edges[edge, 0] != NO_CHAIN:
                    score += math.log(np.float64(posteriors[edge]))
                if score > best[item]:
                    best[item], choices[item] = score, edge


@kernel
def _best_derivations(
    forest: tuple,
    grammar: tuple,
    scores: np.ndarray,
    first_state: np.ndarray,
    work: tuple,
    choices: np.ndarray,
) -> None:
    """Writes (items, substates, 3): the best edge, with its left and right substate."""
    items, first, edges = forest
    rules, sizes, offsets, weights = grammar
    best, log_scales = work  # each item's scores are scaled to a maximum of 1
    best[-1, 0], log_scales[-1] = 1.0, 0.0
    for item in range(len(items) - 2, -1, -1):
        log_scale = -np.inf
        for edge in range(first[item], first[item + 1]):
            log_scale = max(log_scale, log_scales[edges[edge, 1]] + log_scales[edges[edge, 2]])
        if log_scale == -np.inf:
            continue
        symbol = items[item, 0]
        largest = 0.0
        for edge in range(first[item], first[item + 1]):
            rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2]
            factor = math.exp(log_scales[left] + log_scales[right] - log_scale)
            for a in range(sizes[symbol]):
                score, best_b, best_c = 0.0, 0, 0
                if rule == WORD:
                    score = scores[items[item, 1], first_state[symbol] - FIRST_TAG + a]
                elif rule == NO_CHAIN:
                    score, best_c = best[right, a], a
                else:
                    lefts, rights = sizes[rules[rule, 1]], sizes[rules[rule, 2]]
                    for b in range(lefts):
                        at = offsets[rule] + (a * lefts + b) * whole_vectors(rights, True)
                        for c in range(rights):
                            product = best[left, b] * best[right, c] * weights[at + c]
                            if product > score:
                                score, best_b, best_c = product, b, c
                if score * factor > best[item, a]:
                    best[item, a] = score * factor
                    choices[item, a, 0] = edge
                    choices[item, a, 1], choices[item, a, 2] = best_b, best_c
                    largest = max(largest, best[item, a])
        if largest > 0:
            log_scales[item] = log_scale + math.log(largest)
            for a in range(sizes[symbol]):
                best[item, a] /= largest
