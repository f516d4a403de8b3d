"""The single tests: two systems on one test set of one split, in their Holm families."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stats.inference.comparisons import METHODS, SEED_METHODS, Comparison, compare, holm
from ...stats.inference.contrasts import Block
from ..plan.axes import Cell, Role, shown
from ..plan.results import Point, Result, block_of, pooled_over, values_of
from ..tasks.kinds import TASKS
from .answering.counts import unit_block
from .asking.aims import Aims
from .asking.selection import is_halves
from .cells import across_architectures, compared, members_of
from .records.findings import REST
from .records.questions import groups_among

FACTORS = ("train_on", "architecture")

_BlockOf = Callable[[Cell], Block | None]
_Pair = tuple[str, str, str, Block | None, Block | None]
"""A test set, the names of two systems, and their blocks."""


@dataclass(frozen=True)
class Family:
    cell: Cell
    factor: str
    """The axis whose values are compared."""
    metric: str
    method: str
    comparisons: list[Comparison]
    systems: tuple[Cell, ...] = ()
    """The axes of each system that is compared, but for `test_on` and `seed`."""


def compare_all(planned: Sequence[Point], results: Sequence[Result]) -> list[Family]:
    """Between training groups, and between each two architectures."""
    runs = pooled_over(results, "seed")
    families: dict[tuple[Cell, str, str, str], Family] = {}
    for points in across_architectures(planned, "train_on", "test_on", "seed").values():
        cells = [
            (factor, cell, members)
            for factor in FACTORS
            for cell, members in compared(points, factor, "test_on", "seed").items()
        ]
        # Both factors are tested together, so that they share each block and its bootstrap draws.
        for metric, block in _blocks(points, runs):
            for factor, cell, members in cells:
                for family in _families(cell, factor, members, metric, block):
                    # An architecture that lacks an axis comes by once for each of its values.
                    families.setdefault((cell, factor, metric, family.method), family)
    return list(families.values())


def compare_with_baselines(aims: Aims, results: Sequence[Result]) -> list[Family]:
    """Each value of the other compared axes against its baseline."""
    runs = pooled_over(results, "seed")
    families: list[Family] = []
    for axis in (axis for axis in aims.compared_axes if axis not in FACTORS):
        having = [point for point in aims.real if axis in point.axes and not is_halves(point)]
        for cell, points in pooled_over(having, axis, "test_on", "seed").items():
            base, values = aims.baseline_of(axis, points[0]), values_of(points, axis)
            if base in values and values[1:]:
                retrained = axis not in points[0].axes_with(Role.EVALUATION)
                for metric, block in _blocks(points, runs, axis if retrained else None):
                    families += _families(cell, axis, points, metric, block, shown(base))
    return families


def against_the_rest(factor: str, values: Sequence[str]) -> bool:
    """Three or more training groups are not compared in pairs."""
    return factor == "train_on" and len(groups_among(values)) > 2


def _blocks(
    points: Sequence[Point], runs: Mapping[Cell, Sequence[Result]], apart: str | None = None
) -> Iterator[tuple[str, _BlockOf]]:
    """Each metric with a cache of its blocks. Values of `apart` have seeds of their own."""
    planned = pooled_over(points, "seed")
    finished = members_of(planned, runs)
    # Single runs are also compared sentence by sentence.
    stacked = block_of if min(map(len, planned.values())) == 1 else unit_block

    def block(metric: str, key: Cell) -> Block | None:
        if key not in runs or metric not in runs[key][0].exact:
            return None
        found = stacked(runs[key], metric)
        return replace(found, system=f"{found.system} {dict(key)[apart]}") if apart else found

    for metric in dict.fromkeys(name for result in finished for name in result.exact):
        yield metric, functools.cache(functools.partial(block, metric))


def _families(
    cell: Cell,
    factor: str,
    points: Sequence[Point],
    metric: str,
    block: _BlockOf,
    baseline: str | None = None,
) -> Iterator[Family]:
    if len(values_of(points, factor)) < 2:
        return
    blocks: dict[str, dict[str, Block | None]] = {}
    for key, (point, *_) in pooled_over(points, "seed").items():
        blocks.setdefault(point.axes["test_on"], {})[shown(point.axes[factor])] = block(key)
    if not any(found for systems in blocks.values() for found in systems.values()):
        return
    methods = _methods(points, metric)
    pairs: list[_Pair] = []
    for test_on, own in blocks.items():
        if against_the_rest(factor, list(own)):
            methods = [method for method in methods if method != "sentence-permutation"]
            pairs += [(test_on, name, REST, own[name], _rest(own, name)) for name in own]
        elif baseline is not None:
            values = (name for name in own if name != baseline)
            pairs += [(test_on, a, baseline, own[a], own.get(baseline)) for a in values]
        else:
            pairs += [(test_on, a, b, own[a], own[b]) for a, b in itertools.combinations(own, 2)]
    systems = tuple(pooled_over(points, "test_on", "seed"))
    for method in methods if pairs else ():
        yield Family(cell, factor, metric, method, _corrected(pairs, method), systems)


def _rest(blocks: Mapping[str, Block | None], name: str) -> Block | None:
    """The other groups' models as one system, seed by seed."""
    others = [blocks[group] for group in groups_among(list(blocks)) if group != name]
    found = [block for block in others if block]
    seeds = tuple(s for s in found[0].seeds if all(s in b.seeds for b in found)) if found else ()
    if len(found) < len(others) or not seeds:
        return None
    rows = [(block, list(map(block.seeds.index, seeds))) for block in found]
    part = np.sum([block.part[own] for block, own in rows], axis=0)
    whole = np.sum([block.whole[own] for block, own in rows], axis=0)
    return replace(found[0], system=f"all but {name}", seeds=seeds, part=part, whole=whole)


def _corrected(pairs: Sequence[_Pair], method: str) -> list[Comparison]:
    """Those that are missing count too, so that no corrected p rises when a sweep goes on."""
    tests = [compare(first, second, method) for *_, first, second in pairs]
    adjusted = holm([1.0 if test.p is None else test.p for test in tests])
    return [
        Comparison(*pair[:3], test, None if test.p is None else p_holm)
        for pair, test, p_holm in zip(pairs, tests, adjusted, strict=True)
    ]


def _methods(points: Sequence[Point], metric: str) -> Sequence[str]:
    if metric not in TASKS[points[0].kind].headline:
        return SEED_METHODS
    single = len(values_of(points, "seed")) == 1
    return [method for method in METHODS if single or method != "sentence-permutation"]
