"""Adding runs in stages: each look's share of the error rate, and whether going on is worth it.

The shares add up to one, so the chance of a false claim at any look is at most ALPHA, however the
looks are correlated and whichever of them is the last.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from .estimates import NO_VARIANCE, Estimate, combined

SHARES = (0.15, 0.20, 0.65)
HOPELESS = 0.2
"""A finding whose chance of a verdict at the last look is below this asks for no more runs."""


@dataclass(frozen=True)
class ErrorParts:
    """With n runs a side, an estimate's variance is `text + per_run / n`."""

    text: float
    per_run: float


def error_parts(found: Estimate, without_each_run: Sequence[Estimate]) -> ErrorParts:
    """From how much the variance grows when one run is left out, whatever the design."""
    runs, variance = len(without_each_run), found.error**2
    growth = statistics.fmean(one.error**2 for one in without_each_run) - variance
    of_runs = min(variance, max(0.0, growth * (runs - 1)))
    return ErrorParts(variance - of_runs, of_runs * runs)


def chance_of_a_verdict(
    difference: float,
    parts: ErrorParts,
    runs: int,
    last: int,
    units: int,
    level: float,
    margin: float | None,
) -> float:
    """That `last` runs will show a difference, or one inside the margin, given the first `runs`.

    The last estimate will lie around today's as a t variable. `level` is the finding's share of
    ALPHA in its family, and `units` counts its test units.
    """
    variances = np.array([parts.text, parts.per_run / last])
    variance, degrees = combined(variances, np.array([max(1, units - 1), 2 * last - 2]))
    reach = float(special.stdtrit(degrees, 1 - level * SHARES[-1] / 2)) * math.sqrt(variance)
    scale = math.sqrt(max(NO_VARIANCE, parts.per_run * (1 / runs - 1 / last)))

    def within(size: float) -> float:
        low, high = special.stdtr(2 * runs - 2, (np.array([-size, size]) - difference) / scale)
        return float(high - low)

    room = max(0.0, (margin or 0.0) - reach)
    return 1 - within(reach) + within(min(reach, room))
