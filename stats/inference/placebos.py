"""A permutation test against placebo runs: the same study, trained on shuffled group labels."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .estimates import ALPHA, POWER, Declined, Estimate, estimated

_TIE = 1e-9
_OFF_CENTRE = 0.001
"""Placebo draws count as off centre if a t test of their mean gives a lower p."""


@dataclass(frozen=True)
class Draws:
    """An observed value among the values of the placebo draws. An F statistic is not `signed`."""

    observed: float
    placebos: Sequence[float]
    signed: bool = True

    @property
    def difference(self) -> float | None:
        return self.observed - self._centre if self.signed else None

    @property
    def p(self) -> float:
        return self._reaching(abs(self.observed - self._centre))

    def interval(self) -> tuple[float, float] | None:
        """The difference, give or take the size that 5% of the draws reach."""
        reach = _critical([value - self._centre for value in self.placebos], ALPHA)
        if reach is None or self.difference is None:
            return None
        return self.difference - reach, self.difference + reach

    def p_within(self, margin: float) -> float:
        """The p against a true difference of at least this size."""
        return self._reaching(margin - abs(self.observed - self._centre))

    def detectable(self, level: float) -> float | None:
        """The true difference that the test at this level finds four times in five."""
        centre = _centre(self.placebos)
        values = [value - centre for value in self.placebos]
        if (critical := _critical(values, level)) is None:
            return None
        return critical + float(np.quantile([*values, *(-value for value in values)], POWER))

    def settle(self, planned: int) -> bool:
        """Whether p stays above ALPHA however the rest of the `planned` draws fall.

        Enough draws must lie on each side of a signed value, since later ones can move the centre.
        """
        enough = int(ALPHA * (planned + 1) + _TIE)
        above = sum(value >= self.observed for value in self.placebos)
        below = sum(value <= self.observed for value in self.placebos) if self.signed else above
        return len(self.placebos) >= planned or min(above, below) >= max(1, enough)

    @functools.cached_property
    def _centre(self) -> float:
        """Found with the observed value among the draws, which keeps the test exact."""
        return _centre([self.observed, *self.placebos]) if self.signed else 0.0

    def _reaching(self, size: float) -> float:
        reaching = sum(abs(value - self._centre) >= size - _TIE for value in self.placebos)
        return (reaching + 1) / (len(self.placebos) + 1)


def placebo_estimate(observed: float, placebos: Sequence[float]) -> Estimate | Declined:
    """The observed value beyond the draws' mean, with their spread as its error.

    It assumes normal draws, and so gives an interval even where they stopped early.
    """
    if (draws := len(placebos)) < 2:
        return Declined("missing", observed)
    variance = np.var(placebos, ddof=1) * (1 + 1 / draws)
    beyond = observed - float(np.mean(placebos))
    return estimated(beyond, np.array([variance]), np.array([draws - 1.0]))


def placebos_needed(level: float) -> int:
    return math.ceil(1 / level - 1 - _TIE)


def _centre(values: Sequence[float]) -> float:
    """Zero, unless the values clearly lie elsewhere."""
    if len(values) < 3:
        return 0.0
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    off = Estimate(float(np.mean(values)), error, len(values) - 1).p < _OFF_CENTRE
    return statistics.median_low(values) if off else 0.0


def _critical(placebos: Sequence[float], level: float) -> float | None:
    rank = int(level * (len(placebos) + 1) + _TIE)
    return sorted(map(abs, placebos))[-rank] if rank else None
