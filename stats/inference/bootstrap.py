"""The Multi-Bootstrap of Sellam et al.: seeds and test units resampled together."""

import functools
import math
import weakref
import zlib

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .blocks import Block, Outcome, mean_difference
from .runs import Floats, Scored, ratio

DRAWS = 1999
FEWEST_EFFECTIVE_UNITS = 15
"""Below this, percentile intervals are too narrow."""
_AT_ONCE = 30_000

_drawn: weakref.WeakKeyDictionary[Block, Floats] = weakref.WeakKeyDictionary()
_of_runs: weakref.WeakKeyDictionary[Scored, dict[str, Floats]] = weakref.WeakKeyDictionary()


def bootstrap_test(a: Block, b: Block, fewest_units: float = FEWEST_EFFECTIVE_UNITS) -> Outcome:
    """A widened percentile interval. Systems share a test set's draws, and test sets a system's."""
    fewest, observed = min(a.effective_units, b.effective_units), mean_difference(a, b)
    if fewest < fewest_units:
        worth = math.floor(10 * fewest) / 10
        reason = f"a test set is worth {worth} equal units; {fewest_units:g} are needed"
        return Outcome(observed if fewest else None, reason=reason)
    draws = observed + _widening(fewest) * (_draws(a) - _draws(b) - observed)
    beyond_zero = min((draws <= 1e-9).sum(), (draws >= -1e-9).sum())
    low, high = map(float, np.quantile(draws, [0.025, 0.975]))
    p = min(1.0, 2 * (int(beyond_zero) + 1) / (DRAWS + 1))
    return Outcome(observed, p, low, high)


def _widening(units: float) -> float:
    """From the width that a known variance, divided by n, would give to that of a t interval."""
    degrees = max(1.0, units - 1)
    return float(special.stdtrit(degrees, 0.975) / special.ndtri(0.975)) * math.sqrt(
        1 + 1 / degrees
    )


def _draws(block: Block) -> Floats:
    if block not in _drawn:
        seeds = _seed_multiplicities(f"system {block.system}", len(block.scored))
        _drawn[block] = (_run_scores(block) * seeds.T).mean(axis=0)
    return _drawn[block]


def _run_scores(block: Block) -> Floats:
    """(seeds, draws). They are kept, since a run is in a block for each axis that is compared."""
    if any(block.test_on not in _of_runs.get(run, ()) for run in block.scored):
        part, whole = block.by_unit  # all systems have the same units, which keeps them paired
        units = _unit_multiplicities(f"test {block.test_on}", part.shape[1])
        sums = units @ np.concatenate([part, whole]).T.astype(np.float32)
        scores = ratio(*np.split(sums.T.astype(np.float64, order="C"), 2))
        for run, own in zip(block.scored, scores, strict=True):
            _of_runs.setdefault(run, {})[block.test_on] = own
    return np.array([_of_runs[run][block.test_on] for run in block.scored])


def _multiplicities(name: str, size: int) -> NDArray[np.float32]:
    """(draws, size): how often each item is taken. The name seeds them, so reports repeat."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    taken = np.empty((DRAWS, size), np.float32)
    step = max(1, _AT_ONCE // size)
    for rows in (taken[first : first + step] for first in range(0, DRAWS, step)):
        drawn = rng.integers(size, size=rows.shape) + size * np.arange(len(rows))[:, None]
        rows[:] = np.bincount(drawn.ravel(), minlength=rows.size).reshape(rows.shape)
    return taken


_unit_multiplicities = functools.lru_cache(maxsize=6)(_multiplicities)  # 40 MB at 5,000 units
_seed_multiplicities = functools.lru_cache(maxsize=256)(_multiplicities)
