"""Mean scores with their intervals: by system, by group and by training size."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stats.inference.contrast import system_score
from ...stats.inference.estimates import Estimate
from ...stats.inference.estimator import estimate
from ...stats.inference.runs import Run, ratio
from ..designs.design import Design
from ..plan.axes import Cell, Role
from ..plan.results import Point
from ..plan.scores import Scores
from ..questions.question import groups_among
from .aims import Aims
from .measure import run_of
from .selection import (
    SIZE,
    at_full_size,
    by_place,
    distinct_splits,
    in_domain,
    on_whole_text,
    tested_abroad,
    under_one_scorer,
    varying,
)


@dataclass(frozen=True)
class Score:
    mean: float
    runs: int
    """The models in the mean."""
    deviation: float | None = None
    """The standard deviation of their scores."""
    interval: tuple[float, float] | None = None
    """95%, over test units and runs. Overlap of two intervals is no test."""


@dataclass(frozen=True)
class ScoreRow:
    treebank: str
    test_treebank: str | None
    """None in domain."""
    scores: Mapping[Cell, Score]
    """By system, without those that have no result here."""


@dataclass(frozen=True)
class SystemScores:
    """Treebanks by systems, on all test text, as the mean over training groups."""

    metric: str
    systems: Sequence[Cell]
    """Each by the axes that tell it from the others; a lone system by its architecture."""
    baseline: Cell | None
    rows: Sequence[ScoreRow]
    macro: Mapping[Cell, float]
    """The mean of the rows in domain, for the systems that have all of two or more."""


@dataclass(frozen=True)
class GroupScore:
    """On one group's text as it stands, not at equal length; the mean over systems."""

    treebank: str
    metric: str
    train_on: str | None
    """None for the mean over the training sets."""
    test_on: str
    score: Score


@dataclass(frozen=True)
class Curve:
    """A learning curve."""

    treebank: str
    test_treebank: str | None
    metric: str
    system: Cell
    points: Sequence[tuple[int, Score]]
    """By rising `train_sentences`."""


def system_scores(aims: Aims) -> list[SystemScores]:
    tables = []
    for metric, scores in _real_scores(aims):
        names = _system_axes(scores, aims)
        systems: dict[Cell, Point] = {}
        rows = []
        for everything in by_place(scores).values():
            own = on_whole_text(everything if SIZE in names else at_full_size(everything))
            found = {}
            for system, members in _by_system(own, names).items():
                systems.setdefault(system, members[0])
                if score := score_of(members, metric, aims.design):
                    found[system] = score
            rows.append(ScoreRow(own[0].axes["treebank"], tested_abroad(own[0]), found))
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


def group_scores(aims: Aims) -> list[GroupScore]:
    found = []
    for metric, scores in _real_scores(aims):
        for (treebank,), everything in in_domain(scores).by("treebank").items():
            own = under_one_scorer(at_full_size(everything), aims.baseline)
            for group in groups_among(own.values("test_on")):
                tested = own.where(test_on=group)
                for (train_on,), members in ({(None,): tested} | tested.by("train_on")).items():
                    if score := score_of(members, metric, aims.design):
                        found.append(GroupScore(treebank, metric, train_on, group, score))
    return found


def learning_curves(aims: Aims) -> list[Curve]:
    """Where groups reach different sizes, a point needs all of them."""
    curves = []
    for metric, scores in _real_scores(aims):
        names = [name for name in _system_axes(scores, aims) if name != SIZE] or ["architecture"]
        for place in by_place(scores.having(SIZE)).values():
            for system, own in _by_system(on_whole_text(place), names).items():
                sets = len(own.values("train_on"))
                scored = [
                    (size, score)
                    for (size,), members in sorted(own.by(SIZE).items())
                    if len(members.values("train_on")) == sets
                    if (score := score_of(members, metric, aims.design))
                ]
                if len(scored) > 1:
                    where = own[0].axes["treebank"], tested_abroad(own[0])
                    curves.append(Curve(*where, metric, system, scored))
    return curves


def score_of(scores: Scores[Point], metric: str, design: Design) -> Score | None:
    """The mean over the systems and training sets among these scores; None before any result."""
    contrast, runs = system_score("score", scores.values("test_on")), []
    for model in distinct_splits(scores.finished()).over("test_on").values():
        if len(model) == len(contrast.tests):
            run = run_of(model, metric, design, "score")
            runs.append(replace(run, within=model[0].axes["train_on"]))
    test = estimate(contrast, runs, design.sampling)[0].test
    if test.difference is None:
        return None
    interval = None
    if isinstance(test, Estimate):
        low, high = test.interval()
        interval = max(0.0, low), min(100.0, high)
    deviation = statistics.stdev(map(_score, runs)) if runs[1:] else None
    return Score(test.difference, len(runs), deviation, interval)


def _score(run: Run) -> float:
    return float(ratio(*np.sum([one.totals[:, 0] for one in run.tested.values()], axis=0)))


def _real_scores(aims: Aims) -> Iterator[tuple[str, Scores[Point]]]:
    for metric, scores in aims.by_metric.items():
        if real := scores.real():
            yield metric, under_one_scorer(real, aims.baseline, but=aims.compared_axes)


def _system_axes(scores: Scores[Point], aims: Aims) -> list[str]:
    compared = [name for name in aims.compared_axes if len(scores.values(name)) > 1]
    return list(dict.fromkeys([*varying(scores, Role.SYSTEM), *compared])) or ["architecture"]


def _by_system(scores: Scores[Point], names: Sequence[str]) -> dict[Cell, Scores[Point]]:
    return {
        tuple((name, own[0].axes[name]) for name in names if name in own[0].axes): own
        for own in scores.by(*names).values()
    }
