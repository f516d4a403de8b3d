"""One question over several treebanks. Those in one cluster may depend on each other at will."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy import special

from .estimates import Estimate, Overall

FEWEST_FOR_OTHERS = 5
Clusters = Sequence[Sequence[Estimate]]


def mean_over(clusters: Clusters) -> Estimate:
    """The plain mean of these treebanks. Errors add up within a cluster, and variances between."""
    count = sum(map(len, clusters))
    parts = [
        ((sum(one.error for one in cluster) / count) ** 2, min(one.degrees for one in cluster))
        for cluster in clusters
    ]
    mean = sum(one.difference for cluster in clusters for one in cluster) / count
    if not (variance := sum(part for part, _ in parts)):
        return Estimate(mean, 0.0, 1.0)
    satterthwaite = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    return Estimate(mean, math.sqrt(variance), satterthwaite)


def beyond(clusters: Clusters) -> tuple[Estimate, Estimate] | None:
    """With treebanks as random effects: the mean of all such, and the difference in one more.

    Each cluster counts once and equally, as in a macro-average.
    """
    if (count := len(clusters)) < FEWEST_FOR_OTHERS:
        return None
    means = [mean_over([cluster]) for cluster in clusters]
    differences = [one.difference for one in means]
    within = statistics.fmean(one.error**2 for one in means)
    between = max(0.0, statistics.variance(differences) - within)
    centre, variance = statistics.fmean(differences), (within + between) / count
    mean = Estimate(centre, math.sqrt(variance), count - 1.0)
    return mean, Estimate(centre, math.sqrt(between + variance), count - 2.0)


@dataclass(frozen=True)
class _Anywhere(Overall):
    combined_p: float

    @property
    def p(self) -> float:
        return self.combined_p


def anywhere(clusters: Sequence[Sequence[Overall]]) -> Overall:
    """Whether the groups differ in any treebank. Its size is that of a gap which all share."""
    p = combined([combined([one.p for one in cluster], False) for cluster in clusters], True)
    firsts = [cluster[0] for cluster in clusters]
    between, degrees = sum(one.between for one in firsts), sum(one.degrees for one in firsts)
    statistic = sum(one.statistic * one.between for one in firsts) / between
    shift = sum(max(one.shift, 1e-9) ** -2 for one in firsts) ** -0.5
    return _Anywhere(statistic, between, degrees, shift, p)


def one_sided(estimate: Estimate, sign: float) -> float:
    """The p for a difference of this sign."""
    return estimate.p / 2 if estimate.difference * sign > 0 else 1 - estimate.p / 2


def combined(values: Sequence[float], independent: bool) -> float:
    """The p for an effect in at least one: Fisher's, or Bonferroni's where they may depend."""
    if not independent or min(values) == 0:
        return min(1.0, len(values) * min(values))
    return float(special.chdtrc(2 * len(values), -2 * sum(map(math.log, values))))


def at_least(values: Sequence[float], level: float, independent: bool) -> int:
    """How many have an effect at least, by partial conjunction (Dror et al. 2017)."""
    ordered = sorted(values)
    failing = (k for k in range(len(ordered)) if combined(ordered[k:], independent) > level)
    return next(failing, len(ordered))
