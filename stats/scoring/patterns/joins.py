"""A block's matches, found by binding one node after another, each to all its candidates at once.

A node is reached from one that is bound already. Its candidates are sorted so that those of each
source lie side by side. So `rows_of` can count a join's rows without making them.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....datasets.readers.words import Integers
from .clauses import Agreement, Block, Fits, HasDependent, Link
from .nodes import Mask, Nodes

Rows = dict[str, Integers]
"""Partial matches: by a name of the pattern, its node in each."""
Check = Callable[[Rows], Mask]
Window = Callable[[Nodes, Integers], tuple[Integers, Integers]]

ROWS_AT_ONCE = 1 << 16
_WINDOWS: dict[tuple[str, bool] | None, Window] = {
    ("->", False): lambda nodes, at: (nodes.heads[at], nodes.heads[at] + 1),
    ("<", False): lambda nodes, at: (np.maximum(at - 1, nodes.starts[at]), at),
    ("<", True): lambda nodes, at: (at + 1, np.minimum(at + 2, nodes.ends[at])),
    ("->", True): lambda nodes, at: (at, at + 1),  # here the keys are the candidates' heads
    ("<<", False): lambda nodes, at: (nodes.starts[at], at),
    ("<<", True): lambda nodes, at: (at + 1, nodes.ends[at]),
    None: lambda nodes, at: (nodes.starts[at], nodes.ends[at]),
}
"""The range of keys that a source allows: by the link's sign and whether the source stands on its
left, or None without a link. The narrow ones come first."""


@dataclass(frozen=True)
class Step:
    """Binds `name`, starting from the node of `source`."""

    name: str
    source: str
    candidates: Integers
    keys: Integers
    """One a candidate, ascending."""
    window: Callable[[Integers], tuple[Integers, Integers]]
    checks: Sequence[Check]
    """The clauses that become decidable with it."""

    def spans(self, sources: Integers) -> tuple[Integers, Integers]:
        """For each source, where its candidates begin and end."""
        low, high = self.window(sources)
        return np.searchsorted(self.keys, low), np.searchsorted(self.keys, high)


@dataclass(frozen=True)
class Join:
    """Extends rows that pass `checks` by the nodes of one block."""

    checks: Sequence[Check]
    steps: Sequence[Step]

    def extended(self, rows: Rows) -> Iterator[Rows]:
        """In pieces of about `ROWS_AT_ONCE`. A column that no clause names is carried along."""
        return _extended(_passing(rows, self.checks), self.steps)


def candidates_of(nodes: Nodes, block: Block, name: str) -> Integers:
    """The nodes that meet the block's clauses about `name` alone."""
    found = np.ones(nodes.count, bool)
    for clause in block.clauses:
        if isinstance(clause, Fits | HasDependent) and clause.node == name:
            found &= nodes.meeting(clause)
    return np.flatnonzero(found)


def plan_join(nodes: Nodes, block: Block, given: Sequence[str], free: dict[str, Integers]) -> Join:
    """From rows of the `given` names to the `free` ones, with their candidates.

    Each step takes the narrowest kind of link, and then the name with the fewest candidates.
    """
    bound, free, steps = list(given), dict(free), []
    pairs = [clause for clause in block.clauses if isinstance(clause, Link | Agreement)]

    def decidable() -> list[Check]:
        ready = [pair for pair in pairs if pair.a in bound and pair.b in bound]
        pairs[:] = [pair for pair in pairs if pair not in ready]
        return [functools.partial(_holds, nodes, pair) for pair in ready]

    checks = decidable()
    for clause in block.clauses:
        if isinstance(clause, Fits | HasDependent) and clause.node in bound:
            checks.append(functools.partial(_is_in, nodes.meeting(clause), clause.node))
    while free:
        ways: list[tuple[tuple[str, bool] | None, str, str]] = [(None, bound[0], n) for n in free]
        for link in (pair for pair in pairs if isinstance(pair, Link)):
            ways += [((link.sign, True), link.a, link.b), ((link.sign, False), link.b, link.a)]
        kind, source, name = min(
            (way for way in ways if way[1] in bound and way[2] in free),
            key=lambda way: (list(_WINDOWS).index(way[0]), len(free[way[2]])),
        )
        keys = candidates = free.pop(name)
        if kind == ("->", True):
            candidates = candidates[np.argsort(nodes.heads[candidates], kind="stable")]
            keys = nodes.heads[candidates]
        distinct: list[Check] = [functools.partial(_differs, name, tuple(bound))]
        bound.append(name)
        window = functools.partial(_WINDOWS[kind], nodes)
        steps.append(Step(name, source, candidates, keys, window, distinct + decidable()))
    return Join(checks, steps)


def rows_of(first: Rows, steps: Sequence[Step], most: int) -> int:
    """How many rows the last step makes if no check ever removes one; past `most`, not exactly.

    The steps form a tree. From its leaves up, a candidate's weight is the number of ways to bind
    all names below it, so the time is linear in the corpus however many rows there are.
    """
    candidates = first | {step.name: step.candidates for step in steps}
    weights = {name: np.ones(len(own), np.int64) for name, own in candidates.items()}
    for step in reversed(steps):
        sums = np.concatenate([[0], np.cumsum(weights.pop(step.name))])
        begins, ends = step.spans(candidates[step.source])
        product = weights[step.source] * (sums[ends] - sums[begins]).astype(float)
        weights[step.source] = np.minimum(product, most + 1).astype(np.int64)
    return sum(int(own.sum()) for own in weights.values())


def _extended(rows: Rows, steps: Sequence[Step]) -> Iterator[Rows]:
    if not steps:
        yield rows
        return
    step = steps[0]
    begins, ends = step.spans(rows[step.source])
    counts = ends - begins
    offsets = np.cumsum(counts) - counts
    cuts = np.flatnonzero(np.diff(offsets // ROWS_AT_ONCE, prepend=-1)).tolist()
    for start, stop in zip(cuts, [*cuts[1:], len(counts)], strict=False):
        old = np.repeat(np.arange(start, stop), counts[start:stop])
        within = np.arange(len(old)) + offsets[start] - offsets[old]
        longer = {name: column[old] for name, column in rows.items()}
        longer[step.name] = step.candidates[begins[old] + within]
        yield from _extended(_passing(longer, step.checks), steps[1:])


def _passing(rows: Rows, checks: Sequence[Check]) -> Rows:
    if not checks:
        return rows
    kept = functools.reduce(np.logical_and, (check(rows) for check in checks))
    return {name: column[kept] for name, column in rows.items()}


def _is_in(mask: Mask, name: str, rows: Rows) -> Mask:
    return mask[rows[name]]


def _differs(name: str, others: Sequence[str], rows: Rows) -> Mask:
    return functools.reduce(np.logical_and, (rows[name] != rows[other] for other in others))


def _holds(nodes: Nodes, clause: Link | Agreement, rows: Rows) -> Mask:
    """Both nodes of a row lie in one sentence."""
    a, b = rows[clause.a], rows[clause.b]
    if isinstance(clause, Agreement):
        left, right = nodes.shared_codes(clause.a_feature, clause.b_feature)
        return (left[a] >= 0) & (right[b] >= 0) & ((left[a] == right[b]) == clause.same)
    if clause.sign == "->":
        return nodes.heads[b] == a
    return a + 1 == b if clause.sign == "<" else a < b
