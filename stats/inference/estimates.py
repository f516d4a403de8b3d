"""What every estimator returns: a difference with its error, a joint test, or a refusal."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy import special

from .contrasts import NOTHING_SCORED, Floats, Inference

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

    def inference(self) -> Inference:
        return Inference("jackknife", self.difference, self.p, *self.interval())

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

    def inference(self) -> Inference:
        return Inference("jackknife", None, self.p)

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


Cause = Literal["missing", "nothing scored", "few units", "lone unit", "no spread"]


@dataclass(frozen=True)
class Declined:
    """Why there is no test. Only "missing" can be cured by letting the sweep go on."""

    cause: Cause
    difference: float | None = None
    group: str | None = None
    """The test set that is at fault, where one is."""
    units: int = 0
    """With "few units": how many it has."""

    @property
    def p(self) -> None:
        return None

    @property
    def reason(self) -> str:
        units = "author(s), document(s) or sentence(s)"
        return {
            "missing": "results are missing",
            "nothing scored": NOTHING_SCORED,
            "few units": f"a test set has {self.units} {units}; {FEWEST_UNITS} are needed",
            "lone unit": "a test set has one author, document or sentence in one of the splits",
            "no spread": (
                "the difference is the same in every unit and run, so its error is unknown"
            ),
        }[self.cause]

    def inference(self) -> Inference:
        return Inference("jackknife", self.difference, reason=self.reason)


def estimated(difference: float, variances: Floats, degrees: Floats) -> Estimate | Declined:
    """A difference whose variance is the sum of these parts."""
    variance, satterthwaite = combined(variances, degrees)
    if variance > NO_VARIANCE:
        return Estimate(difference, math.sqrt(variance), satterthwaite)
    if abs(difference) < 1e-9:
        return Estimate(difference, 0.0, 1.0)
    return Declined("no spread", difference)


@dataclass(frozen=True)
class GroupEffects:
    """The answer to one question about groups."""

    overall: Estimate | Overall | Declined
    """With two groups, the first minus the second. `own-group-advantage` is never `Overall`."""
    against_rest: dict[str, Estimate | Declined]
    """Each group against the plain mean of the others; or each group's own advantage."""
    runs: int = 0
    """The scores that it rests on."""
    samples: int = 0
    """The repeats or splits that it rests on."""
