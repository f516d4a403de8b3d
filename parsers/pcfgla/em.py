"""Expectation maximisation on fixed trees, and the loss from merging (Petrov et al. 2006).

Scores are float32, `stride` to a node. Inside scores are scaled to sum to 1 at each node, and
outside scores so that inside times outside is the posterior of the substate.
"""

import math

import numpy as np

from ..lanes import (
    LANES,
    get,
    inlined,
    kernel,
    load,
    put,
    spread,
    store,
    total,
    whole_vectors,
)
from .corpus import BLOCK, FILLER, NO_CHILD, Corpus
from .kernels.grammar import EMPTY, FLOOR, START, Grammar, aligned_zeros


class Estimator:
    """Improves a grammar in place."""

    def __init__(self, corpus: Corpus, grammar: Grammar) -> None:
        self.corpus = corpus
        self.grammar = grammar
        stride = self._stride = grammar.substates.stride
        nodes = len(corpus.node_rules)
        self._inside = aligned_zeros(nodes * stride)
        self._outside = aligned_zeros(nodes * stride)
        self._scales = np.ones(nodes, np.float32)
        self._gradient = aligned_zeros(len(grammar.weights))
        self._work = aligned_zeros(BLOCK * stride * stride), aligned_zeros(BLOCK * stride * stride)
        self._inside[NO_CHILD * stride] = 1
        self._outside.reshape(nodes, stride)[corpus.node_symbols == START, 0] = 1

    def expect(self) -> None:
        """The E-step; all other methods read its result."""
        trees = (
            self.corpus.blocks,
            self.corpus.node_rules,
            self._stride,
            self.grammar.substates.wide,
        )
        scores = self._inside, self._outside, self._scales
        self._gradient.fill(0)
        _inside_pass(self.grammar.arrays, trees, scores, self._work[0])
        _outside_pass(self.grammar.arrays, trees, scores, self._work, self._gradient)

    def iterate(self, iterations: int, smoothing: np.ndarray | None = None) -> None:
        for _ in range(iterations):
            self.expect()
            maximise(self.grammar, self._gradient, smoothing)

    def log_likelihood(self) -> float:
        """Of the training trees with their words."""
        logs = np.log(self._scales[FILLER + 1 :], dtype=np.float64)
        return float(logs.sum()) + self.corpus.rare_log_likelihood

    def posteriors(self, nodes: np.ndarray) -> np.ndarray:
        """(nodes, stride) the distribution over each node's substates."""
        shape = -1, self._stride
        return self._inside.reshape(shape)[nodes] * self._outside.reshape(shape)[nodes]

    def frequencies(self) -> np.ndarray:
        """(states,) expected counts, all above 0."""
        return _expected_counts(self.grammar, self._gradient)

    def merge_losses(self) -> np.ndarray:
        """(states,) at the second of two siblings, the estimated log-likelihood lost by merging."""
        losses = np.zeros(len(self.grammar.substates.paths))
        _add_merge_losses(
            self.corpus.node_symbols,
            self.grammar.substates.first,
            self.frequencies(),
            self._inside.reshape(-1, self._stride),
            self._outside.reshape(-1, self._stride),
            losses,
        )
        return losses


def maximise(grammar: Grammar, gradient: np.ndarray, smoothing: np.ndarray | None = None) -> None:
    """The M-step, with `weights * gradient` as counts. `smoothing` goes by parent symbol."""
    first = grammar.substates.first
    _normalise(grammar.arrays, first, gradient, _expected_counts(grammar, gradient))
    if smoothing is not None:
        _smooth(grammar.arrays, grammar.substates.first_side, smoothing)


def _expected_counts(grammar: Grammar, gradient: np.ndarray) -> np.ndarray:
    counts = np.full(len(grammar.substates.paths), 1e-30)
    _add_parent_counts(grammar.arrays, grammar.substates.first, gradient, counts)
    return counts


@inlined
def _child_products(
    block: np.ndarray, inside: np.ndarray, stride: int, lefts: int, row: int, products: np.ndarray
) -> None:
    """Left times right inside scores, at [b, vector of c, node of the block]."""
    for slot in range(BLOCK):
        left, right = block[slot, 1] * stride, block[slot, 2] * stride
        for c in range(0, row, LANES):
            scores = load(inside, right + c)
            for b in range(lefts):
                at = (b * row + c) * BLOCK + slot * LANES
                store(products, at, spread(get(inside, left + b)) * scores)


@kernel
def _inside_pass(grammar: tuple, trees: tuple, scores: tuple, products: np.ndarray) -> None:
    """Bottom-up, four nodes by two parent substates at a time."""
    rules, sizes, offsets, weights = grammar
    blocks, node_rules, stride, wide = trees
    stride = whole_vectors(stride, wide)
    inside, _, scales = scores
    zero = spread(np.float32(0))
    for block in blocks:
        rule = node_rules[block[0, 0]]
        parents, lefts = sizes[rules[rule, 0]], sizes[rules[rule, 1]]
        row = whole_vectors(sizes[rules[rule, 2]], wide)
        n0, n1 = block[0, 0] * stride, block[1, 0] * stride
        n2, n3 = block[2, 0] * stride, block[3, 0] * stride
        if rules[rule, 2] == EMPTY:
            for a in range(parents):
                weight = weights[offsets[rule] + a * LANES]
                put(inside, n0 + a, weight)
                put(inside, n1 + a, weight)
                put(inside, n2 + a, weight)
                put(inside, n3 + a, weight)
        else:
            _child_products(block, inside, stride, lefts, row, products)
            for a in range(0, parents, 2):
                z = min(a + 1, parents - 1)
                at_a, at_z = offsets[rule] + a * lefts * row, offsets[rule] + z * lefts * row
                a0 = a1 = a2 = a3 = z0 = z1 = z2 = z3 = zero
                for k in range(0, lefts * row, LANES):
                    wa, wz = load(weights, at_a + k), load(weights, at_z + k)
                    at = k * BLOCK
                    p0, p1 = load(products, at), load(products, at + LANES)
                    p2, p3 = load(products, at + 2 * LANES), load(products, at + 3 * LANES)
                    a0, a1, a2, a3 = a0 + wa * p0, a1 + wa * p1, a2 + wa * p2, a3 + wa * p3
                    z0, z1, z2, z3 = z0 + wz * p0, z1 + wz * p1, z2 + wz * p2, z3 + wz * p3
                put(inside, n0 + a, total(a0))
                put(inside, n0 + z, total(z0))
                put(inside, n1 + a, total(a1))
                put(inside, n1 + z, total(z1))
                put(inside, n2 + a, total(a2))
                put(inside, n2 + z, total(z2))
                put(inside, n3 + a, total(a3))
                put(inside, n3 + z, total(z3))
        for slot in range(BLOCK):
            node = block[slot, 0]
            if node != FILLER:
                mass = zero
                for at in range(0, whole_vectors(parents, wide), LANES):
                    mass += load(inside, node * stride + at)
                put(scales, node, total(mass))
                factor = spread(np.float32(1) / get(scales, node))
                for at in range(0, whole_vectors(parents, wide), LANES):
                    store(inside, node * stride + at, load(inside, node * stride + at) * factor)


@kernel
def _outside_pass(
    grammar: tuple, trees: tuple, scores: tuple, work: tuple, gradient: np.ndarray
) -> None:
    """Top-down. Adds the log-likelihood's gradient, which times the weights is the counts.

    FILLER's outside scores stay 0, so it adds nothing.
    """
    rules, sizes, offsets, weights = grammar
    blocks, node_rules, stride, wide = trees
    stride = whole_vectors(stride, wide)
    inside, outside, scales = scores
    products, pairs = work  # pairs: the outside scores of both children's substates together
    zero, one = spread(np.float32(0)), np.float32(1)
    for index in range(len(blocks) - 1, -1, -1):
        block = blocks[index]
        rule = node_rules[block[0, 0]]
        parents, lefts = sizes[rules[rule, 0]], sizes[rules[rule, 1]]
        row = whole_vectors(sizes[rules[rule, 2]], wide)
        n0, n1 = block[0, 0] * stride, block[1, 0] * stride
        n2, n3 = block[2, 0] * stride, block[3, 0] * stride
        s0, s1 = one / get(scales, block[0, 0]), one / get(scales, block[1, 0])
        s2, s3 = one / get(scales, block[2, 0]), one / get(scales, block[3, 0])
        if rules[rule, 2] == EMPTY:
            for a in range(parents):
                added = s0 * get(outside, n0 + a) + s1 * get(outside, n1 + a)
                added += s2 * get(outside, n2 + a) + s3 * get(outside, n3 + a)
                gradient[offsets[rule] + a * LANES] += added
            continue
        _child_products(block, inside, stride, lefts, row, products)
        for at in range(0, lefts * row * BLOCK, LANES):
            store(pairs, at, zero)
        for a in range(0, parents, 2):
            z = min(a + 1, parents - 1)
            at_a, at_z = offsets[rule] + a * lefts * row, offsets[rule] + z * lefts * row
            a0, a1 = spread(s0 * get(outside, n0 + a)), spread(s1 * get(outside, n1 + a))
            a2, a3 = spread(s2 * get(outside, n2 + a)), spread(s3 * get(outside, n3 + a))
            z0 = z1 = z2 = z3 = zero
            if z > a:
                z0, z1 = spread(s0 * get(outside, n0 + z)), spread(s1 * get(outside, n1 + z))
                z2, z3 = spread(s2 * get(outside, n2 + z)), spread(s3 * get(outside, n3 + z))
            for k in range(0, lefts * row, LANES):
                wa, wz = load(weights, at_a + k), load(weights, at_z + k)
                k0 = k * BLOCK
                k1, k2, k3 = k0 + LANES, k0 + 2 * LANES, k0 + 3 * LANES
                p0, p1 = load(products, k0), load(products, k1)
                p2, p3 = load(products, k2), load(products, k3)
                ga = load(gradient, at_a + k) + a0 * p0 + a1 * p1 + a2 * p2 + a3 * p3
                gz = load(gradient, at_z + k) + z0 * p0 + z1 * p1 + z2 * p2 + z3 * p3
                store(gradient, at_z + k, gz)  # first, for z may be a
                store(gradient, at_a + k, ga)
                store(pairs, k0, load(pairs, k0) + a0 * wa + z0 * wz)
                store(pairs, k1, load(pairs, k1) + a1 * wa + z1 * wz)
                store(pairs, k2, load(pairs, k2) + a2 * wa + z2 * wz)
                store(pairs, k3, load(pairs, k3) + a3 * wa + z3 * wz)
        for slot in range(BLOCK):
            left, right = block[slot, 1] * stride, block[slot, 2] * stride
            for b in range(lefts):
                mass = zero
                for c in range(0, row, LANES):
                    at = (b * row + c) * BLOCK + slot * LANES
                    mass += load(pairs, at) * load(inside, right + c)
                put(outside, left + b, total(mass))
            for c in range(0, row, LANES):
                mass = zero
                for b in range(lefts):
                    at = (b * row + c) * BLOCK + slot * LANES
                    mass += load(pairs, at) * spread(get(inside, left + b))
                store(outside, right + c, mass)


@kernel
def _add_parent_counts(
    grammar: tuple, first: np.ndarray, gradient: np.ndarray, counts: np.ndarray
) -> None:
    """`counts` is (states,) in float64."""
    rules, sizes, offsets, weights = grammar
    for rule in range(len(rules)):
        parent = rules[rule, 0]
        length = (offsets[rule + 1] - offsets[rule]) // sizes[parent]
        for a in range(sizes[parent]):
            mass = spread(np.float32(0))
            for at in range(offsets[rule] + a * length, offsets[rule] + (a + 1) * length, LANES):
                mass += load(weights, at) * load(gradient, at)
            counts[first[parent] + a] += total(mass)


@kernel
def _normalise(grammar: tuple, first: np.ndarray, gradient: np.ndarray, counts: np.ndarray) -> None:
    """Relative frequencies, plus FLOOR. Padding gets it too, and only ever meets zeros."""
    rules, sizes, offsets, weights = grammar
    floor = spread(np.float32(FLOOR))
    for rule in range(len(rules)):
        parent = rules[rule, 0]
        length = (offsets[rule + 1] - offsets[rule]) // sizes[parent]
        for a in range(sizes[parent]):
            factor = spread(np.float32(1 / counts[first[parent] + a]))
            for at in range(offsets[rule] + a * length, offsets[rule] + (a + 1) * length, LANES):
                store(weights, at, load(gradient, at) * factor * load(weights, at) + floor)


@kernel
def _smooth(grammar: tuple, first_side: np.ndarray, smoothing: np.ndarray) -> None:
    """Moves each parent substate towards the mean of the others on its side."""
    rules, sizes, offsets, weights = grammar
    for rule in range(len(rules)):
        parent = rules[rule, 0]
        length = (offsets[rule + 1] - offsets[rule]) // sizes[parent]
        for low, high in ((0, first_side[parent]), (first_side[parent], sizes[parent])):
            if high - low < 2:
                continue
            taken = smoothing[parent] / (high - low - 1)
            of_all = spread(np.float32(taken))
            of_own = spread(np.float32(1 - smoothing[parent] - taken))
            for k in range(offsets[rule], offsets[rule] + length, LANES):
                mass = spread(np.float32(0))
                for at in range(k + low * length, k + high * length, length):
                    mass += load(weights, at)
                for at in range(k + low * length, k + high * length, length):
                    store(weights, at, of_own * load(weights, at) + of_all * mass)


@kernel
def _add_merge_losses(
    symbols: np.ndarray,
    first: np.ndarray,
    frequencies: np.ndarray,
    inside: np.ndarray,
    outside: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Sums, over nodes, the loss from merging a pair at that node alone."""
    for node in range(len(symbols)):
        state = first[symbols[node]]
        size = first[symbols[node] + 1] - state
        whole = 0.0
        for a in range(size):
            whole += np.float64(inside[node, a]) * outside[node, a]
        for a in range(0, size - 1, 2):
            f0, f1 = frequencies[state + a], frequencies[state + a + 1]
            i0, i1 = np.float64(inside[node, a]), np.float64(inside[node, a + 1])
            o0, o1 = np.float64(outside[node, a]), np.float64(outside[node, a + 1])
            others = max(whole - i0 * o0 - i1 * o1, 0.0)
            merged = (f0 * i0 + f1 * i1) / (f0 + f1) * (o0 + o1)
            losses[state + a + 1] += math.log(whole / (others + merged))
