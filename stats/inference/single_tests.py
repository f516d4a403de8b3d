"""The tests that papers report: two systems on one test set, by each method."""

from fractions import Fraction

import numpy as np

from .blocks import Block, Outcome, mean_difference
from .bootstrap import bootstrap_test
from .contrast import system_difference
from .estimates import Declined, Estimate
from .estimator import estimate
from .permutation import seed_permutation, sentence_permutation
from .runs import Scored, exact_ratio
from .splits import Splits
from .wilcoxon import wilcoxon_p

SEED_METHODS = ("wilcoxon", "permutation")
METHODS = (*SEED_METHODS, "bootstrap", "jackknife", "sentence-permutation")


def compare(a: Block | None, b: Block | None, method: str) -> Outcome:
    """Of a minus b. None stands for a system without results."""
    if a is None or b is None:
        return Outcome(None, reason=Declined("missing").reason)
    seeds = len(a.seeds), len(b.seeds)
    if method == "wilcoxon":
        return _wilcoxon(a, b)
    if method == "bootstrap":
        return bootstrap_test(a, b)
    if method == "jackknife":
        return _jackknife(a, b)
    if method == "permutation" and min(seeds) > 1:
        return seed_permutation(a.scores, b.scores)
    if method == "sentence-permutation" and max(seeds) == 1:
        return sentence_permutation(a, b)
    reason = "fewer than two seeds" if method == "permutation" else "it is for single runs"
    return Outcome(mean_difference(a, b), reason=reason)


def _jackknife(a: Block, b: Block) -> Outcome:
    contrast = system_difference("a", "b", [a.test_on])
    test = estimate(contrast, a.runs("a") + b.runs("b"), Splits)[0].test
    if isinstance(test, Estimate):
        return Outcome(test.difference, test.p, *test.interval())
    assert isinstance(test, Declined)
    return Outcome(test.difference, reason=test.reason)


def _wilcoxon(a: Block, b: Block) -> Outcome:
    second = dict(zip(b.seeds, b.scored, strict=True))
    pairs = [
        _exact_score(first, second[seed]) - _exact_score(second[seed], first)
        for seed, first in zip(a.seeds, a.scored, strict=True)
        if seed in second
    ]
    mean = float(sum(pairs) / len(pairs)) if pairs else None
    if len(pairs) < 2:
        return Outcome(mean, reason="fewer than two seeds in common")
    return Outcome(mean, wilcoxon_p(pairs))


def _exact_score(run: Scored, other: Scored) -> Fraction:
    """On the units that both were tested on. Under halves, a group's own model has fewer."""
    if run.units is other.units:
        return run.exact
    return exact_ratio(*run.by_unit[..., np.isin(run.units.distinct[0], other.units.distinct[0])])
