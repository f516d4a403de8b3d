"""The exact Wilcoxon signed-rank test."""

import itertools
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction


def wilcoxon_p(differences: Iterable[Fraction | int]) -> float:
    """The two-sided p over all assignments of signs to the ranks.

    Differences are exact numbers, as subtracting floats hides ties. Zeros are dropped (Wilcoxon's
    own rule), and tied ranks are averaged; SciPy's exact method allows for neither.
    """
    ordered = sorted((abs(difference), difference > 0) for difference in differences if difference)
    ways = Counter({0: 1})  # by twice the sum of the positive ranks, which is a whole number
    observed = below = 0
    for _, members in itertools.groupby(ordered, key=lambda pair: pair[0]):
        tied = list(members)
        doubled_rank = 2 * below + len(tied) + 1
        below += len(tied)
        for _, positive in tied:
            observed += doubled_rank * positive
            ways += Counter({total + doubled_rank: count for total, count in ways.items()})
    nearer_tail = min(observed, below * (below + 1) - observed)
    as_extreme = sum(count for total, count in ways.items() if total <= nearer_tail)
    return min(1.0, 2 * as_extreme / 2**below)


def seeds_needed(alpha: float, comparisons: int = 1) -> int:
    """The fewest seeds whose lowest possible p, 2 / 2**n, passes Holm's first step."""
    return next(seeds for seeds in itertools.count(1) if 2 / 2**seeds <= alpha / comparisons)
