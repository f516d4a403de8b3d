"""What the single tests and the secondary findings of a split cannot show, however it turns out.

`forecast` speaks of the primary findings.
"""

import math
from collections.abc import Sequence

from ...stats.inference.comparisons import ALPHA
from ...stats.inference.permutation import permutation_seeds_needed, placebos_needed
from ...stats.inference.wilcoxon import seeds_needed
from ..plan.results import Point, split_by, values_of
from .asking.selection import is_halves
from .cells import across_architectures, compared
from .families import FACTORS, against_the_rest
from .secondary import architecture_pairs, share_training, topics_of

_NEEDED = {"Wilcoxon's test": seeds_needed, "the permutation test": permutation_seeds_needed}


def power_warnings(planned: Sequence[Point], questions: Sequence[str]) -> list[str]:
    warnings, planned = [], [point for point in planned if not is_halves(point)]
    families = {
        (len(values_of(points, "seed")), size)
        for factor in FACTORS
        for points in compared(planned, factor, "test_on", "seed").values()
        if (size := _comparisons(points, factor))
    }
    for seeds in sorted({seeds for seeds, _ in families}):
        warnings += seed_warnings(seeds, max(size for n, size in families if n == seeds))
    topics = topics_of(planned, questions)
    draws = max((topic.draws for topic in topics), default=0)
    if draws and draws < (needed := placebos_needed(ALPHA / len(topics))):
        warnings.append(
            f"{draws} placebo draws cannot reach significance among {len(topics)} question(s): "
            f"{needed} would. Fewer `questions` need fewer draws."
        )
    return warnings + (_never_compared(planned) if "architecture" in questions else [])


def _never_compared(planned: Sequence[Point]) -> list[str]:
    warnings: dict[str, None] = {}
    for a, b, both in architecture_pairs(planned):
        cells = across_architectures(both, "train_on", "test_on", "seed").values()
        if not any(map(share_training, cells)):
            first, second = split_by(both, "architecture").values()
            axes = [
                axis
                for axis in first[0].axes
                if axis != "architecture" and axis in second[0].axes
                if not {*values_of(first, axis)} & {*values_of(second, axis)}
            ]
            why = f"value of {' or '.join(axes)}" if axes else "combination of axes"
            warnings[f"{a} and {b} are not compared, since they share no {why}."] = None
    return list(warnings)


def seed_warnings(seeds: int, comparisons: int) -> list[str]:
    warnings = []
    for test, needed in _NEEDED.items():
        alone, corrected = needed(ALPHA), needed(ALPHA, comparisons)
        holm = f"Holm's correction for {comparisons} comparisons"
        if seeds < alone:
            more = f", and {corrected} after {holm}" if corrected > alone else ""
            warnings.append(
                f"With {seeds} seed(s), {test} cannot reach p = {ALPHA}: {alone} seeds would{more}."
            )
        elif seeds < corrected:
            warnings.append(
                f"With {seeds} seeds, {test} cannot survive {holm}: {corrected} seeds would."
            )
    return warnings


def _comparisons(points: Sequence[Point], factor: str) -> int:
    sides = (values_of(members, factor) for members in split_by(points, "test_on").values())
    return sum(
        len(own) if against_the_rest(factor, own) else math.comb(len(own), 2) for own in sides
    )
