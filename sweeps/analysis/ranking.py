"""How far each of a study's choices moves the score."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ...datasets.corpus.spec import ALL, GENERIC
from ...stats.inference.samples import SAMPLES
from ..plan.axes import title_of
from ..plan.results import Result
from ..plan.scores import Scores
from .resampling import Resampled
from .selection import on_mixed_test

_LONGER_TITLES = {
    "tags": "gold or own tags",
    "function_labels": "function labels in training",
    "functions": "scorer: function labels",
    "preset": "scorer: preset",
    "punctuation": "scorer: punctuation",
}


@dataclass(frozen=True)
class Movement:
    choice: str
    values: int
    typical: float
    """The highest score minus the lowest, as the mean over all settings of the other choices."""
    largest: float


def rank_choices(
    results: Scores[Result], resampled: Sequence[Resampled]
) -> dict[tuple[str, str, str], list[Movement]]:
    """By treebank, architecture and metric; the widest mover first."""
    rankings = {}
    for one in resampled:
        treebank, architecture = (one.seeds[0].axes[name] for name in ("treebank", "architecture"))
        found = _movements(results.where(treebank=treebank, architecture=architecture))
        usual, largest = float(one.largest.mean()), float(one.largest.max())
        found.append(Movement("test sample", SAMPLES, usual, largest))
        found.sort(key=lambda movement: -movement.typical)
        rankings[treebank, architecture, one.seeds[0].metric] = found
    return rankings


def _movements(results: Scores[Result]) -> list[Movement]:
    """For one treebank and architecture. Each choice but the seed moves a mean over seeds."""
    mixed = on_mixed_test(results)
    groups = results.keep(lambda result: result.axes["test_on"] not in (ALL, GENERIC))
    found = []
    for axis in results[0].axes:
        chosen = groups if axis == "test_on" else mixed
        if len(chosen.values(axis)) > 1:
            cells = [_means(members, axis) for members in chosen.over(axis, "seed").values()]
            if ranges := [max(means) - min(means) for means in cells if len(means) > 1]:
                name, values = _LONGER_TITLES.get(axis, title_of(axis)), max(map(len, cells))
                found.append(Movement(name, values, statistics.fmean(ranges), max(ranges)))
    return found


def _means(results: Scores[Result], axis: str) -> list[float]:
    return [statistics.fmean(r.metrics[r.metric] for r in own) for own in results.by(axis).values()]
