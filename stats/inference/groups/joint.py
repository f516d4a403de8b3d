"""One value per group with their joint error, and the tests that follow from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..contrasts import Floats
from ..estimates import NO_VARIANCE, Declined, Estimate, GroupEffects, Overall, estimated


@dataclass(frozen=True)
class Covariance:
    """A sum of parts that were estimated independently."""

    parts: Floats
    """(parts, values, values)"""
    degrees: Floats

    def __add__(self, other: "Covariance") -> "Covariance":
        parts = np.concatenate([self.parts, other.parts])
        return Covariance(parts, np.concatenate([self.degrees, other.degrees]))

    def times(self, factor: float) -> "Covariance":
        return replace(self, parts=factor * self.parts)

    def of(self, weights: Floats) -> Floats:
        """Each part's variance of this weighted sum of the values."""
        return np.asarray(np.maximum(0, self.parts @ weights @ weights))


def independent(variances: Floats, degrees: Floats) -> Covariance:
    """Of values whose errors have nothing in common."""
    return Covariance(
        variances[:, None, None] * np.array(list(map(np.diag, np.eye(len(degrees))))), degrees
    )


def between(samples: Floats) -> Covariance:
    """Of the mean of (samples, values)."""
    centred, count = samples - samples.mean(axis=0), len(samples)
    return Covariance((centred.T @ centred / (count * (count - 1)))[None], np.array([count - 1.0]))


def over_units(shifts: Floats, shares: Floats) -> Covariance:
    """The jackknife's, from how far leaving out each unit shifts the values: (units, values).

    `shares` (units, test sets) is each unit's share of each set. A unit that is in several counts
    with the one in which it weighs most, and unequal units count as fewer equal ones (Kish).
    """
    owners, sizes, parts, degrees = shares.argmax(axis=1), shares.sum(axis=1), [], []
    for test in range(shares.shape[1]):
        if (own := (owners == test) & (sizes > 0)).any():
            units = np.count_nonzero(shares[:, test])
            parts.append((1 - 1 / units) * shifts[own].T @ shifts[own])
            degrees.append(max(1.0, effective_units(sizes[own]) - 1))
    return Covariance(np.array(parts), np.array(degrees))


def effective_units(sizes: Floats) -> float:
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def weighted_sum(values: Floats, error: Covariance, weights: Floats) -> Estimate | Declined:
    return estimated(float(weights @ values), error.of(weights), error.degrees)


def differences(values: Floats, error: Covariance, groups: Sequence[str]) -> GroupEffects:
    """Whether the groups' values differ at all, and each one's lead over the mean of the rest."""
    leads = (len(groups) * np.eye(len(groups)) - 1) / (len(groups) - 1)
    each = {g: weighted_sum(values, error, lead) for g, lead in zip(groups, leads, strict=True)}
    return GroupEffects(each[groups[0]] if len(groups) == 2 else _overall(values, error), each)


def advantages(values: Floats, error: Covariance, groups: Sequence[str]) -> GroupEffects:
    """The mean of the groups' values, and each by itself."""
    alone = np.eye(len(groups))
    each = {g: weighted_sum(values, error, row) for g, row in zip(groups, alone, strict=True)}
    return GroupEffects(weighted_sum(values, error, alone.mean(axis=0)), each)


def refused(declined: Declined, groups: Sequence[str]) -> GroupEffects:
    return GroupEffects(declined, dict.fromkeys(groups, replace(declined, difference=None)))


def _overall(values: Floats, error: Covariance) -> Overall | Declined:
    """Wald's statistic as Hotelling's T², with the degrees of freedom that match its variance.

    Like Welch's analysis of variance it allows unequal errors, and it holds its level better
    where many groups have few units each.
    """
    rank = len(values) - 1
    contrasts = np.eye(rank + 1)[1:] - np.eye(rank + 1)[0]
    gaps, parts = contrasts @ values, contrasts @ error.parts @ contrasts.T
    spreads = np.linalg.eigvalsh(parts.sum(axis=0))
    if spreads[0] <= max(NO_VARIANCE, 1e-12 * spreads[-1]):
        return Overall(0.0, rank, 1.0, 0.0) if abs(gaps).max() < 1e-9 else Declined("no spread")
    precision = np.linalg.inv(parts.sum(axis=0))
    shares = precision @ parts
    unsteady = np.einsum("pij,pji->p", shares, shares) + np.einsum("pii->p", shares) ** 2
    wishart = max(rank, rank * (rank + 1) / float((unsteady / error.degrees).sum()))
    degrees = wishart - rank + 1
    scale = degrees / (wishart * rank)
    # An estimated precision is too high by the factor wishart / degrees.
    variance = np.mean(1 / np.diag(contrasts.T @ precision @ contrasts)) * wishart / degrees
    return Overall(scale * float(gaps @ precision @ gaps), rank, degrees, math.sqrt(variance))
