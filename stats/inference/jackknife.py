"""A t test whose error comes from leaving out test units, and from seeds or splits."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import special

from ...datasets.sampling.partition import HELD_OUT_SHARE
from .contrasts import NOTHING_SCORED, Contrast, Floats, Inference, estimate, is_scored, ratio

FEWEST_UNITS = 3
POWER = 0.8
TRAINING_SHARE = 1 - 2 * HELD_OUT_SHARE


@dataclass(frozen=True)
class Jackknife:
    difference: float
    error: float
    degrees: float

    def inference(self) -> Inference:
        margin = self._quantile(0.975) * self.error
        if self.error > 0:
            p = 2 * float(special.stdtr(self.degrees, -abs(self.difference) / self.error))
        else:
            p = float(math.isclose(self.difference, 0, abs_tol=1e-9))
        low, high = self.difference - margin, self.difference + margin
        return Inference("jackknife", self.difference, p, low, high)

    def detectable(self, level: float) -> float:
        """The true difference that a test at this level finds four times in five."""
        return (self._quantile(1 - level / 2) + self._quantile(POWER)) * self.error

    def _quantile(self, share: float) -> float:
        return float(special.stdtrit(self.degrees, share))


def jackknife(contrast: Contrast, *, shared_training: float = 0.0) -> Jackknife | Inference:
    """The estimate with its error; or the refusal, where the test sets have too few units.

    `shared_training` is the share f of a corpus that each split trains on, for a contrast that
    the luck of the training sample moves. Splits then vary by only 1 - f of that luck's variance,
    and the other f is common to them all, so f / (1 - f) times their variance is added.
    """
    if not is_scored(contrast):
        return Inference("jackknife", None, reason=NOTHING_SCORED)
    if reason := _too_few_units(contrast):
        return Inference("jackknife", estimate(contrast), reason=reason)
    components = _unit_components(contrast) + _run_components(contrast, shared_training)
    variance = sum(part for part, _ in components)
    if variance < 1e-18:
        if abs(estimate(contrast)) < 1e-9:
            return Jackknife(estimate(contrast), 0.0, 1.0)
        reason = "the difference is the same in every unit and run, so its error is unknown"
        return Inference("jackknife", estimate(contrast), reason=reason)
    satterthwaite = variance**2 / sum(part**2 / degrees for part, degrees in components)
    return Jackknife(estimate(contrast), math.sqrt(variance), satterthwaite)


def jackknife_test(contrast: Contrast) -> Inference:
    found = jackknife(contrast)
    return found.inference() if isinstance(found, Jackknife) else found


def _too_few_units(contrast: Contrast) -> str:
    """A test set's units count over all splits, but leaving one out must leave some in each."""
    tests = defaultdict(list)
    for _, block in contrast:
        tests[block.test_on].append(block.by_unit[0])
    overall = min(len(np.unique(np.concatenate(units))) for units in tests.values())
    if overall < FEWEST_UNITS:
        units = "author(s), document(s) or sentence(s)"
        return f"a test set has {overall} {units}; {FEWEST_UNITS} are needed"
    if any(len(block.by_unit[0]) < 2 for _, block in contrast):
        return "a test set has one author, document or sentence in one of the splits"
    return ""


def _unit_components(contrast: Contrast) -> list[tuple[float, float]]:
    """Variance and degrees of freedom per test set. A unit is left out of all blocks at once."""
    tests = list(dict.fromkeys(block.test_on for _, block in contrast))
    units, shifts, shares, owners = [], [], [], []
    for weight, block in contrast:
        own, part, whole = block.by_unit
        without = ratio(part.sum(1, keepdims=True) - part, whole.sum(1, keepdims=True) - whole)
        scale = weight * math.sqrt(1 - 1 / len(own))
        units.append(own)
        shifts.append(scale * (block.scores.mean() - without.mean(axis=0)))
        shares.append(abs(weight) * whole.sum(axis=0) / whole.sum())
        owners.append(np.full(len(own), tests.index(block.test_on)))
    _, first, places = np.unique(np.concatenate(units), return_index=True, return_inverse=True)
    shift, share = (np.bincount(places, np.concatenate(values)) for values in (shifts, shares))
    owner = np.concatenate(owners)[first]
    components = []
    for test in np.unique(owner):
        sizes = share[owner == test]
        effective = sizes.sum() ** 2 / (sizes**2).sum()
        components.append((float((shift[owner == test] ** 2).sum()), max(1.0, effective - 1)))
    return components


def _run_components(contrast: Contrast, shared_training: float) -> list[tuple[float, float]]:
    """Over splits if there are several, which covers their seeds; else over each system's seeds."""
    by_split: defaultdict[int, float] = defaultdict(float)
    by_seed: defaultdict[tuple[str, tuple[int, ...]], Floats] = defaultdict(lambda: np.zeros(1))
    for weight, block in contrast:
        by_split[block.split] += weight * block.scores.mean()
        by_seed[block.system, block.seeds] = (
            by_seed[block.system, block.seeds] + weight * block.scores
        )
    if (splits := len(by_split)) > 1:
        between = float(np.var(splits * np.array(list(by_split.values())), ddof=1))
        return [(between * (1 / splits + shared_training / (1 - shared_training)), splits - 1.0)]
    samples = [values for values in by_seed.values() if len(values) > 1]
    return [(float(values.var(ddof=1)) / len(values), len(values) - 1.0) for values in samples]
