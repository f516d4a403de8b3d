"""The joint error of a contrast's values, and the tests that follow from it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .estimates import NO_VARIANCE, Declined, Estimate, Overall, Test, estimated
from .runs import Floats


@dataclass(frozen=True)
class Covariance:
    """A sum of parts that were estimated independently."""

    parts: Floats
    """(parts, values, values)"""
    degrees: Floats
    most_degrees: float = math.inf
    """No test that rests on it has more degrees of freedom."""

    def __add__(self, other: "Covariance") -> "Covariance":
        parts = np.concatenate([self.parts, other.parts])
        degrees = np.concatenate([self.degrees, other.degrees])
        return Covariance(parts, degrees, min(self.most_degrees, other.most_degrees))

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
    centred, count = samples - samples.sum(axis=0) / len(samples), len(samples)
    return Covariance((centred.T @ centred / (count * (count - 1)))[None], np.array([count - 1.0]))


def weighted_sum(values: Floats, error: Covariance, weights: Floats) -> Estimate | Declined:
    found = estimated(float(weights @ values), error.of(weights), error.degrees)
    if isinstance(found, Declined):
        return found
    return replace(found, degrees=min(found.degrees, error.most_degrees))


def lead_weights(count: int) -> Floats:
    """A row for each value, against the mean of the rest."""
    return np.asarray((count * np.eye(count) - 1) / (count - 1))


def leads(values: Floats, error: Covariance) -> tuple[Test, list[Estimate | Declined]]:
    """Whether the values differ at all, and each one's lead over the mean of the rest."""
    count = len(values)
    each = [weighted_sum(values, error, row) for row in lead_weights(count)]
    return each[0] if count == 2 else _overall(values, error), each


def mean(values: Floats, error: Covariance) -> tuple[Test, list[Estimate | Declined]]:
    """The mean of the values, and each by itself."""
    alone = np.eye(len(values))
    each = [weighted_sum(values, error, row) for row in alone]
    return weighted_sum(values, error, alone.mean(axis=0)), each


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
