"""Integer counts per sentence: what scoring gives, and all that the statistics need."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Counts = dict[str, NDArray[np.int64]]
Fractions = dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]]
"""Each metric's numerator and denominator per sentence."""


def pooled(parts: Sequence[Counts]) -> Counts:
    names = [name for name in parts[0] if all(name in part for part in parts)]
    return {name: np.concatenate([part[name] for part in parts]) for name in names}
