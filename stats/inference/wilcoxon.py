"""The exact Wilcoxon signed-rank test."""

import itertools
from collections.abc import Iterable
from fractions import Fraction

import numpy as np


def wilcoxon_p(differences: Iterable[Fraction | int]) -> float:
    """The two-sided p over all assignments of signs to the ranks.

    Differences are exact numbers, as subtracting floats hides ties. Zeros are dropped (Wilcoxon's
    own rule), and tied ranks are averaged; SciPy's exact method allows for neither.
    """
    ordered = sorted((abs(difference), difference > 0) for difference in differences if difference)
    doubled_ranks = []  # whole numbers, even where ties are averaged
    observed = below = 0
    for _, members in itertools.groupby(ordered, key=lambda pair: pair[0]):
        tied = list(members)
        doubled_rank = 2 * below + len(tied) + 1
        below += len(tied)
        observed += doubled_rank * sum(positive for _, positive in tied)
        doubled_ranks += [doubled_rank] * len(tied)
    nearer_tail = min(observed, below * (below + 1) - observed)
    chances = np.zeros(nearer_tail + 1)
    chances[0] = 1.0
    for rank in doubled_ranks:  # of each sum so far; halving is exact for up to 53 pairs
        chances[rank:] = chances[rank:] + chances[: max(0, len(chances) - rank)]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def seeds_needed(alpha: float, comparisons: int = 1) -> int:
    """The fewest seeds whose lowest possible p, 2 / 2**n, passes Holm's first step."""
    return next(seeds for seeds in itertools.count(1) if 2 / 2**seeds <= alpha / comparisons)
