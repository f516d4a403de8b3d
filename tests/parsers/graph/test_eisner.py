import numpy as np
import pytest

from parsesweep.parsers.graph.eisner import best_trees
from tests.parsers.feedforward.plain import (
    has_crossing,
    is_tree,
    projective_trees,
    random_sentences,
)


def decode(matrices, single_root=True):
    lengths = np.array([matrix.shape[1] for matrix in matrices])
    scores = np.concatenate([matrix.ravel() for matrix in matrices]).astype(np.float32)
    heads = np.split(best_trees(scores, lengths, single_root), np.cumsum(lengths + 1)[:-1])
    return [tuple(tree[1:].tolist()) for tree in heads]


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("spread", [2, 1000], ids=["with ties", "without"])
def test_eisner_equals_brute_force(single_root, spread):
    rng = np.random.default_rng(0)
    trees = {n: projective_trees(n, single_root) for n in range(1, 7)}
    matrices = [rng.integers(-spread, spread, (n + 1, n)) for n in rng.integers(1, 7, 300)]
    for matrix, heads in zip(matrices, decode(matrices, single_root), strict=True):
        words = np.arange(len(heads))
        assert heads in trees[len(heads)]
        assert matrix[heads, words].sum() == matrix[trees[len(heads)], words].sum(1).max()


def test_a_perfect_scorer_gets_long_sentences_right():
    gold = [sentence.heads for sentence in random_sentences([12, 500, 13, 120])]
    matrices = [np.arange(len(heads) + 1)[:, None] == np.array(heads) for heads in gold]
    assert decode(matrices) == gold


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 0])
def test_any_scores_give_a_tree_with_one_root(value):
    (heads,) = decode([np.full((10, 9), value)])
    assert is_tree(heads) and not has_crossing(heads) and heads.count(0) == 1
