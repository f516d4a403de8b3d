"""Test samples drawn after parsing, as in table 3 of Dakota and Kübler (2017)."""

import numpy as np
from numpy.typing import NDArray

SAMPLES = 4
SAMPLE_SIZE = 500


def draws_with_replacement(sentences: int) -> bool:
    """Samples that take most of a test set overlap so much that they look falsely stable."""
    return sentences < 2 * SAMPLE_SIZE


def draw_samples(sentences: int, seed: int) -> list[NDArray[np.int64]]:
    """The indices of each sample's sentences."""
    rng = np.random.default_rng(seed)
    replace = draws_with_replacement(sentences)
    return [rng.choice(sentences, SAMPLE_SIZE, replace=replace) for _ in range(SAMPLES)]
