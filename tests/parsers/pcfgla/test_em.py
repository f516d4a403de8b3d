"""Training against plain float64 references that walk one tree at a time."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from parsesweep.parsers.pcfgla import cycles
from parsesweep.parsers.pcfgla.binarise import binarise
from parsesweep.parsers.pcfgla.corpus import NO_CHILD, index_corpus
from parsesweep.parsers.pcfgla.em import Estimator
from parsesweep.parsers.pcfgla.kernels.grammar import FIRST_TAG, Grammar, Substates

from .treebanks import random_treebank, tree


def corpus_of(sentences, rare_threshold=3):
    return index_corpus(sentences, rare_threshold, Counter())


def random_grammar(corpus, sizes, seed=0):
    """Unnormalised, with the symbols taking `sizes` in turn."""
    random = np.random.default_rng(seed)
    sizes = np.concatenate([[1, 1], np.resize(sizes, len(corpus.symbols) - FIRST_TAG)])
    substates = Substates(sizes, np.concatenate([np.arange(size) for size in sizes]))
    tensors = [random.uniform(0.1, 1, sizes[rule]) ** 4 for rule in corpus.rules]
    return Grammar.of(substates, corpus.rules, tensors)


class Plain:
    """Unscaled inside and outside scores, likelihoods and expected counts."""

    def __init__(self, corpus, grammar):
        self.children = {n: (a, b) for n, a, b in corpus.blocks.reshape(-1, 3).tolist() if n > 1}
        self.rules = corpus.node_rules
        self.tensors = [grammar.tensor(rule).astype(float) for rule in range(len(corpus.rules))]
        self.counts = [np.zeros_like(tensor) for tensor in self.tensors]
        self.roots = np.flatnonzero(corpus.node_symbols == 0).tolist()
        self.inside, self.outside = {NO_CHILD: np.ones(1)}, {}
        self.likelihoods = [self.up(root)[0] for root in self.roots]
        for root, likelihood in zip(self.roots, self.likelihoods, strict=True):
            self.down(root, np.array([1 / likelihood]))

    def up(self, node):
        if node != NO_CHILD:
            left, right = map(self.up, self.children[node])
            self.inside[node] = self.tensors[self.rules[node]] @ right @ left
        return self.inside[node]

    def down(self, node, outside):
        if node != NO_CHILD:
            self.outside[node] = outside
            left, right = self.children[node]
            weights = self.tensors[self.rules[node]] * outside[:, None, None]
            self.counts[self.rules[node]] += weights * np.outer(
                self.inside[left], self.inside[right]
            )
            self.down(left, np.einsum("abc,c->b", weights, self.inside[right]))
            self.down(right, np.einsum("abc,b->c", weights, self.inside[left]))


def test_the_likelihood_is_the_sum_over_all_assignments_of_substates():
    corpus = corpus_of([tree("(S (NP (N a)) (V b) (N c))")], rare_threshold=0)
    grammar = random_grammar(corpus, [2, 3])
    estimator = Estimator(corpus, grammar)
    estimator.expect()
    nodes = [row for row in corpus.blocks.reshape(-1, 3).tolist() if row[0] > 1]
    sizes = grammar.substates.sizes[corpus.node_symbols]
    expected = sum(
        math.prod(
            float(
                grammar.tensor(corpus.node_rules[node])[chosen[node], chosen[left], chosen[right]]
            )
            for node, left, right in nodes
        )
        for chosen in itertools.product(*map(range, sizes))
    )
    assert estimator.log_likelihood() == pytest.approx(math.log(expected), abs=1e-5)


@pytest.mark.parametrize("rare_threshold", [0, 3, 1000])
def test_the_treebank_grammar_is_relative_frequencies_whatever_is_tied(rare_threshold):
    sentences = random_treebank(60)
    rules = Counter()

    def count(nodes, words):
        symbol, children = next(nodes)
        below = tuple(count(nodes, words) for _ in range(children)) or next(words)
        rules[symbol, below] += 1
        return symbol

    for sentence in sentences:
        count(iter(binarise(sentence.tags, sentence.brackets)), iter(sentence.words))
    parents = Counter(parent for parent, _ in rules.elements())
    expected = sum(n * math.log(n / parents[parent]) for (parent, _), n in rules.items())

    corpus = corpus_of(sentences, rare_threshold)
    estimator = Estimator(corpus, cycles.treebank_grammar(corpus))
    estimator.expect()
    assert estimator.log_likelihood() == pytest.approx(expected, rel=1e-6)


def test_a_word_seen_exactly_as_often_as_the_threshold_is_tied():
    sentences = [tree("(S (N a) (N a) (N a) (N b) (N b) (N c))")]
    corpora = [corpus_of(sentences, threshold) for threshold in (0, 2, 3)]
    assert [len(corpus.rules) - corpus.phrasal_rules for corpus in corpora] == [3, 2, 1]


@pytest.mark.parametrize("sizes", [[1, 2, 3, 8, 5], [9, 2, 17, 16, 1]])
@pytest.mark.parametrize("smoothing", [0.0, 0.2])
def test_an_iteration_equals_the_plain_one(sizes, smoothing):
    corpus = corpus_of(random_treebank(40))
    grammar = random_grammar(corpus, sizes)
    plain = Plain(corpus, grammar)
    estimator = Estimator(corpus, grammar)
    estimator.expect()
    expected = np.log(plain.likelihoods).sum() + corpus.rare_log_likelihood
    assert estimator.log_likelihood() == pytest.approx(expected, abs=1e-3)
    for node, row in zip(corpus.token_nodes, estimator.posteriors(corpus.token_nodes), strict=True):
        posterior = plain.inside[node] * plain.outside[node]
        assert np.allclose(row, np.pad(posterior, (0, len(row) - len(posterior))), atol=1e-5)

    estimator.iterate(1, np.full(len(corpus.symbols), smoothing))
    totals = Counter()
    for (parent, _, _), counts in zip(corpus.rules, plain.counts, strict=True):
        totals[parent] += counts.sum(axis=(1, 2))
    for rule, (parent, _, _) in enumerate(corpus.rules):
        own = plain.counts[rule] / totals[parent][:, None, None]
        # Paths are 0, 1, 2, ...: the side is the highest bit that any of them has.
        sides = np.arange(len(own)) >> max((len(own) - 1).bit_length() - 1, 0)
        for a, weights in enumerate(grammar.tensor(rule)):
            others = [b for b in range(len(own)) if b != a and sides[b] == sides[a]] or [a]
            expected = (1 - smoothing) * own[a] + smoothing * own[others].mean(axis=0)
            assert np.allclose(weights, expected, rtol=1e-4, atol=1e-10)


@pytest.mark.parametrize("rare_threshold", [0, 20])
def test_unsmoothed_em_never_lowers_the_likelihood(rare_threshold):
    corpus = corpus_of(random_treebank(150), rare_threshold)
    grammar = cycles.treebank_grammar(corpus)
    for cycle in range(4):
        estimator = Estimator(corpus, cycles.split(grammar, 0.3, np.random.default_rng(cycle)))
        curve = []
        for _ in range(30):
            estimator.iterate(1)
            curve.append(estimator.log_likelihood())
        # float32 scores leave about this much noise in the sum.
        assert np.diff(curve).min() > 1e-6 * curve[0]
        assert curve[-1] > curve[0] + 1
        grammar = estimator.grammar


def test_splitting_keeps_every_likelihood_and_joining_undoes_it():
    corpus = corpus_of(random_treebank(20))
    grammar = random_grammar(corpus, [3, 1, 6])
    finer = grammar.split()
    assert np.allclose(
        np.log(Plain(corpus, finer).likelihoods), np.log(Plain(corpus, grammar).likelihoods)
    )
    frequencies = np.random.default_rng(0).uniform(1, 5, len(finer.substates.paths))
    back = finer.joined(finer.substates.paths >> 1, frequencies)
    assert np.array_equal(back.substates.paths, grammar.substates.paths)
    assert np.allclose(back.weights, grammar.weights)


def test_joining_averages_parents_by_frequency_and_sums_children():
    corpus = corpus_of(random_treebank(20))
    grammar = random_grammar(corpus, [3, 9, 2])
    first = grammar.substates.first
    frequencies = np.random.default_rng(0).uniform(1, 5, first[-1])
    joined = grammar.joined(np.zeros(first[-1], int), frequencies)
    for rule, (parent, _, _) in enumerate(corpus.rules):
        own = frequencies[first[parent] : first[parent + 1]]
        expected = np.average(grammar.tensor(rule).sum(axis=(1, 2)), weights=own)
        assert joined.tensor(rule).item() == pytest.approx(expected, rel=1e-5)


def test_the_splits_that_lose_least_are_merged():
    corpus = corpus_of(random_treebank(30))
    grammar = random_grammar(corpus, [2, 4])
    plain, first = Plain(corpus, grammar), grammar.substates.first
    symbols = corpus.node_symbols
    frequencies, losses = np.zeros(first[-1]), np.zeros(first[-1])
    for node, outside in plain.outside.items():
        frequencies[first[symbols[node]] : first[symbols[node] + 1]] += plain.inside[node] * outside
    for node, outside in plain.outside.items():
        inside, state = plain.inside[node], first[symbols[node]]
        for a in range(0, len(inside) - 1, 2):
            merged = inside.copy()
            merged[a : a + 2] = np.average(inside[a : a + 2], weights=frequencies[state + a :][:2])
            losses[state + a + 1] -= math.log(merged @ outside)

    estimator = Estimator(corpus, grammar)
    merged = cycles.merge(estimator, 0.5).substates
    assert np.allclose(estimator.merge_losses(), losses, atol=1e-4)
    seconds = sorted(np.flatnonzero(grammar.substates.paths % 2), key=losses.__getitem__)
    gone = seconds[: len(seconds) // 2]
    assert np.array_equal(merged.paths, np.delete(grammar.substates.paths, gone))
    assert np.array_equal(merged.symbols, np.delete(grammar.substates.symbols, gone))
