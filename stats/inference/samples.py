"""Test samples drawn after parsing, as in table 3 of Dakota and Kübler (2017)."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .blocks import Block
from .runs import Floats, ratio

SAMPLES = 4
SAMPLE_SIZE = 500
DRAWS = 4000
SIZES = (50, 100, 200, 500, 1000, 2000, 5000)
SIZE_DRAWS = 1000


def draws_with_replacement(sentences: int) -> bool:
    """Samples that take most of a test set overlap so much that they look falsely stable."""
    return sentences < 2 * SAMPLE_SIZE


def draw_samples(sentences: int, seed: int, samples: int = SAMPLES) -> NDArray[np.int64]:
    """(samples, SAMPLE_SIZE) indices of sentences. More samples begin with the same ones."""
    rng = np.random.default_rng(seed)
    if draws_with_replacement(sentences):
        return rng.integers(sentences, size=(samples, SAMPLE_SIZE))
    return np.array([rng.choice(sentences, SAMPLE_SIZE, replace=False) for _ in range(samples)])


def sample_scores(block: Block, seed: int) -> Floats:
    """The score of each of DRAWS samples, as the mean over the block's seeds."""
    drawn = _drawn(block.sentences, seed, DRAWS, SAMPLE_SIZE)
    sums = drawn @ np.concatenate([block.part, block.whole]).T.astype(np.float64)
    return np.asarray(ratio(*np.split(np.ascontiguousarray(sums.T), 2)).mean(axis=0))


@functools.lru_cache(maxsize=1)
def _drawn(sentences: int, seed: int, samples: int, size: int) -> sparse.csr_array:
    """(samples, sentences): how often each is taken. The systems of one test set share it."""
    drawn = draw_samples(sentences, seed, samples).ravel().astype(np.int32)
    starts = np.arange(samples + 1, dtype=np.int32) * size
    return sparse.csr_array((np.ones(len(drawn)), drawn, starts), shape=(samples, sentences))


def largest_differences(scores: Floats) -> Floats:
    """The highest score minus the lowest, in each run of SAMPLES draws."""
    return np.asarray(np.ptp(scores.reshape(-1, SAMPLES), axis=1))


def scores_by_size(block: Block, seed: int, sizes: Sequence[int] = SIZES) -> Floats:
    """(SIZE_DRAWS, sizes) scores of samples drawn with replacement, with all seeds pooled."""
    drawn = np.random.default_rng(seed).integers(block.sentences, size=(SIZE_DRAWS, sizes[-1]))
    part, whole = (
        np.add.reduceat(table.sum(axis=0)[drawn], [0, *sizes[:-1]], axis=1).cumsum(axis=1)
        for table in (block.part, block.whole)
    )
    return ratio(part, whole)
