import functools
import itertools

import numpy as np
import pytest

from parsesweep.parsers.decoders.spanning_tree import best_tree


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return list(heads).count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


@functools.cache
def all_trees(words):
    return np.array([h for h in itertools.product(range(words + 1), repeat=words) if is_tree(h)])


@pytest.mark.slow
@pytest.mark.parametrize("words", range(1, 7))
def test_the_tree_is_the_best_of_all_with_one_root(words):
    random, trees = np.random.default_rng(words), all_trees(words)
    assert len(trees) == words ** (words - 1)  # Cayley's count, so crossing arcs are among them
    for draw in range(300):
        scores = random.normal(size=(words + 1, words + 1)).astype(np.float32)
        if draw % 3 == 0:
            scores = scores.round()  # ties
        if draw % 2:
            scores += 2 * scores.T  # words that want each other, and so cycles in cycles
        if draw % 5 == 0:
            scores[:, 0] += 5  # every word wants the root
        heads = best_tree(scores)
        totals = scores[np.arange(1, words + 1), np.vstack([heads, trees])].sum(1)
        assert is_tree(heads)
        assert totals[0] == pytest.approx(totals[1:].max(), abs=1e-4)


@pytest.mark.slow
def test_a_long_sentence_gets_a_tree_whatever_its_scores():
    scores = np.random.default_rng(0).normal(size=(301, 301)).astype(np.float32)
    assert is_tree(best_tree(scores + scores.T))
    assert is_tree(best_tree(np.zeros_like(scores)))
