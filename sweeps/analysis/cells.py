"""The cells of the single tests, where architectures do not have the same axes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..plan.axes import Cell
from ..plan.scores import P, Scores

_Values = frozenset[tuple[str, Any]]


def compared(scores: Scores[P], factor: str, *free: str) -> dict[Cell, Scores[P]]:
    """The cells within which the values of `factor` are compared."""
    if factor == "architecture":
        return across_architectures(scores, *free)
    return scores.over(factor, *free)


def across_architectures(scores: Scores[P], *free: str) -> dict[Cell, Scores[P]]:
    """Those that agree in every axis that they share, but for architecture and the `free` ones.

    An architecture that lacks an axis stands in one cell for each of its values.
    """
    apart: defaultdict[tuple[str, str], dict[Cell, Scores[P]]] = defaultdict(dict)
    for cell, members in scores.over(*free).items():
        apart[members[0].axes["treebank"], members[0].kind][cell] = members
    found: dict[Cell, Scores[P]] = {}
    for cells in apart.values():
        common = set.intersection(*({name for name, _ in cell} for cell in cells))
        common.remove("architecture")
        blocks: defaultdict[_Values, list[Cell]] = defaultdict(list)
        for cell in cells:
            blocks[frozenset(item for item in cell if item[0] in common)].append(cell)
        for fitting in (one for block in blocks.values() for one in _joins(block)):
            axes = {n: value for cell in fitting for n, value in cell if n != "architecture"}
            found[tuple(axes.items())] = scores.among(cells[cell] for cell in fitting)
    return found


def _joins(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The largest sets of these cells that disagree in nothing but the architecture."""
    values = {cell: frozenset(item for item in cell if item[0] != "architecture") for cell in cells}
    systems: defaultdict[str, list[_Values]] = defaultdict(list)
    for cell in cells:
        systems[dict(cell)["architecture"]].append(values[cell])
    joins: dict[_Values, None] = {frozenset(): None}
    for own in systems.values():
        wider = [join | one for join in joins for one in own]
        joins |= dict.fromkeys(join for join in wider if len(dict(join)) == len(join))
    largest = (join for join in joins if not any(join < other for other in joins))
    return [[cell for cell in cells if values[cell] <= join] for join in largest]
