"""Sums and maxima over all bracketings of a sentence: sets of spans of which no two cross.

A span is indexed by its first and last word. The span of the whole sentence is in every
bracketing, and its score is not read. No tree is binarised.
"""

import math

import numpy as np
from numba import njit

_NEGLIGIBLE = 1e-10


@njit(cache=True)
def span_marginals(scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The log of the sum of exp(score) over all bracketings, and each span's probability
    [words, words] under that distribution, by the inside and outside passes."""
    words = len(scores)
    # Log weights of a span: `several` as two children or more, `child` as one child of a wider
    # span (a bracket, or a bare word), and `either`, which is indexed by last and first word.
    several, child, either = np.zeros((3, words, words))
    terms = np.zeros(words)
    for width in range(words):
        for first in range(words - width):
            last = first + width
            if width:
                for split in range(first, last):
                    terms[split] = child[first, split] + either[last, split + 1]
                several[first, last] = _log_sum(terms[first:last])
            score = np.float64(scores[first, last])
            either[last, first] = several[first, last] + _softplus(score)
            child[first, last] = several[first, last] + score if width else either[last, first]

    marginals, as_child, as_either = np.zeros((3, words, words))
    for width in range(words - 1, -1, -1):
        for first in range(words - width):
            last = first + width
            whole = width == words - 1
            used = 1.0 if whole else as_child[first, last] + as_either[last, first]
            if used < _NEGLIGIBLE:
                continue
            bracketed = 1.0 if whole else math.exp(-_softplus(-np.float64(scores[first, last])))
            certain = as_child[first, last] if width else 0.0
            marginals[first, last] = certain + (used - certain) * bracketed
            for split in range(first, last):
                weight = child[first, split] + either[last, split + 1] - several[first, last]
                share = used * math.exp(weight)
                as_child[first, split] += share
                as_either[last, split + 1] += share
    return several[0, words - 1], marginals


@njit(cache=True)
def best_spans(gains: np.ndarray) -> np.ndarray:
    """The bracketing with the largest sum of `gains` [words, words], by CKY: the first and last
    word of each span [spans, 2], in opening order."""
    words = len(gains)
    best, splits = np.zeros((words, words)), np.zeros((words, words), np.int64)
    for width in range(words):
        for first in range(words - width):
            last, below = first + width, 0.0
            splits[first, last] = first
            for split in range(first, last):
                total = best[first, split] + best[split + 1, last]
                if total > below:
                    below, splits[first, last] = total, split
            best[first, last] = below + max(gains[first, last], 0.0)

    spans, count = np.zeros((2 * words, 2), np.int64), 0
    waiting = [(0, words - 1)]
    while waiting:
        first, last = waiting.pop()
        if not count or gains[first, last] > 0:
            spans[count, 0], spans[count, 1] = first, last
            count += 1
        if first < last:
            waiting.append((splits[first, last] + 1, last))
            waiting.append((first, splits[first, last]))
    return spans[:count]


@njit(cache=True)
def _log_sum(terms: np.ndarray) -> float:
    largest, total = terms.max(), 0.0
    for term in terms:
        total += math.exp(term - largest)
    return largest + math.log(total)


@njit(cache=True)
def _softplus(score: float) -> float:
    return max(score, 0.0) + math.log1p(math.exp(-abs(score)))
