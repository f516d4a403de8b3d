"""The error that comes from who is in the test set, found by leaving out one unit at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .covariance import Covariance
from .estimates import FEWEST_UNITS, Declined
from .runs import Floats


@dataclass(frozen=True)
class Fit:
    """A contrast's values on one sample of test text."""

    values: Floats
    shifts: Floats
    """(units, values): how far each value falls without each unit."""
    shares: Floats
    """(units, test sets): each unit's share of each set."""


def over_units(fits: Sequence[Fit]) -> Covariance:
    """Of the mean of these fits. A unit that several of them test is left out of all at once.

    A unit that is in several test sets counts with the one in which it weighs most. Unequal units
    count as fewer equal ones (Kish).
    """
    shifts = np.mean([_scale(fit.shares)[:, None] * fit.shifts for fit in fits], axis=0)
    shares = np.sum([fit.shares for fit in fits], axis=0)
    owners, sizes, parts, degrees = shares.argmax(axis=1), shares.sum(axis=1), [], []
    for test in range(shares.shape[1]):
        if (own := (owners == test) & (sizes > 0)).any():
            parts.append(shifts[own].T @ shifts[own])
            degrees.append(max(1.0, effective_units(sizes[own]) - 1))
    return Covariance(np.array(parts), np.array(degrees))


def too_few_units(fits: Sequence[Fit], tests: Sequence[str | None]) -> Declined | None:
    """A test set's units count over all fits, but leaving one out must leave some in each."""
    counts = np.count_nonzero(np.sum([fit.shares for fit in fits], axis=0), axis=0)
    if counts.min() < FEWEST_UNITS:
        return Declined("few units", group=tests[counts.argmin()], units=int(counts.min()))
    fewest = np.min([np.count_nonzero(fit.shares, axis=0) for fit in fits], axis=0)
    if fewest.min() < 2:
        return Declined("lone unit", group=tests[fewest.argmin()], units=1)
    return None


def effective_units(sizes: NDArray[Any]) -> float:
    """The number of equally large units that would give as steady a mean."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _scale(shares: Floats) -> Floats:
    units = np.count_nonzero(shares, axis=0)[shares.argmax(axis=1)]
    return np.asarray(np.sqrt(1 - 1 / units))
