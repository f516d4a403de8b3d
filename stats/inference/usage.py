"""Whether two groups use a construction equally often, tested over authors. It needs no parser."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from .contrast import Compares, Contrast
from .covariance import independent, weighted_sum
from .estimates import FEWEST_UNITS, Estimate
from .jackknife import Fit, effective_units, over_units
from .runs import Run, Scored
from .slices import unseen_variance
from .texts import Texts

FEWEST_USES, FEWEST_USERS = 30, 10


@dataclass(frozen=True)
class Rates:
    """Of one column in two groups, in percent of their words."""

    column: int
    groups: tuple[str, str]
    rates: tuple[float, float]
    uses: int
    difference: Estimate | None
    """None if it is too rare to test."""


def usage_rates(groups: Mapping[str, Scored]) -> Iterator[Rates]:
    """For each pair of groups and each column. `part` counts uses, and `whole` words."""
    names, run = list(groups), Run(None, groups)
    identity = np.eye(len(names))
    contrast = Contrast(Compares.TEST_GROUPS, identity[:, None, :], names, [None], names)
    texts = Texts(contrast, [run])
    uses, words = texts.counts([run])[:, 0]
    shares, sizes = texts.shares(words[0]), texts.totals(words[0])
    units = np.array([effective_units(words[0, own]) for own in texts.slices])
    enough = np.count_nonzero(shares, axis=0) >= FEWEST_UNITS
    for column, (rates, falls) in enumerate(
        zip(texts.scores(uses, words), texts.falls(uses, words), strict=True)
    ):
        error = over_units([Fit(rates, texts.shifts(falls[None], contrast.weights), shares)])
        users, totals = texts.shares(uses[column]) > 0, texts.totals(uses[column])
        for pair in map(list, itertools.combinations(range(len(names)), 2)):
            weights, found = identity[pair[0]] - identity[pair[1]], None
            common = (
                totals[pair].sum() >= FEWEST_USES and users[:, pair].any(1).sum() >= FEWEST_USERS
            )
            if common and enough[pair].all():
                floor = np.zeros(len(names))
                floor[pair] = unseen_variance(
                    rates[pair] / 100, sizes[pair], error.of(weights).sum()
                )
                whole = error + independent(floor, np.maximum(1, units - 1))
                capped = replace(whole, most_degrees=max(1.0, units[pair].min() - 1))
                found = weighted_sum(rates, capped, weights)
            a, b = pair
            yield Rates(
                column,
                (names[a], names[b]),
                (float(rates[a]), float(rates[b])),
                int(totals[pair].sum()),
                found if isinstance(found, Estimate) else None,
            )
