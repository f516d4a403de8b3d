"""Test samples drawn after parsing, as in table 3 of Dakota and Kübler (2017)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .contrasts import Block, Floats, ratio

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
    replace = draws_with_replacement(sentences)
    return np.array([rng.choice(sentences, SAMPLE_SIZE, replace=replace) for _ in range(samples)])


def sample_scores(block: Block, seed: int) -> Floats:
    """The score of each of DRAWS samples, as the mean over the block's seeds."""
    drawn = draw_samples(len(block.lengths), seed, DRAWS)
    runs = zip(block.part, block.whole, strict=True)
    return np.mean([ratio(p[drawn].sum(axis=1), w[drawn].sum(axis=1)) for p, w in runs], axis=0)


def largest_differences(scores: Floats) -> Floats:
    """The highest score minus the lowest, in each run of SAMPLES draws."""
    return np.asarray(np.ptp(scores.reshape(-1, SAMPLES), axis=1))


def scores_by_size(block: Block, seed: int, sizes: Sequence[int] = SIZES) -> Floats:
    """(SIZE_DRAWS, sizes) scores of samples drawn with replacement, with all seeds pooled."""
    drawn = np.random.default_rng(seed).integers(len(block.lengths), size=(SIZE_DRAWS, sizes[-1]))
    part, whole = (
        np.add.reduceat(table.sum(axis=0)[drawn], [0, *sizes[:-1]], axis=1).cumsum(axis=1)
        for table in (block.part, block.whole)
    )
    return ratio(part, whole)
