"""The one estimator: from a contrast and its runs to the evidence that the judge reads."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from .contrast import Compares, Contrast
from .covariance import Covariance, leads, mean
from .estimates import ALPHA, Declined, Estimate, Overall, Test
from .jackknife import Fit, over_blocks, over_units, too_few_units
from .runs import Floats, Run
from .texts import Texts
from .units import BLOCK

Basis = Literal["single runs", "seeds", "splits", "halves", "placebos"]
"""The widest source of chance that a test covers besides the test units, from the narrowest."""


@dataclass(frozen=True)
class Evidence:
    """An estimate, before the correction for its family."""

    test: Test
    """With two sides, the first minus the second."""
    basis: Basis
    parts: Mapping[str, Estimate | Declined] = field(default_factory=dict)
    """Among three or more groups: each against the mean of the rest, or its own advantage."""
    replicated: bool = True
    """False if it rests on one run or one training sample a side, whose luck it cannot know."""
    runs: int = 0
    """The models that it rests on."""
    samples: int = 0
    """Their splits or repeats."""
    units: int = 0
    unit: str = "unit"
    """What the test text is a sample of: author, document or the like."""
    unfinished: bool = False
    """Whether more runs are planned."""
    placebos: Sequence[float] = ()
    """The `statistic` of each finished placebo draw. They take the place of the test's error."""
    draws: int = 0
    """The placebo draws that are planned."""
    share: float = 1.0
    """In a study in stages: the part of the error rate that this look may spend."""

    @property
    def confidence(self) -> float:
        """Of its interval, so that those of all looks hold together."""
        return 1 - ALPHA * self.share

    @property
    def statistic(self) -> float | None:
        return self.test.statistic if isinstance(self.test, Overall) else self.test.difference

    @property
    def has_own_error(self) -> bool:
        """Whether its error holds without placebos, so that their spread need not stand in."""
        return self.basis == "halves"

    @property
    def is_late(self) -> bool:
        """Whether it can claim nothing now, and may when the sweep has gone on."""
        missing = isinstance(self.test, Declined) and self.test.cause == "missing"
        return missing or (self.unfinished and not self.replicated)


class Sampling(ABC):
    """How a design's runs give a contrast's values, and what their luck adds to its error."""

    basis: Basis

    def __init__(self, contrast: Contrast, runs: Sequence[Run]) -> None:
        """`runs` are as `complete` leaves them."""
        self.contrast, self.runs, self.texts = contrast, runs, Texts(contrast, runs)
        self.unit = runs[0].tested[contrast.tests[0]].units.kind

    @staticmethod
    @abstractmethod
    def complete(contrast: Contrast, runs: Sequence[Run]) -> list[Run]:
        """Those of an unfinished sweep that can be used without favouring a side."""

    @abstractmethod
    def values(self, column: int) -> Floats | None:
        """None if some test set has nothing to score."""

    @abstractmethod
    def fits(self, column: int) -> list[Fit] | None:
        """Of which the values are the mean. None likewise."""

    @abstractmethod
    def error(
        self, column: int, fits: Sequence[Fit], units: Covariance, base: int | None = None
    ) -> Covariance:
        """The whole error, given the parts that come from the test units, which it begins with.

        With a `base`, it is that of the column's values less the base's, as the fits then are.
        """

    def unit_error(self, fits: Sequence[Fit]) -> Covariance:
        return (over_blocks if self.unit == BLOCK else over_units)(fits)


def less(by_column: Floats, column: int, base: int | None) -> Floats:
    return np.asarray(by_column[column] - (0 if base is None else by_column[base]))


def sampled_from(
    contrast: Contrast, runs: Sequence[Run], sampling: type[Sampling]
) -> Sampling | None:
    """None if too few of the runs are finished."""
    tested = [r for r in runs if r.row in contrast.rows and r.tested.keys() >= {*contrast.tests}]
    complete = sampling.complete(contrast, tested)
    return sampling(contrast, complete) if complete else None


def estimate(
    contrast: Contrast, runs: Sequence[Run], sampling: type[Sampling], columns: int = 1
) -> list[Evidence]:
    """The evidence in each column of the runs' counts."""
    if (sampled := sampled_from(contrast, runs, sampling)) is None:
        return [Evidence(Declined("missing"), sampling.basis)] * columns
    models, samples = len(sampled.runs), len({run.sample for run in sampled.runs})
    replicated = is_replicated(contrast.compares, sampled.basis)
    return [
        Evidence(test, sampled.basis, parts, replicated, models, samples, units, sampled.unit)
        for test, parts, units in (_tested(sampled, column) for column in range(columns))
    ]


def is_replicated(compares: Compares, basis: Basis) -> bool:
    """Two models always differ, and so do two training samples, whatever their labels mean.

    A gap between test groups is taken within each model, and needs no second one.
    """
    if compares.about_training:
        return basis not in ("single runs", "seeds")
    return basis != "single runs" or compares == Compares.TEST_GROUPS


def _tested(sampled: Sampling, column: int) -> tuple[Test, dict[str, Estimate | Declined], int]:
    contrast, unit = sampled.contrast, sampled.unit
    if (fits := sampled.fits(column)) is None:
        return Declined("nothing scored"), {}, 0
    values = np.mean([fit.values for fit in fits], axis=0)
    error = sampled.error(column, fits, sampled.unit_error(fits))
    test, each = (leads if contrast.compares.asks_for_leads else mean)(values, error)
    tests = [names[0] if len(contrast.texts) > 1 else None for names in contrast.texts]
    if declined := too_few_units(fits, tests):
        test = replace(declined, difference=test.difference)
        each = [replace(declined, difference=one.difference, unit=unit) for one in each]
    if isinstance(test, Declined):
        test = replace(test, unit=unit)
    units = np.count_nonzero(np.sum([fit.shares.sum(axis=1) for fit in fits], axis=0))
    return test, dict(zip(contrast.names, each, strict=True)) if each[2:] else {}, int(units)
