"""The counts of a study of repeated halves."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Run:
    """One model on the sentences of one group that it has not seen. Arrays are per sentence."""

    train_on: str
    test_on: str
    repeat: Hashable
    """Names the deal: the repeat's number, with the data seed where there are several."""
    half: int
    part: NDArray[Any]
    whole: NDArray[Any]
    units: NDArray[np.int64]
    """The linked units; the same number means the same unit in every run."""
    lengths: NDArray[Any]
    variant: Hashable = None
    """Whatever else is averaged over, such as the architecture, the threshold and the seed."""
