"""Precision and recall by kind of arc or bracket: figures 1, 4 and 5 of Go and Falenska (2024)."""

import statistics
from collections import Counter
from collections.abc import Sequence

from ....datasets import shapes
from ....datasets.corpus.spec import ALL, GENERIC
from ....stats.scoring.breakdown import LABEL
from ...plan.results import Result, narrowed, split_by, values_of
from ..render.charts import Figure, Panel, Series, bin_ticks
from ..render.table import described, shared_axes, slug

LABELS_SHOWN = 12
FEWEST_ITEMS = 10
_ORDER = (
    shapes.DEPENDENCY_LENGTH,
    shapes.DISTANCE_TO_ROOT,
    shapes.SPAN_LENGTH,
    shapes.SENTENCE_LENGTH,
    LABEL,
)
_OFFSETS = {"precision": 2, "recall": 0}


def error_figures(results: Sequence[Result], lines: str) -> list[Figure]:
    """`lines` is the axis whose values share a panel: `train_on` or `architecture`."""
    figures = []
    apart = [axis for axis in ("treebank", "architecture", "balance") if axis != lines]
    for names, members in split_by(results, *apart).items():
        of_groups = [r for r in members if r.axes["test_on"] not in (ALL, GENERIC)]
        chosen = narrowed(of_groups or members, lines, "test_on", "seed")
        place = ", ".join(name for name in names if name not in (None, "none"))
        for dimension in (name for name in _ORDER if name in chosen[0].breakdown):
            bins, tests = _bins(chosen, dimension), split_by(chosen, "test_on").values()
            panels = [_panel(own, lines, dimension, bins, m) for m in _OFFSETS for own in tests]
            which = f"the {len(bins)} commonest labels" if dimension == LABEL else dimension
            caption = (
                f"Labelled precision and recall by {which}: the mean over seeds, with the range "
                f"from the lowest seed to the highest. Bins with under {FEWEST_ITEMS} items are "
                f"not drawn. Settings: {described(shared_axes(chosen, 'seed', 'test_on'))}."
            )
            name, title = slug(f"errors {place} {dimension}"), f"By {dimension}: {place}"
            across = min(len(tests), 4) if len(tests) > 1 else 2
            figures.append(Figure(name, title, caption, panels, across, same_scale=True))
    return figures


def _bins(results: Sequence[Result], dimension: str) -> Sequence[str]:
    if dimension != LABEL:
        return shapes.bins_of(dimension)
    gold: Counter[str] = Counter()
    for result in results:
        gold.update({name: counts[1] for name, counts in result.breakdown.get(LABEL, {}).items()})
    return [name for name, _ in gold.most_common(LABELS_SHOWN)]


def _panel(
    results: Sequence[Result], lines: str, dimension: str, bins: Sequence[str], measure: str
) -> Panel:
    series = []
    for (name,), seeds in split_by(results, lines).items():
        scores = {x: _scores(seeds, dimension, one, measure) for x, one in enumerate(bins)}
        scores = {x: values for x, values in scores.items() if values}
        mean, low, high = ([f(v) for v in scores.values()] for f in (statistics.fmean, min, max))
        label = name if lines != "train_on" else "" if name == ALL else f"trained on {name}"
        series.append(
            Series(label, list(scores), mean, low, high, "points" if dimension == LABEL else "line")
        )
    (test_on,) = values_of(results, "test_on")
    ticks = list(enumerate(bins)) if dimension == LABEL else bin_ticks(bins)
    title = "" if test_on == ALL else f"tested on {test_on}"
    return Panel(title, "" if dimension == LABEL else dimension, measure, series, ticks)


def _scores(seeds: Sequence[Result], dimension: str, name: str, measure: str) -> list[float]:
    start = _OFFSETS[measure]
    found = [r.breakdown.get(dimension, {}).get(name, [0] * 4)[start : start + 2] for r in seeds]
    if statistics.fmean(total for _, total in found) < FEWEST_ITEMS:
        return []
    return [100 * right / total for right, total in found if total]
