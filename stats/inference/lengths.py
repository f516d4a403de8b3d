"""Groups' scores at equal sentence length, from a weighted regression on group and length."""

import math
from dataclasses import dataclass

import numpy as np

from .runs import Floats, Ints

_CHUNK = 500_000
"""The most numbers in one table of units by groups by strata."""


@dataclass(frozen=True)
class Rows:
    """Counts, each with the place of its unit, its group and its stratum of length."""

    unit: Ints
    group: Ints
    stratum: Ints
    part: Floats
    whole: Floats

    def of(self, column: int) -> "Rows":
        """From counts of (columns, rows): one column's, without the rows that are empty in it."""
        kept = np.flatnonzero(self.whole[column])
        columns = self.unit, self.group, self.stratum, self.part[column], self.whole[column]
        return Rows(*(own[kept] for own in columns))  # type: ignore[arg-type]


def values_at_equal_length(rows: Rows, groups: int) -> Floats | None:
    """The groups' scores about their mean. None if lengths in common do not link all groups."""
    strata = int(rows.stratum.max(initial=0)) + 1
    part, whole = (
        _summed(rows.group * strata + rows.stratum, counts, (1, groups, strata))
        for counts in (rows.part, rows.whole)
    )
    linked = np.linalg.eigvalsh(_normal_equations(part, whole)[0][0])[0] >= 1e-6
    return fitted(part, whole)[0] if linked else None


def scores_at_equal_length(rows: Rows, units: int, groups: int) -> tuple[Floats, Floats] | None:
    """The groups' scores about their mean, and (units, groups): their fall without each unit.

    The regression is fitted anew without each unit. With two groups it weights each stratum by
    the harmonic mean of its words.
    """
    if (scores := values_at_equal_length(rows, groups)) is None:
        return None
    used = np.bincount(rows.stratum) > 0
    strata = int(used.sum())
    size = groups * strata
    column = rows.group * strata + (np.cumsum(used) - 1)[rows.stratum]
    part, whole = (
        _summed(column, counts, (1, groups, strata)) for counts in (rows.part, rows.whole)
    )
    shifts = []
    step = max(1, _CHUNK // (groups * max(groups, strata)))
    for first in range(0, units, step):
        count = min(step, units - first)
        chosen = np.flatnonzero((rows.unit >= first) & (rows.unit < first + count))
        places = (rows.unit[chosen] - first) * size + column[chosen]
        own_part, own_whole = (
            _summed(places, counts[chosen], (count, groups, strata))
            for counts in (rows.part, rows.whole)
        )
        shifts.append(scores - fitted(part - own_part, whole - own_whole))
    return scores, np.concatenate(shifts)


def shares_at_equal_length(rows: Rows, units: int, groups: int) -> Floats:
    """(units, groups): each unit's share of its group, as the regression weighs its words."""
    strata = int(rows.stratum.max()) + 1
    words = _summed(rows.group * strata + rows.stratum, rows.whole, (groups, strata))
    others = 1 - words / np.maximum(1e-9, words.sum(axis=0))
    weighted = rows.whole * others[rows.group, rows.stratum]
    shares = _summed(rows.unit * groups + rows.group, weighted, (units, groups))
    return np.asarray(shares / shares.sum(axis=0))


def _summed(places: Ints, counts: Floats, shape: tuple[int, ...]) -> Floats:
    return np.asarray(np.bincount(places, counts, math.prod(shape)), np.float64).reshape(shape)


def _normal_equations(part: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """For tables of (fits, groups, strata), with the strata's own effects solved for."""
    shares = whole / np.maximum(1e-6, whole.sum(axis=1, keepdims=True))
    matrix = whole.sum(axis=2)[..., None] * np.eye(whole.shape[1]) - shares @ whole.swapaxes(1, 2)
    excess = (part - shares * part.sum(axis=1, keepdims=True)).sum(axis=2)
    return matrix + 1, 100 * excess  # the ones make the scores sum to zero


def fitted(part: Floats, whole: Floats) -> Floats:
    """From tables of (fits, groups, strata) to each fit's scores about their mean."""
    matrix, excess = _normal_equations(part, whole)
    # Without the one unit that links it to the rest, a group falls to the mean.
    matrix += 1e-7 * np.eye(whole.shape[1])
    return np.asarray(np.linalg.solve(matrix, excess[..., None])[..., 0])
