"""Permutation tests: unpaired over seeds, paired over sentences, and against placebo runs."""

import functools
import itertools
import math
import statistics
from collections.abc import Sequence

import numpy as np

from .contrasts import Block, Floats, Inference, difference, estimate, ratio
from .estimates import POWER, Declined, Estimate, estimated

DRAWS = 9999
MOST_ENUMERATED = 200_000
_TIE = 1e-9
_OFF_CENTRE = 0.001
"""Placebo draws count as off centre if a t test of their mean gives a lower p."""


def seed_permutation(a: Floats, b: Floats) -> Inference:
    """Over every way to deal the scores to two systems: exact up to ten seeds against ten."""
    scores, observed = np.concatenate([a, b]), float(a.mean() - b.mean())
    exact = math.comb(len(scores), len(a)) <= MOST_ENUMERATED
    fewer, more = sorted((len(a), len(b)))
    first = _deals(len(scores), fewer, exact) @ scores
    dealt = first / fewer - (scores.sum() - first) / more
    extreme = int((abs(dealt) >= abs(observed) - _TIE).sum())
    p = extreme / len(dealt) if exact else (extreme + 1) / (len(dealt) + 1)
    return Inference("permutation", observed, p)


def permutation_seeds_needed(alpha: float, comparisons: int = 1) -> int:
    """The fewest seeds a side whose lowest possible p passes Holm's first step."""
    return next(n for n in itertools.count(1) if 2 / math.comb(2 * n, n) <= alpha / comparisons)


@functools.lru_cache(maxsize=4)
def _deals(total: int, first: int, exact: bool) -> Floats:
    """(deals, total): one where a score goes to the first system."""
    if exact:
        dealt = np.array(list(itertools.combinations(range(total), first)))
    else:
        orders = np.tile(np.arange(total), (DRAWS, 1))
        dealt = np.random.default_rng(0).permuted(orders, axis=1)[:, :first]
    marks = np.zeros((len(dealt), total))
    np.put_along_axis(marks, dealt, 1, axis=1)
    return marks


def sentence_permutation(a: Block, b: Block) -> Inference:
    """For one run each: swaps the two outputs of each sentence at random."""
    moved = np.stack([b.part[0] - a.part[0], b.whole[0] - a.whole[0]], axis=1)
    # Sentences that move the same counts are alike: only the number swapped of each kind matters.
    kinds, sizes = np.unique(moved, axis=0, return_counts=True)
    part, whole = (np.random.default_rng(0).binomial(sizes, 0.5, (DRAWS, len(sizes))) @ kinds).T
    swapped = ratio(a.part.sum() + part, a.whole.sum() + whole)
    swapped -= ratio(b.part.sum() - part, b.whole.sum() - whole)
    observed = estimate(difference(a, b))
    extreme = int((abs(swapped) >= abs(observed) - _TIE).sum())
    return Inference("sentence-permutation", observed, (extreme + 1) / (DRAWS + 1))


def placebo_test(
    observed: float, placebos: Sequence[float], confidence: float = 0.95, signed: bool = True
) -> Inference:
    """The interval is the observed value give or take the size that 5% of placebos reach.

    Where the draws are clearly off centre, all is measured from their centre. That is found with
    the observed value among them, which keeps the test exact. An F statistic is not `signed`.
    """
    centre = _centre([observed, *placebos]) if signed else 0.0
    observed, placebos = observed - centre, [value - centre for value in placebos]
    extreme = sum(abs(value) >= abs(observed) - _TIE for value in placebos)
    p = (extreme + 1) / (len(placebos) + 1)
    if not signed:
        return Inference("placebo", None, p)
    margin = _critical(placebos, 1 - confidence)
    if margin is None:
        return Inference("placebo", observed, p)
    return Inference("placebo", observed, p, observed - margin, observed + margin)


def placebo_estimate(observed: float, placebos: Sequence[float]) -> Estimate | Declined:
    """The observed value beyond the draws' mean, with their spread as its error.

    It assumes normal draws, and so gives an interval even where they stopped early.
    """
    if (draws := len(placebos)) < 2:
        return Declined("missing", observed)
    variance = np.var(placebos, ddof=1) * (1 + 1 / draws)
    beyond = observed - float(np.mean(placebos))
    return estimated(beyond, np.array([variance]), np.array([draws - 1.0]))


def placebo_detectable(placebos: Sequence[float], level: float) -> float | None:
    """The true difference that the placebo test at this level finds four times in five."""
    centre = _centre(placebos)
    placebos = [value - centre for value in placebos]
    if (critical := _critical(placebos, level)) is None:
        return None
    return critical + float(np.quantile([*placebos, *(-value for value in placebos)], POWER))


def placebo_settled(
    observed: float,
    placebos: Sequence[float],
    planned: int,
    level: float = 0.05,
    signed: bool = True,
) -> bool:
    """Whether p stays above `level` however the rest of the `planned` draws fall.

    Enough draws must lie on each side of a `signed` value, since later ones can move the centre.
    """
    enough = int(level * (planned + 1) + _TIE)
    above = sum(value >= observed for value in placebos)
    below = sum(value <= observed for value in placebos) if signed else above
    return len(placebos) >= planned or min(above, below) >= max(1, enough)


def _centre(values: Sequence[float]) -> float:
    if len(values) < 3:
        return 0.0
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    off = Estimate(float(np.mean(values)), error, len(values) - 1).p < _OFF_CENTRE
    return statistics.median_low(values) if off else 0.0


def placebos_needed(level: float) -> int:
    return math.ceil(1 / level - 1 - _TIE)


def _critical(placebos: Sequence[float], level: float) -> float | None:
    rank = int(level * (len(placebos) + 1) + _TIE)
    return sorted(map(abs, placebos))[-rank] if rank else None
