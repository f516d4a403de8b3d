"""The error that comes from who is in the test set, found by leaving out one unit at a time."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .covariance import Covariance
from .estimates import FEWEST_UNITS, NO_VARIANCE, Declined
from .runs import Floats

_MOST_ALIKE = 0.8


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
    shifts = _total([_scale(fit.shares)[:, None] * fit.shifts for fit in fits]) / len(fits)
    shares = _total([fit.shares for fit in fits])
    owners, sizes, parts, degrees = shares.argmax(axis=1), shares.sum(axis=1), [], []
    owners[sizes <= 0] = -1
    for test in range(shares.shape[1]):
        if len(own := shifts[chosen := owners == test]):
            parts.append(own.T @ own)
            degrees.append(max(1.0, effective_units(sizes[chosen]) - 1))
    return Covariance(np.array(parts), np.array(degrees))


def over_blocks(fits: Sequence[Fit]) -> Covariance:
    """As `over_units`, for blocks in their order.

    Documents that are longer than a block make neighbours alike. With a correlation r between
    them, the blocks count as (1 - r) / (1 + r) times as many (Bayley and Hammersley 1946).
    """
    error = over_units(fits)
    shifts = np.mean([fit.shifts for fit in fits], axis=0)
    if (total := float((shifts**2).sum())) <= NO_VARIANCE:
        return error
    found = float((shifts[1:] * shifts[:-1]).sum()) / total
    unbiased = found + (1 + 3 * found) / len(shifts)  # Kendall (1954)
    alike = min(max(0.0, unbiased), _MOST_ALIKE)
    factor = (1 + alike) / (1 - alike)
    degrees = np.maximum(np.minimum(2.0, error.degrees), (error.degrees + 1) / factor - 1)
    return Covariance(factor * error.parts, degrees)


def too_few_units(fits: Sequence[Fit], tests: Sequence[str | None]) -> Declined | None:
    """A test set's units count over all fits, but leaving one out must leave some in each."""
    counts = (_total([fit.shares for fit in fits]) != 0).sum(axis=0)
    if counts.min() < FEWEST_UNITS:
        return Declined("few units", group=tests[counts.argmin()], units=int(counts.min()))
    fewest = functools.reduce(np.minimum, ((fit.shares != 0).sum(axis=0) for fit in fits))
    if fewest.min() < 2:
        return Declined("lone unit", group=tests[fewest.argmin()], units=1)
    return None


def effective_units(sizes: NDArray[Any]) -> float:
    """The number of equally large units that would give as steady a mean."""
    return float(sizes.sum() ** 2 / np.vdot(sizes, sizes))


def _scale(shares: Floats) -> Floats:
    units = (shares != 0).sum(axis=0)[shares.argmax(axis=1)]
    return np.asarray(np.sqrt(1 - 1 / units))


def _total(tables: Sequence[Floats]) -> Floats:
    """Mostly of one small table, many thousand times, where NumPy's sum is slow."""
    return functools.reduce(np.add, tables)
