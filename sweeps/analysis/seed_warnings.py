"""What the single tests cannot show with so few seeds. `forecast` speaks of the findings."""

import math

from ...stats.inference.estimates import ALPHA
from ...stats.inference.permutation import permutation_seeds_needed
from ...stats.inference.wilcoxon import seeds_needed
from ..designs.design import Design
from ..plan.results import Point
from ..plan.scores import Scores
from .cells import compared
from .single_tests import FACTORS, against_the_rest

_NEEDED = {
    "wilcoxon": ("Wilcoxon's test", seeds_needed),
    "permutation": ("the permutation test", permutation_seeds_needed),
}


def seed_warnings(scores: Scores[Point], design: Design) -> list[str]:
    families = {
        (len(own.by(*design.paired_by)), size)
        for factor in FACTORS
        for own in compared(scores.real(), factor, "test_on", *design.paired_by).values()
        if (size := _comparisons(own, factor))
    }
    return [
        warning
        for runs in sorted({runs for runs, _ in families})
        for warning in _too_few(runs, max(size for n, size in families if n == runs), design)
    ]


def _too_few(runs: int, comparisons: int, design: Design) -> list[str]:
    warnings, noun = [], design.run_noun
    for test, needed in (_NEEDED[name] for name in design.single_tests if name in _NEEDED):
        alone, corrected = needed(ALPHA), needed(ALPHA, comparisons)
        holm = f"Holm's correction for {comparisons} comparisons"
        if runs < alone:
            more = f", and {corrected} after {holm}" if corrected > alone else ""
            would = f"{alone} {noun}s would{more}"
            warnings.append(f"With {runs} {noun}(s), {test} cannot reach p = {ALPHA}: {would}.")
        elif runs < corrected:
            would = f"{corrected} {noun}s would"
            warnings.append(f"With {runs} {noun}s, {test} cannot survive {holm}: {would}.")
    return warnings


def _comparisons(scores: Scores[Point], factor: str) -> int:
    sides = (own.values(factor) for own in scores.by("test_on").values())
    return sum(
        len(own) if against_the_rest(factor, own) else math.comb(len(own), 2) for own in sides
    )
