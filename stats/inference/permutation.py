"""Permutation tests: unpaired over seeds, and paired over sentences."""

import functools
import itertools
import math

import numpy as np

from .blocks import Block, Outcome, mean_difference
from .runs import Floats, ratio

DRAWS = 9999
MOST_ENUMERATED = 200_000
_TIE = 1e-9


def seed_permutation(a: Floats, b: Floats) -> Outcome:
    """Over every way to deal the scores to two systems: exact up to ten seeds against ten."""
    scores, observed = np.concatenate([a, b]), float(a.mean() - b.mean())
    exact = math.comb(len(scores), len(a)) <= MOST_ENUMERATED
    fewer, more = sorted((len(a), len(b)))
    first = _deals(len(scores), fewer, exact) @ scores
    dealt = first / fewer - (scores.sum() - first) / more
    extreme = int((abs(dealt) >= abs(observed) - _TIE).sum())
    p = extreme / len(dealt) if exact else (extreme + 1) / (len(dealt) + 1)
    return Outcome(observed, p)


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


def sentence_permutation(a: Block, b: Block) -> Outcome:
    """For one run each: swaps the two outputs of each sentence at random."""
    moved = np.stack([b.part[0] - a.part[0], b.whole[0] - a.whole[0]], axis=1)
    # Sentences that move the same counts are alike: only the number swapped of each kind matters.
    kinds, sizes = np.unique(moved, axis=0, return_counts=True)
    part, whole = (np.random.default_rng(0).binomial(sizes, 0.5, (DRAWS, len(sizes))) @ kinds).T
    swapped = ratio(a.part.sum() + part, a.whole.sum() + whole)
    swapped -= ratio(b.part.sum() - part, b.whole.sum() - whole)
    observed = mean_difference(a, b)
    extreme = int((abs(swapped) >= abs(observed) - _TIE).sum())
    return Outcome(observed, (extreme + 1) / (DRAWS + 1))
