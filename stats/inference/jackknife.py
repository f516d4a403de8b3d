"""A t test whose error comes from leaving out test units, and from seeds or splits."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...datasets.sampling.partition import HELD_OUT_SHARE
from .contrasts import Contrast, Floats, Inference, estimate, is_scored
from .estimates import FEWEST_UNITS, Declined, Estimate, estimated

TRAINING_SHARE = 1 - 2 * HELD_OUT_SHARE


Jackknife = Estimate


def jackknife(contrast: Contrast, *, shared_training: float = 0.0) -> Estimate | Inference:
    """As `jackknife_estimate`, with a refusal as a row of the tests' table."""
    found = jackknife_estimate(contrast, shared_training)
    return found.inference() if isinstance(found, Declined) else found


def jackknife_estimate(contrast: Contrast, shared_training: float = 0.0) -> Estimate | Declined:
    """The estimate with its error; or the refusal, where the test sets have too few units.

    `shared_training` is the share f of a corpus that each split trains on, for a contrast that
    the luck of the training sample moves. Splits then vary by only 1 - f of that luck's variance,
    and the other f is common to them all, so f / (1 - f) times their variance is added.
    """
    if not is_scored(contrast):
        return Declined("nothing scored")
    if declined := too_few_units(contrast):
        return replace(declined, difference=estimate(contrast))
    components = _unit_components(contrast) + _run_components(contrast, shared_training)
    found = estimated(estimate(contrast), *np.array(components).T)
    if shared_training and isinstance(found, Estimate):
        # Splits that agree by chance would else borrow the test units' degrees of freedom.
        splits = len({block.split for _, block in contrast})
        return replace(found, degrees=min(found.degrees, max(1, splits - 1)))
    return found


def jackknife_test(contrast: Contrast) -> Inference:
    return jackknife_estimate(contrast).inference()


def too_few_units(contrast: Contrast) -> Declined | None:
    """A test set's units count over all splits, but leaving one out must leave some in each."""
    tests = defaultdict(list)
    for _, block in contrast:
        tests[block.test_on].append(block.by_unit[0])
    counts = {test: len(np.unique(np.concatenate(units))) for test, units in tests.items()}
    smallest = min(counts, key=counts.__getitem__)
    if counts[smallest] < FEWEST_UNITS:
        return Declined("few units", group=smallest, units=counts[smallest])
    lone = [block.test_on for _, block in contrast if len(block.by_unit[0]) < 2]
    return Declined("lone unit", group=lone[0]) if lone else None


def _unit_components(contrast: Contrast) -> list[tuple[float, float]]:
    """Variance and degrees of freedom per test set. A unit is left out of all blocks at once."""
    tests = list(dict.fromkeys(block.test_on for _, block in contrast))
    units, shifts, shares, owners = [], [], [], []
    for weight, block in contrast:
        own, _, whole = block.by_unit
        scale = weight * math.sqrt(1 - 1 / len(own))
        units.append(own)
        shifts.append(scale * block.unit_shifts)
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
