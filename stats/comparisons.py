"""Tests between systems that were each run with several seeds."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from .wilcoxon import wilcoxon_p

ALPHA = 0.05

Scores = Mapping[int, Fraction]
"""A system's exact score by seed."""


@dataclass(frozen=True)
class Comparison:
    test_on: str
    a: str
    b: str
    method: str
    seeds: int
    difference: float | None
    """The mean of a minus b, over the seeds that both have."""
    p: float | None = None
    p_holm: float | None = None
    reason: str = ""
    """Why the method declined."""


def compare_family(scores: Mapping[str, Mapping[str, Scores]]) -> list[Comparison]:
    """Every pair of systems on every test set (test set, then system), as one Holm family."""
    family = []
    for test_on, systems in scores.items():
        for a, b in itertools.combinations(systems, 2):
            pairs = [
                systems[a][seed] - systems[b][seed] for seed in systems[a] if seed in systems[b]
            ]
            mean = float(sum(pairs) / len(pairs)) if pairs else None
            comparison = Comparison(test_on, a, b, "wilcoxon", len(pairs), mean)
            if len(pairs) < 2:
                family.append(replace(comparison, reason="fewer than two seeds in common"))
            else:
                family.append(replace(comparison, p=wilcoxon_p(pairs)))
    # A comparison that is still missing counts in the family, so that no p_holm rises later.
    raw = [1.0 if comparison.p is None else comparison.p for comparison in family]
    adjusted = _holm(raw)
    return [
        comparison if comparison.p is None else replace(comparison, p_holm=p_holm)
        for comparison, p_holm in zip(family, adjusted, strict=True)
    ]


def _holm(values: list[float]) -> list[float]:
    """Written out, as statsmodels runs a full garbage collection on every call."""
    adjusted = [0.0] * len(values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, (len(values) - rank) * values[index]))
    return adjusted
