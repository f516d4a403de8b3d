"""The score against the rare-word threshold: figure 1 of Dakota and Kübler (2017)."""

import statistics
from collections.abc import Sequence

from ....datasets.corpus.spec import ALL
from ....stats.scoring.titles import metric_title
from ...plan.results import (
    Result,
    narrowed,
    on_mixed_test,
    pooled_over,
    select,
    split_by,
    values_of,
)
from ..formats.figure import Figure, Panel, Series
from ..formats.table import described, shared_axes, slug

_SHOWN = ("treebank", "language", "seed", "rare_threshold", "train_on", "tags")


def threshold_figures(results: Sequence[Result]) -> list[Figure]:
    """One per architecture, with a panel per treebank that has several thresholds."""
    figures = []
    for (architecture,), members in split_by(results, "architecture").items():
        panels = [_varied(on_mixed_test(own)) for own in split_by(members, "treebank").values()]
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


def _varied(results: Sequence[Result]) -> list[Result]:
    cells = pooled_over(results, *_SHOWN).values()
    varied = [r for cell in cells if len(values_of(cell, "rare_threshold")) > 1 for r in cell]
    return narrowed(varied, *_SHOWN) if varied else []


def _panel(results: Sequence[Result]) -> Panel:
    series, metric = [], results[0].metric
    for (train_on, tags), members in split_by(results, "train_on", "tags").items():
        parts = [f"trained on {train_on}"] * (train_on != ALL) + [f"{tags} tags"] * bool(tags)
        thresholds = sorted(values_of(members, "rare_threshold"))
        scores = [
            [r.metrics[metric] for r in select(members, rare_threshold=t)] for t in thresholds
        ]
        mean, low, high = ([f(seeds) for seeds in scores] for f in (statistics.fmean, min, max))
        series.append(Series(", ".join(parts), thresholds, mean, low, high))
    ticks = [(value, str(value)) for value in sorted(values_of(results, "rare_threshold"))]
    return Panel(
        results[0].axes["treebank"], "rare-word threshold", metric_title(metric), series, ticks
    )
