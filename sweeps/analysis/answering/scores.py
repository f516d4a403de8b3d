"""Mean scores with their intervals: by system, by group and by training size."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ....stats.inference.contrasts import Block
from ....stats.inference.estimates import Estimate
from ....stats.inference.verdicts import Evidence, estimate_of
from ...plan.axes import Cell, Role
from ...plan.results import Point, Result, block_of, pooled_over, split_by, values_of
from ..asking.aims import Aims
from ..asking.selection import (
    CHANCE,
    SIZE,
    at_full_size,
    by_place,
    in_domain,
    is_halves,
    on_whole_text,
    tested_abroad,
    under_one_scorer,
    varying,
)
from ..records.questions import groups_among
from ..records.scores import Curve, GroupScore, Score, ScoreRow, SystemScores
from .counts import Finished, distinct_splits, joined_block, on_every_test


def system_scores(aims: Aims, finished: Finished) -> list[SystemScores]:
    tables = []
    for metric, points in _real_points(aims):
        names = _system_axes(points, aims)
        systems: dict[Cell, Point] = {}
        rows = []
        for everything in by_place(points).values():
            own = on_whole_text(everything if SIZE in names else at_full_size(everything))
            scores = {}
            for system, members in _by_system(own, names).items():
                systems.setdefault(system, members[0])
                if score := score_of(members, finished, metric):
                    scores[system] = score
            rows.append(ScoreRow(own[0].axes["treebank"], tested_abroad(own[0]), scores))
        home = [row.scores for row in rows if row.test_treebank is None]
        macro = {
            system: statistics.fmean(row[system].mean for row in home)
            for system in systems
            if len(home) > 1 and all(system in row for row in home)
        }
        baselines = (
            system
            for system, point in systems.items()
            if all(value == aims.baseline_of(name, point) for name, value in system)
        )
        baseline = next(baselines, None) if len(systems) > 1 else None
        tables.append(SystemScores(metric, list(systems), baseline, rows, macro))
    return tables


def group_scores(aims: Aims, finished: Finished) -> list[GroupScore]:
    found = []
    for metric, points in _real_points(aims):
        for (treebank,), everything in split_by(in_domain(points), "treebank").items():
            own = under_one_scorer(at_full_size(everything), aims.baseline)
            tests = split_by(own, "test_on")
            for group in groups_among(values_of(own, "test_on")):
                sets = {(None,): tests[group,]} | split_by(tests[group,], "train_on")
                for (train_on,), members in sets.items():
                    if score := score_of(members, finished, metric):
                        found.append(GroupScore(treebank, metric, train_on, group, score))
    return found


def learning_curves(aims: Aims, finished: Finished) -> list[Curve]:
    """Where groups reach different sizes, a point needs all of them."""
    curves = []
    for metric, points in _real_points(aims):
        names = [name for name in _system_axes(points, aims) if name != SIZE] or ["architecture"]
        for place in by_place(point for point in points if SIZE in point.axes).values():
            for system, own in _by_system(on_whole_text(place), names).items():
                sets = len(values_of(own, "train_on"))
                scored = [
                    (size, score)
                    for (size,), members in sorted(split_by(own, SIZE).items())
                    if len(values_of(members, "train_on")) == sets
                    if (score := score_of(members, finished, metric))
                ]
                if len(scored) > 1:
                    where = own[0].axes["treebank"], tested_abroad(own[0])
                    curves.append(Curve(*where, metric, system, scored))
    return curves


def score_of(points: Sequence[Point], finished: Finished, metric: str) -> Score | None:
    """The mean over the systems and training sets among these points; None before any result."""
    tests, results = len(values_of(points, "test_on")), distinct_splits(finished.of(points))
    blocks = []
    for own in pooled_over(results, "test_on", *(n for n in CHANCE if n != "data_seed")).values():
        if complete := on_every_test(own, tests):
            blocks.append((_by_repeat if is_halves(own[0]) else joined_block)(complete, metric))
    if not blocks:
        return None
    runs: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for block in blocks:
        for seed, score in zip(block.seeds, block.scores.tolist(), strict=True):
            runs[block.split, seed].append(score)
    means = list(map(statistics.fmean, runs.values()))
    mean = statistics.fmean(block.scores.mean() for block in blocks)
    found = estimate_of(Evidence([(1 / len(blocks), block) for block in blocks]))
    interval = None
    if isinstance(found, Estimate):
        low, high = found.interval()
        interval = max(0.0, low), min(100.0, high)
    return Score(mean, len(means), statistics.stdev(means) if means[1:] else None, interval)


def _by_repeat(results: Sequence[Result], metric: str) -> Block:
    """A row per repeat, in which each unit has the mean counts of the models that tested it."""
    blocks = {id(result): block_of([result], metric) for result in results}
    units = np.unique(np.concatenate([block.by_every_unit[0] for block in blocks.values()]))
    repeats = values_of(results, "data_repeat")
    counts = np.zeros((2, len(repeats), len(units)))
    for (repeat, _), own in split_by(results, "data_repeat", "test_on").items():
        sums = np.zeros((3, len(units)))
        for result in own:
            tested, part, whole = blocks[id(result)].by_every_unit
            sums[:, np.searchsorted(units, tested)] += [part[0], whole[0], np.ones(len(tested))]
        counts[:, repeats.index(repeat)] += sums[:2] / np.maximum(1, sums[2])
    first = blocks[id(results[0])]
    names = first.system, first.test_on, first.split, tuple(repeats)
    return Block(*names, counts[0], counts[1], units, np.ones(len(units)))


def _real_points(aims: Aims) -> Iterator[tuple[str, list[Point]]]:
    for metric, points in aims.by_metric.items():
        real = [point for point in points if not point.axes.get("placebo")]
        if real:
            yield metric, under_one_scorer(real, aims.baseline, but=aims.compared_axes)


def _system_axes(points: Sequence[Point], aims: Aims) -> list[str]:
    compared = [name for name in aims.compared_axes if len(values_of(points, name)) > 1]
    return list(dict.fromkeys([*varying(points, Role.SYSTEM), *compared])) or ["architecture"]


def _by_system(points: Sequence[Point], names: Sequence[str]) -> dict[Cell, list[Point]]:
    return {
        tuple((name, own[0].axes[name]) for name in names if name in own[0].axes): own
        for own in split_by(points, *names).values()
    }
