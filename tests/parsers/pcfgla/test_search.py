"""The chart, the forest and the decoders against a list of all trees."""

import functools
import itertools
import math
from collections import Counter

import numpy as np
import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.pcfgla.binarise import restore
from parsesweep.parsers.pcfgla.chains import close_unaries
from parsesweep.parsers.pcfgla.kernels import chart
from parsesweep.parsers.pcfgla.kernels.forest import NO_CHAIN, WORD, edge_posteriors
from parsesweep.parsers.pcfgla.kernels.grammar import EMPTY, FIRST_TAG, START
from parsesweep.parsers.pcfgla.lexicon import Lexicon
from parsesweep.parsers.pcfgla.settings import Decoding

from .treebanks import random_treebank, trained_on

EXACT = {"coarse_pruning": 0, "fine_pruning": 0}
SENTENCES = ["walk", "dog saw", "saw the walk", "cat walk in"]


@functools.cache
def parser_after(cycles):
    iterations = {"split_iterations": 6, "merge_iterations": 1, "smooth_iterations": 1}
    sentences = random_treebank(200)
    return trained_on(
        sentences, cycles=cycles, merge_share=0.3, split_noise=0.9, **iterations
    ).parser


def unsplit_grammar():
    model = parser_after(0).model
    return chart.CoarseGrammar(close_unaries(model)[0], len(Lexicon(model).tags))


@functools.cache
def all_trees(cycles, text):
    """Per tree: its nodes, its anchored rules, its probability and its best derivation's."""
    model = parser_after(cycles).model
    grammar, first, lexicon = model.grammar, model.grammar.substates.first, Lexicon(model)
    scores = lexicon.scores(text.split())
    rules = {
        tuple(r): grammar.tensor(n).astype(float) for n, r in enumerate(grammar.rules.tolist())
    }
    unary = [(parent, child) for parent, left, child in rules if left == EMPTY and parent != START]
    chains = {*unary, *model.chains}
    chains |= {(a, b, d) for (a, b), (c, d) in itertools.product(unary, unary) if b == c and a != d}

    def apply(rule, left, right):
        weights = rules[rule]
        return weights @ right[2] @ left[2], (weights * np.outer(left[3], right[3])).max((1, 2))

    nothing = ([], [], np.ones(1), np.ones(1))

    @functools.cache
    def low(symbol, start, end):
        if FIRST_TAG <= symbol < FIRST_TAG + len(lexicon.tags):
            own = scores[start, first[symbol] - FIRST_TAG : first[symbol + 1] - FIRST_TAG]
            return [([(symbol, 0)], [((symbol,), start, end)], own, own)] * (end - start == 1)
        return [
            (
                [(symbol, 2), *left[0], *right[0]],
                [(rule, start, split, end), *left[1], *right[1]],
                *apply(rule, left, right),
            )
            for rule in rules
            if rule[0] == symbol and rule[1] != EMPTY
            for split in range(start + 1, end)
            for left in high(rule[1], start, split)
            for right in high(rule[2], split, end)
        ]

    @functools.cache
    def high(symbol, start, end):
        trees = list(low(symbol, start, end))
        for chain in (chain for chain in chains if chain[0] == symbol):
            for tree in low(chain[-1], start, end):
                anchored = [(chain, start, end), *tree[1]]
                for parent, child in reversed(list(itertools.pairwise(chain))):
                    vectors = apply((parent, EMPTY, child), nothing, tree)
                    tree = [(parent, 1), *tree[0]], anchored, *vectors
                trees.append(tree)
        return trees

    return [
        (
            [(model.symbols[symbol], children) for symbol, children in tree[0]],
            [(rule, 0, len(scores)), *tree[1]],
            *(vector[0] for vector in apply(rule, nothing, tree)),
        )
        for rule in rules
        if rule[0] == START
        for tree in high(rule[2], 0, len(scores))
    ]


def rule_posteriors(trees):
    whole = sum(tree[2] for tree in trees)
    posteriors = Counter()
    for _, anchored, probability, _ in trees:
        for rule in anchored:
            posteriors[rule] += probability / whole
    return posteriors


def test_the_grammars_here_take_both_the_narrow_and_the_wide_kernels():
    assert [parser_after(n).model.grammar.substates.wide for n in (2, 4)] == [None, True]


@pytest.mark.parametrize("text", SENTENCES)
def test_the_coarse_inside_score_is_the_sum_over_all_trees(text):
    scores = Lexicon(parser_after(0).model).scores(text.split())
    expected = math.log(sum(tree[2] for tree in all_trees(0, text)))
    assert chart.Chart(unsplit_grammar(), scores).log_probability == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("text", SENTENCES)
@pytest.mark.parametrize("cycles", [0, 2, 4])
def test_inside_scores_and_posteriors_equal_brute_force(cycles, text):
    model, trees = parser_after(cycles).model, all_trees(cycles, text)
    words = text.split()
    forest = chart.Chart(unsplit_grammar(), np.ones((len(words), 5))).forest(0)
    scores = Lexicon(model).scores(words)
    posteriors, log_total = edge_posteriors(forest, close_unaries(model)[0], scores)
    assert log_total == pytest.approx(math.log(sum(tree[2] for tree in trees)), abs=1e-4)
    ours = np.sort(posteriors[forest.edges[:, 0] != NO_CHAIN])
    assert np.allclose(ours, sorted(rule_posteriors(trees).values()), atol=1e-5)


@pytest.mark.parametrize("text", SENTENCES)
@pytest.mark.parametrize("cycles", [0, 2, 4])
@pytest.mark.parametrize("decoder", ["max-rule-product", "viterbi"])
def test_each_decoder_finds_its_best_tree(decoder, cycles, text):
    trees = all_trees(cycles, text)
    posteriors = rule_posteriors(trees)
    merits = {
        restore(nodes): best if decoder == "viterbi" else math.prod(posteriors[r] for r in anchored)
        for nodes, anchored, _, best in trees
    }
    sentence = Sentence(tuple(text.split()))
    [ours] = parser_after(cycles).parse([sentence], Decoding(decoder=decoder, **EXACT)).sentences
    assert merits[ours.tags, ours.brackets] == pytest.approx(max(merits.values()), rel=1e-4)


@pytest.mark.parametrize("threshold", [1e-9, 1e-2])
def test_pruning_keeps_no_rule_below_the_threshold_and_all_far_above_it(threshold):
    text = "saw the walk"
    scores = Lexicon(parser_after(0).model).scores(text.split())
    forest = chart.Chart(unsplit_grammar(), scores).forest(threshold)
    posteriors = np.array(list(rule_posteriors(all_trees(0, text)).values()))
    kept = (forest.edges[:, 0] != NO_CHAIN).sum()
    assert (posteriors > 10 * threshold).sum() <= kept <= (posteriors > threshold).sum()


@pytest.mark.parametrize("factor", [1.0, 1e-20, 1e20])
def test_a_sentence_of_several_vectors_scores_as_in_plain_cky_at_any_scale(factor):
    grammar = close_unaries(parser_after(0).model)[0]
    scores = np.random.default_rng(0).uniform(0.1, 1, (19, 5))
    weights = np.zeros((len(grammar.substates.sizes),) * 3)
    np.add.at(weights, tuple(grammar.rules.T), grammar.weights[grammar.offsets[:-1]])

    @functools.cache
    def inside(start, end):
        low = np.zeros(len(weights))
        if end - start == 1:
            low[FIRST_TAG : FIRST_TAG + 5] = scores[start]
        for split in range(start + 1, end):
            low += weights @ inside(split, end) @ inside(start, split)
        return low + weights[:, EMPTY] @ low

    expected = math.log(weights[START, EMPTY] @ inside(0, 19))
    ours = chart.Chart(unsplit_grammar(), scores * factor)
    assert ours.log_probability == pytest.approx(expected + 19 * math.log(factor), abs=1e-6)
    forest = ours.forest(0)
    posteriors, log_total = edge_posteriors(forest, grammar, scores)
    assert log_total == pytest.approx(expected, abs=1e-4)
    assert posteriors[forest.edges[:, 0] == WORD].sum() == pytest.approx(19, abs=1e-3)


@pytest.mark.parametrize("cycles", [2, 4])
def test_default_pruning_seldom_changes_a_parse(cycles):
    sentences = [sentence for sentence in random_treebank(60, seed=1) if len(sentence) < 12]
    pruned = parser_after(cycles).parse(sentences).sentences
    exact = parser_after(cycles).parse(sentences, Decoding(**EXACT)).sentences
    assert sum(a != b for a, b in zip(pruned, exact, strict=True)) <= 1


def test_pruning_that_leaves_no_tree_is_relaxed_and_counted():
    sentence = Sentence(("dog", "saw", "dog") + ("in", "dog") * 5)
    parses = parser_after(4).parse([sentence], Decoding(coarse_pruning=0.99, fine_pruning=0.99))
    assert parses.sentences[0].brackets
    assert parses.tally == {"sentences parsed with relaxed pruning": 1}


def test_a_forest_that_outgrows_its_room_is_pruned_harder_and_counted(monkeypatch):
    monkeypatch.setattr(chart, "EDGE_LIMITS", (10, 1000))
    sentence = Sentence(("dog", "saw", "dog") + ("in", "dog") * 5)
    parses = parser_after(2).parse([sentence], Decoding(**EXACT))
    assert parses.sentences[0].brackets
    assert parses.tally == {"sentences parsed with tighter pruning, to bound memory": 1}
