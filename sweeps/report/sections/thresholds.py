"""The score against the rare-word threshold: figure 1 of Dakota and Kübler (2017)."""

import statistics

from ....datasets.corpus.spec import ALL
from ....stats.scoring.titles import metric_title
from ...analysis.selection import on_mixed_test
from ...plan.results import Result
from ...plan.scores import Scores
from ..formats.figure import Figure, Panel, Series
from ..formats.table import described, shared_axes, slug

_SHOWN = ("treebank", "language", "seed", "rare_threshold", "train_on", "tags")


def threshold_figures(results: Scores[Result]) -> list[Figure]:
    """One per architecture, with a panel per treebank that has several thresholds."""
    figures = []
    for (architecture,), members in results.by("architecture").items():
        panels = [_varied(on_mixed_test(own)) for own in members.by("treebank").values()]
        if panels := [panel for panel in panels if panel]:
            metric = metric_title(members[0].metric)
            settings = shared_axes([result for panel in panels for result in panel], *_SHOWN)
            caption = (
                f"{metric} against the rare-word threshold: the mean over seeds, in a band from "
                f"the lowest seed to the highest. Settings: {described(settings)}."
            )
            for panel in panels:
                if own := [item for item in shared_axes(panel, *_SHOWN) if item not in settings]:
                    caption += f" For {panel[0].axes['treebank']}: {described(own)}."
            title = f"Rare-word threshold: {architecture}"
            name = slug(f"thresholds {architecture}")
            figures.append(Figure(name, title, caption, list(map(_panel, panels))))
    return figures


def _varied(results: Scores[Result]) -> Scores[Result]:
    cells = results.over(*_SHOWN).values()
    varied = results.among(cell for cell in cells if len(cell.values("rare_threshold")) > 1)
    return varied.narrowed(*_SHOWN) if varied else varied


def _panel(results: Scores[Result]) -> Panel:
    series, metric = [], results[0].metric
    for (train_on, tags), members in results.by("train_on", "tags").items():
        parts = [f"trained on {train_on}"] * (train_on != ALL) + [f"{tags} tags"] * bool(tags)
        thresholds = sorted(members.values("rare_threshold"))
        scores = [[r.metrics[metric] for r in members.where(rare_threshold=t)] for t in thresholds]
        mean, low, high = ([f(seeds) for seeds in scores] for f in (statistics.fmean, min, max))
        series.append(Series(", ".join(parts), thresholds, mean, low, high))
    ticks = [(value, str(value)) for value in sorted(results.values("rare_threshold"))]
    return Panel(
        results[0].axes["treebank"], "rare-word threshold", metric_title(metric), series, ticks
    )
