"""A gap between groups as two parts: harder constructions, and the same ones parsed worse.

This is Kitagawa's (1955) decomposition. `rate` is the gap that would remain if all groups used
the classes of one partition in the same shares, their mean ones; `mix` is the rest of the gap.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .estimator import Evidence, estimate
from .runs import Floats
from .slices import ALL_ITEMS, SliceTable, viewed

PARTS = ("mix", "rate")


def decomposed(table: SliceTable, classes: Sequence[int]) -> list[Evidence]:
    """The evidence on each of `PARTS`. They add up to the gap, with sentence length ignored.

    `classes` are the places of one partition's slices. The rare ones count as one class.
    """
    sampled = table.sampled
    common = [place for place in classes if table.is_common(place)]
    merging = np.eye(table.slices)[[*common, ALL_ITEMS]]
    merging[-1, common] = -1
    if not (merging[-1] @ table.totals[1]).all():  # a group has none of the rare ones
        merging = merging[:-1] if common else merging
        smallest = np.argmin(merging @ table.totals[1].sum(axis=1))
        merging[smallest] += np.eye(table.slices)[ALL_ITEMS] - merging.sum(axis=0)
    part, whole = merging @ table.totals
    shares, accuracies = whole / whole.sum(axis=0), part / whole
    usual = shares.mean(axis=1)

    def view(test: str) -> Callable[[Floats], Floats]:
        """Counts whose ratio is the group's score at the usual shares, and moves as that does."""
        if test not in sampled.contrast.tests:
            return lambda counts: counts[:, :2]
        group = sampled.contrast.tests.index(test)
        weights, accuracy = usual / shares[:, group], accuracies[:, group]
        of_part, of_whole = weights @ merging, (usual @ accuracy - weights * accuracy) @ merging

        def parts(counts: Floats) -> Floats:
            rate = of_part @ counts[0] + of_whole @ counts[1]
            return np.array([[counts[0, ALL_ITEMS] - rate, rate], [counts[1, ALL_ITEMS]] * 2])

        return parts

    raw = replace(sampled.contrast, at_equal_length=False)
    return estimate(raw, viewed(sampled.runs, len(PARTS), view), type(sampled), len(PARTS))
