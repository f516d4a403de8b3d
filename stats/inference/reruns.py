"""Whether scores have moved between two runs of a study by more than their seeds explain."""

import math
import statistics
from collections.abc import Sequence

from .estimates import Estimate


def shifts(cells: Sequence[tuple[Sequence[float], Sequence[float]]]) -> list[Estimate]:
    """For each cell's scores before and after, a t test of the shift in their mean.

    The variance over seeds is pooled over the cells, since one cell's few seeds alone would excuse
    any shift. With one seed there are no degrees of freedom, and the error is zero.
    """
    sides = [side for cell in cells for side in cell]
    degrees = sum(len(side) - 1 for side in sides)
    variance = sum(len(side) * statistics.pvariance(side) for side in sides) / max(1, degrees)
    return [
        Estimate(
            statistics.fmean(after) - statistics.fmean(before),
            math.sqrt(variance * (1 / len(before) + 1 / len(after))),
            degrees,
        )
        for before, after in cells
    ]


def paired_shifts(cells: Sequence[tuple[Sequence[float], Sequence[float]]]) -> list[Estimate]:
    """Likewise where each run has test text of its own, and so is set against its own rerun."""
    moves = [[b - a for a, b in zip(before, after, strict=True)] for before, after in cells]
    degrees = sum(len(own) - 1 for own in moves)
    variance = sum(len(own) * statistics.pvariance(own) for own in moves) / max(1, degrees)
    return [
        Estimate(statistics.fmean(own), math.sqrt(variance / len(own)), degrees) for own in moves
    ]
