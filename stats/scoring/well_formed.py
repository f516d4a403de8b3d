"""The share of sentences whose output was well-formed, which is a metric of every task."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

WELL_FORMED = "well_formed"


def well_formed_fraction(
    counts: Mapping[str, NDArray[np.int64]],
) -> dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Its numerator and denominator per sentence; nothing where malformed output is an error."""
    if WELL_FORMED not in counts:
        return {}
    return {WELL_FORMED: (counts[WELL_FORMED], np.ones_like(counts[WELL_FORMED]))}
