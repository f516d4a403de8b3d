"""What the estimator returns: a difference with its error, a joint test, or a refusal."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy import special

from .runs import Floats
from .units import BLOCK, FEWEST_IN_A_BLOCK

ALPHA = 0.05
FEWEST_UNITS = 3
POWER = 0.8
NO_VARIANCE = 1e-18
_BLIND_FROM = 25.0


@dataclass(frozen=True)
class Estimate:
    """A difference in points, with the standard error and degrees of freedom of its t test."""

    difference: float
    error: float
    degrees: float

    @property
    def p(self) -> float:
        if self.error > 0:
            return 2 * float(special.stdtr(self.degrees, -abs(self.difference) / self.error))
        return float(math.isclose(self.difference, 0, abs_tol=1e-9))

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        margin = self._quantile((1 + confidence) / 2) * self.error
        return self.difference - margin, self.difference + margin

    def p_within(self, margin: float) -> float:
        """The p against a true difference of at least this size: twice the larger one-sided p.

        It is under 5% exactly when the 95% interval lies within the margin.
        """
        room = margin - abs(self.difference)
        if self.error > 0:
            return min(1.0, 2 * float(special.stdtr(self.degrees, -room / self.error)))
        return float(room <= 0)

    def detectable(self, level: float) -> float:
        """The true difference that a test at this level finds four times in five."""
        return (self._quantile(1 - level / 2) + self._quantile(POWER)) * self.error

    def _quantile(self, share: float) -> float:
        return float(special.stdtrit(self.degrees, share))


@dataclass(frozen=True)
class Overall:
    """An F test of whether any of three or more groups differs. It has no signed size."""

    statistic: float
    between: float
    """The numerator's degrees of freedom."""
    degrees: float
    shift: float
    """A typical group that lies this far from the rest adds 1 to the test's noncentrality."""

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.between, self.degrees, self.statistic))

    @property
    def difference(self) -> None:
        return None

    def detectable(self, level: float) -> float:
        """How far a typical group must lie from the rest to be found four times in five."""
        critical = special.fdtri(self.between, self.degrees, 1 - level)
        noncentrality = special.ncfdtrinc(self.between, self.degrees, 1 - POWER, critical)
        return self.shift * math.sqrt(noncentrality)


def is_absurd(detectable: float) -> bool:
    """Whether a detectable size is beyond any plausible difference, and so not worth stating."""
    return not detectable < _BLIND_FROM


def combined(variances: Floats, degrees: Floats) -> tuple[float, float]:
    """The sum of independent variances, and its degrees of freedom (Satterthwaite)."""
    total = float(variances.sum())
    return total, (total**2 / float((variances**2 / degrees).sum()) if total > NO_VARIANCE else 1.0)


Cause = Literal[
    "missing",
    "nothing scored",
    "few units",
    "lone unit",
    "no spread",
    "no ids",
    "authors lost",
    "dealt finer",
    "few placebos",
]
_REASONS: dict[Cause, str] = {
    "missing": "results are missing",
    "nothing scored": (
        "a test set has nothing to score, or no sentence length in common with the other"
    ),
    "few units": "{group} has {units} {unit}(s), and {fewest} are needed",
    "lone unit": "{group} has one {unit} in one of the splits, and 2 are needed in each",
    "no spread": "the difference is the same in every {unit} and run, so its error is unknown",
    "no ids": (
        "the sentences name no author or document, so a difference between groups cannot be told "
        "from one between a few people"
    ),
    "authors lost": "the stored test sets do not name their authors; run the study again",
    "dealt finer": (
        "models were tested on {unit}s that they were trained on, which looks like an advantage "
        "of their group"
    ),
    "few placebos": (
        "{units} placebo draws cannot reach significance in this family of findings, and "
        "{fewest} would"
    ),
}


@dataclass(frozen=True)
class Declined:
    """Why there is no test. Only "missing" can be cured by letting the sweep go on."""

    cause: Cause
    difference: float | None = None
    group: str | None = None
    """The test set that is at fault, where one is."""
    units: int = 0
    """How many units or placebo draws there are, where they are too few."""
    fewest: int = FEWEST_UNITS
    unit: str = "unit"

    @property
    def p(self) -> None:
        return None

    @property
    def reason(self) -> str:
        group = f"the test set of {self.group}" if self.group else "the test set"
        if self.cause == "few units" and self.unit == BLOCK:
            return f"{group} is too small: {self.fewest * FEWEST_IN_A_BLOCK} sentences are needed"
        return _REASONS[self.cause].format_map(vars(self) | {"group": group})


Test = Estimate | Overall | Declined


def estimated(difference: float, variances: Floats, degrees: Floats) -> Estimate | Declined:
    """A difference whose variance is the sum of these parts."""
    variance, satterthwaite = combined(variances, degrees)
    if variance > NO_VARIANCE:
        return Estimate(difference, math.sqrt(variance), satterthwaite)
    if abs(difference) < 1e-9:
        return Estimate(difference, 0.0, 1.0)
    return Declined("no spread", difference)
