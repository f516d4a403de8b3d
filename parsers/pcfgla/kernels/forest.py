"""The trees that survive pruning, and their posteriors under a grammar with substates."""

import math
from dataclasses import dataclass

import numpy as np

from ...lanes import LANES, get, kernel, load, put, spread, store, total, whole_vectors
from .grammar import FIRST_TAG, Grammar, aligned_zeros

NO_CHAIN, WORD = -1, -2
"""In place of a rule: from a span's high layer straight to its low one; from a tag to its word."""


@dataclass(frozen=True)
class Forest:
    """An item is a symbol in one layer of a span; an edge is an anchored rule that makes it.

    Items come before their children. The first is START, and the last is EMPTY, which stands in
    for every missing child.
    """

    items: np.ndarray
    """(items, 2) symbol and first word."""
    first: np.ndarray
    """(items + 1,) where each item's edges begin. Those of one rule lie together."""
    edges: np.ndarray
    """(edges, 3) rule, left item and right item."""

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.items, self.first, self.edges

    def keeping(self, kept: np.ndarray) -> "Forest":
        """With only the edges marked in `kept`."""
        places = np.flatnonzero(kept)
        first = places.searchsorted(self.first).astype(np.int32)
        return Forest(self.items, first, self.edges.take(places, axis=0))


def edge_posteriors(
    forest: Forest, grammar: Grammar, scores: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each edge's posterior, summed over substates; and the log of the sum over all trees.

    `scores` is (words, tag states). A forest without a whole tree gives -inf.
    """
    stride, wide = grammar.substates.stride, grammar.substates.wide
    items, edges = len(forest.items), len(forest.edges)
    inside, outside = aligned_zeros(items * stride), aligned_zeros(items * stride)
    work = aligned_zeros(stride * stride), aligned_zeros(stride * LANES), np.full(items, -np.inf)
    factors, posteriors = np.zeros(edges, np.float32), np.zeros(edges, np.float32)
    words = scores, grammar.substates.first
    log_total = _inside(forest.arrays, grammar.arrays, words, stride, wide, inside, factors, work)
    if log_total > -math.inf:
        vectors = inside, outside
        _outside(forest.arrays, grammar.arrays, stride, wide, vectors, factors, work[0], posteriors)
    return posteriors, log_total


@kernel
def _inside(
    forest: tuple,
    grammar: tuple,
    words: tuple,
    stride: int,
    wide: bool | None,
    inside: np.ndarray,
    factors: np.ndarray,
    work: tuple,
) -> float:
    """Scales each item's scores to sum to 1; `factors` takes an edge's children to that scale.

    The children's products are summed over splits first, so a rule's weights are read once.
    """
    items, first, edges = forest
    stride = whole_vectors(stride, wide)
    rules, sizes, offsets, weights = grammar
    scores, first_state = words
    products, sums, log_scales = work
    zero = spread(np.float32(0))
    log_scales[len(items) - 1] = 0.0
    put(inside, (len(items) - 1) * stride, 1)
    for item in range(len(items) - 2, -1, -1):
        begin, end = first[item], first[item + 1]
        log_scale = -np.inf
        for edge in range(begin, end):
            log_scale = max(
                log_scale, get(log_scales, edges[edge, 1]) + get(log_scales, edges[edge, 2])
            )
        if log_scale == -np.inf:
            continue
        symbol, own = items[item, 0], item * stride
        parents, lanes = sizes[symbol], whole_vectors(sizes[symbol], wide)
        for a in range(parents):
            store(sums, a * LANES, zero)
        for edge in range(begin, end):
            rule, left, right = edges[edge, 0], edges[edge, 1] * stride, edges[edge, 2] * stride
            gap = get(log_scales, edges[edge, 1]) + get(log_scales, edges[edge, 2]) - log_scale
            factor = math.exp(np.float32(gap)) if gap > -60 else np.float32(0)
            put(factors, edge, factor)
            if rule == WORD:
                word, state = items[item, 1], first_state[symbol] - FIRST_TAG
                largest = 1e-300
                for a in range(parents):
                    largest = max(largest, scores[word, state + a])
                for a in range(parents):
                    put(inside, own + a, scores[word, state + a] / largest)
                log_scale = math.log(largest)
                continue
            if rule == NO_CHAIN:
                for a in range(0, lanes, LANES):
                    store(inside, own + a, spread(factor) * load(inside, right + a))
                continue
            lefts, row = sizes[rules[rule, 1]], whole_vectors(sizes[rules[rule, 2]], wide)
            fresh = edge == begin or edges[edge - 1, 0] != rule
            for c in range(0, row, LANES):
                after = spread(factor) * load(inside, right + c)
                for b in range(lefts):
                    before = zero if fresh else load(products, b * row + c)
                    store(products, b * row + c, before + spread(get(inside, left + b)) * after)
            if edge + 1 == end or edges[edge + 1, 0] != rule:
                for a in range(0, parents, 2):
                    z = min(a + 1, parents - 1)
                    at_a, at_z = offsets[rule] + a * lefts * row, offsets[rule] + z * lefts * row
                    sum_a, sum_z = load(sums, a * LANES), load(sums, z * LANES)
                    for k in range(0, lefts * row, LANES):
                        sum_a += load(weights, at_a + k) * load(products, k)
                        sum_z += load(weights, at_z + k) * load(products, k)
                    store(sums, a * LANES, sum_a)
                    store(sums, z * LANES, sum_z)
        mass = 0.0
        for a in range(parents):
            put(inside, own + a, get(inside, own + a) + total(load(sums, a * LANES)))
            mass += get(inside, own + a)
        if mass > 1e-30:
            log_scales[item] = log_scale + math.log(mass)
        inverse = 1 / mass if mass > 1e-30 else 0.0
        for a in range(0, lanes, LANES):
            store(inside, own + a, load(inside, own + a) * spread(np.float32(inverse)))
        for edge in range(begin, end):
            put(factors, edge, get(factors, edge) * inverse)
    return log_scales[0]


@kernel
def _outside(
    forest: tuple,
    grammar: tuple,
    stride: int,
    wide: bool | None,
    vectors: tuple,
    factors: np.ndarray,
    pairs: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """Outside scores are scaled so that inside times outside is the posterior.

    `pairs` holds those of both children's substates together, for all splits of one rule.
    """
    items, first, edges = forest
    stride = whole_vectors(stride, wide)
    rules, sizes, offsets, weights = grammar
    inside, outside = vectors
    zero = spread(np.float32(0))
    put(outside, 0, 1)
    for item in range(len(items) - 1):
        begin, end = first[item], first[item + 1]
        if begin == end:
            continue
        own, parents = item * stride, sizes[items[item, 0]]
        lanes = whole_vectors(parents, wide)
        whole = zero
        for a in range(0, lanes, LANES):
            whole += load(inside, own + a) * load(outside, own + a)
        posterior = total(whole)
        if posterior < 1e-20:
            continue
        for edge in range(begin, end):
            rule, left, right = edges[edge, 0], edges[edge, 1] * stride, edges[edge, 2] * stride
            factor = get(factors, edge)
            if rule == WORD:
                put(posteriors, edge, posterior)
                continue
            if rule == NO_CHAIN:
                whole = zero
                for a in range(0, lanes, LANES):
                    mass = spread(factor) * load(outside, own + a)
                    store(outside, right + a, load(outside, right + a) + mass)
                    whole += mass * load(inside, right + a)
                put(posteriors, edge, total(whole))
                continue
            lefts, row = sizes[rules[rule, 1]], whole_vectors(sizes[rules[rule, 2]], wide)
            if edge == begin or edges[edge - 1, 0] != rule:
                for a in range(0, parents, 2):
                    z = min(a + 1, parents - 1)
                    at_a, at_z = offsets[rule] + a * lefts * row, offsets[rule] + z * lefts * row
                    above_a = spread(get(outside, own + a))
                    above_z = spread(get(outside, own + z)) if z > a else zero
                    for k in range(0, lefts * row, LANES):
                        mass = load(pairs, k) if a else zero
                        mass += above_a * load(weights, at_a + k)
                        store(pairs, k, mass + above_z * load(weights, at_z + k))
            for b in range(lefts):
                mass = zero
                for c in range(0, row, LANES):
                    mass += load(pairs, b * row + c) * load(inside, right + c)
                put(outside, left + b, get(outside, left + b) + factor * total(mass))
            whole = zero
            for c in range(0, row, LANES):
                mass = zero
                for b in range(lefts):
                    mass += load(pairs, b * row + c) * spread(get(inside, left + b))
                mass = mass * spread(factor)
                store(outside, right + c, load(outside, right + c) + mass)
                whole += mass * load(inside, right + c)
            put(posteriors, edge, total(whole))
