"""The single tests: two systems on one test set, in their Holm families."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...stats.inference.blocks import Block, Outcome
from ...stats.inference.holm import holm
from ...stats.inference.runs import together
from ...stats.inference.single_tests import SEED_METHODS, compare
from ..designs.design import Design
from ..plan.axes import Cell, Role, shown
from ..plan.results import Point
from ..plan.scores import Scores
from ..questions.question import groups_among
from ..tasks.kinds import TASKS
from .aims import Aims
from .cells import across_architectures, compared
from .hypotheses import REST
from .measure import block_of

FACTORS = ("train_on", "architecture")

_BlockOf = Callable[[Cell], Block | None]
_Pair = tuple[str, str, str, Block | None, Block | None]
"""A test set, the names of two systems, and their blocks."""


@dataclass(frozen=True)
class SingleTest:
    test_on: str
    a: str
    b: str
    outcome: Outcome
    p_holm: float | None


@dataclass(frozen=True)
class Family:
    cell: Cell
    factor: str
    """The axis whose values are compared."""
    metric: str
    method: str
    tests: list[SingleTest]
    systems: tuple[Cell, ...] = ()
    """The axes of each system that is compared, but for `test_on` and those that pair its runs."""


def single_tests(aims: Aims) -> list[Family]:
    return [*_between_each_two(aims.real, aims.design), *_against_baselines(aims)]


def against_the_rest(factor: str, values: Sequence[str]) -> bool:
    """Three or more training groups are not compared in pairs."""
    return factor == "train_on" and len(groups_among(values)) > 2


def _between_each_two(everything: Scores[Point], design: Design) -> list[Family]:
    """Training groups, and architectures."""
    free = ("test_on", *design.paired_by)
    families: dict[tuple[Cell, str, str, str], Family] = {}
    for scores in across_architectures(everything, "train_on", *free).values():
        cells = [
            (factor, cell, members)
            for factor in FACTORS
            for cell, members in compared(scores, factor, *free).items()
        ]
        # Both factors are tested together, so that they share each block and its bootstrap draws.
        for metric, block in _blocks(scores, design):
            for factor, cell, members in cells:
                for family in _families(cell, factor, members, metric, block, design):
                    # An architecture that lacks an axis comes by once for each of its values.
                    families.setdefault((cell, factor, metric, family.method), family)
    return list(families.values())


def _against_baselines(aims: Aims) -> Iterator[Family]:
    """Each value of the other compared axes."""
    design = aims.design
    for axis in (axis for axis in aims.compared_axes if axis not in FACTORS):
        for cell, scores in aims.real.having(axis).over(axis, "test_on", *design.paired_by).items():
            base, values = aims.baseline_of(axis, scores[0]), scores.values(axis)
            if base in values and values[1:]:
                retrained = axis not in scores[0].axes_with(Role.EVALUATION)
                for metric, block in _blocks(scores, design, axis if retrained else None):
                    yield from _families(cell, axis, scores, metric, block, design, shown(base))


def _blocks(
    scores: Scores[Point], design: Design, apart: str | None = None
) -> Iterator[tuple[str, _BlockOf]]:
    """Each metric with a cache of its blocks. Values of `apart` have seeds of their own."""
    runs = scores.finished().over(*design.paired_by)

    def block(metric: str, key: Cell) -> Block | None:
        if key not in runs or metric not in runs[key][0].scored:
            return None
        return block_of(runs[key], metric, design, dict(key)[apart] if apart else None)

    for metric in dict.fromkeys(name for own in runs.values() for name in own[0].exact):
        yield metric, functools.cache(functools.partial(block, metric))


def _families(
    cell: Cell,
    factor: str,
    scores: Scores[Point],
    metric: str,
    block: _BlockOf,
    design: Design,
    baseline: str | None = None,
) -> Iterator[Family]:
    if len(scores.by(factor)) < 2:
        return
    blocks: dict[str, dict[str, Block | None]] = {}
    for key in scores.over(*design.paired_by):
        axes = dict(key)
        blocks.setdefault(axes["test_on"], {})[shown(axes[factor])] = block(key)
    if not any(found for systems in blocks.values() for found in systems.values()):
        return
    methods = _methods(scores, metric, design)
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
    systems = tuple(scores.over("test_on", *design.paired_by))
    for method in methods if pairs else ():
        yield Family(cell, factor, metric, method, _corrected(pairs, method), systems)


def _rest(blocks: Mapping[str, Block | None], name: str) -> Block | None:
    """The other groups' models as one system, seed by seed."""
    others = [blocks[group] for group in groups_among(list(blocks)) if group != name]
    found = [block for block in others if block]
    seeds = [s for s in found[0].seeds if all(s in b.seeds for b in found)] if found else []
    if len(found) < len(others) or not seeds:
        return None
    scored = [together([b.scored[b.seeds.index(seed)] for b in found]) for seed in seeds]
    return Block(f"all but {name}", found[0].test_on, seeds, scored)


def _corrected(pairs: Sequence[_Pair], method: str) -> list[SingleTest]:
    """Those that are missing count too, so that no corrected p rises when a sweep goes on."""
    outcomes = [compare(first, second, method) for *_, first, second in pairs]
    adjusted = holm([1.0 if one.p is None else one.p for one in outcomes])
    return [
        SingleTest(*pair[:3], outcome, None if outcome.p is None else p_holm)
        for pair, outcome, p_holm in zip(pairs, outcomes, adjusted, strict=True)
    ]


def _methods(scores: Scores[Point], metric: str, design: Design) -> Sequence[str]:
    if metric not in TASKS[scores[0].kind].headline:
        return [method for method in design.single_tests if method in SEED_METHODS]
    single = len(scores.by(*design.paired_by)) == 1
    return [method for method in design.single_tests if single or method != "sentence-permutation"]
