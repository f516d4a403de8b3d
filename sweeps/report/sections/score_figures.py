"""The score by group, and learning curves."""

import dataclasses
from collections.abc import Sequence

from ....datasets.corpus.spec import ALL, GENERIC
from ....stats.scoring.titles import metric_title
from ...analysis.score_tables import Curve, GroupScore, Score
from ..formats.figure import Figure, Panel, Series
from ..words.names import listed, system_name
from .score_tables import training_sets

_ROWS_A_PAGE = 4


def group_figures(scores: Sequence[GroupScore]) -> list[Figure]:
    places: dict[tuple[str, str], list[GroupScore]] = {}
    for score in scores:
        if score.test_on not in (ALL, GENERIC):
            places.setdefault((score.treebank, score.metric), []).append(score)
    panels = [_groups_panel(*place, own) for place, own in places.items()]
    metrics = listed(metric_title(metric) for _, metric in places)
    caption = (
        f"{metrics} on each group's text, with 95% intervals over test authors (or documents) and "
        "runs. Models share the test text, so they can differ though their intervals overlap."
    )
    widest = max((len(panel.ticks) for panel in panels), default=0)
    across = 1 if widest > 8 else 2 if widest > 3 or len(panels) == 4 else 3
    return paged(Figure("scores-by-group", "Score by group", caption, panels, across))


def _groups_panel(treebank: str, metric: str, scores: Sequence[GroupScore]) -> Panel:
    means = {score.test_on: score.score.mean for score in scores if score.train_on is None}
    groups = list(dict.fromkeys(score.test_on for score in scores))
    if len(groups) > 3:
        groups.sort(key=lambda group: -means.get(group, 0.0))
    series = [
        _series(
            f"trained on {train_on}" if train_on else "",
            [(groups.index(s.test_on), s.score) for s in scores if s.train_on == train_on],
        )
        for train_on in training_sets(scores)
    ]
    points = [dataclasses.replace(one, shape="points") for one in series]
    ticks = list(enumerate(groups))
    return Panel(treebank, "tested on", metric_title(metric), points, ticks, names=groups)


def curve_figures(curves: Sequence[Curve]) -> list[Figure]:
    places: dict[tuple[str, str | None, str], list[Curve]] = {}
    for curve in curves:
        places.setdefault((curve.treebank, curve.test_treebank, curve.metric), []).append(curve)
    panels = []
    for (treebank, tested, metric), own in places.items():
        sizes = sorted({size for curve in own for size, _ in curve.points})
        series = [_series(system_name(curve.system), curve.points) for curve in own]
        title = f"{treebank}, tested on {tested}" if tested else treebank
        ticks = [(size, f"{size:,}") for size in sizes]
        panels.append(Panel(title, "training sentences", metric_title(metric), series, ticks, True))
    caption = (
        "The score against the size of the training set, on a logarithmic axis. Each smaller set "
        "is part of the larger ones. Bands are 95% intervals."
    )
    across = 2 if len(panels) == 4 else 3
    return paged(Figure("learning-curves", "Learning curves", caption, panels, across))


def _series(label: str, points: Sequence[tuple[int, Score]]) -> Series:
    ends = [score.interval or (score.mean, score.mean) for _, score in points]
    means = [score.mean for _, score in points]
    return Series(label, [x for x, _ in points], means, [e[0] for e in ends], [e[1] for e in ends])


def paged(figure: Figure) -> list[Figure]:
    """As many figures as it takes for each to fit a page."""
    size = _ROWS_A_PAGE * figure.across
    return [
        dataclasses.replace(
            figure,
            name=figure.name + f"-{page}" * (page > 1),
            title=figure.title + ", continued" * (page > 1),
            panels=figure.panels[start : start + size],
        )
        for page, start in enumerate(range(0, len(figure.panels), size), 1)
    ]
