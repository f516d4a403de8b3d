"""Precision and recall by kind of arc or bracket: figures 1, 4 and 5 of Go and Falenska (2024)."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from ....datasets import shapes
from ....datasets.corpus.spec import ALL, GENERIC
from ....stats.scoring.breakdown import LABEL
from ....stats.scoring.titles import metric_title
from ...analysis.selection import by_kind, on_mixed_test
from ...plan.results import Result
from ...plan.scores import USUAL, Scores
from ..formats.figure import Figure, Panel, Series, bin_ticks
from ..formats.table import described, shared_axes, slug
from ..words.names import system_name

LABELS_SHOWN = 12
FEWEST_ITEMS = 10
_ORDER = (
    shapes.DEPENDENCY_LENGTH,
    shapes.DISTANCE_TO_ROOT,
    shapes.SPAN_LENGTH,
    shapes.SENTENCE_LENGTH,
    LABEL,
)
_HOW_DRAWN = (
    "the mean over runs. Any bands and bars reach from the lowest run to the highest. Bins with "
    f"under {FEWEST_ITEMS} items are not drawn."
)
_MOST_PANELS_ACROSS = 3
_MOST_BANDS = 3
_OFFSETS = {"precision": 2, "recall": 0}


def error_figures(results: Scores[Result], lines: str) -> list[Figure]:
    """`lines` is the axis whose values share a panel: `train_on` or `architecture`."""
    figures = []
    apart = [axis for axis in ("treebank", "architecture", "balance") if axis != lines]
    for names, members in results.by(*apart).items():
        chosen = _largest(_on_groups(members) or members, lines, "test_on", "seed")
        place = ", ".join(name for name in names if name not in (None, "none"))
        tests = list(chosen.by("test_on").values())
        for dimension in _dimensions(chosen):
            bins, overlaid = _bins(chosen, dimension), len(tests) > _MOST_PANELS_ACROSS
            if overlaid:
                panels = [_panel(chosen, "test_on", dimension, bins, m) for m in _OFFSETS]
            else:
                panels = [_panel(own, lines, dimension, bins, m) for m in _OFFSETS for own in tests]
            which = f"the {len(bins)} commonest labels" if dimension == LABEL else dimension
            caption = f"Labelled precision and recall by {which}: {_HOW_DRAWN}"
            caption += f" Settings: {described(shared_axes(chosen, 'seed', 'test_on'))}."
            name, title = slug(f"errors {place} {dimension}"), f"By {dimension}: {place}"
            across = len(tests) if len(tests) > 1 and not overlaid else 2
            figures.append(Figure(name, title, caption, panels, across, same_scale=True))
    return [*_overlays(results), *figures]


def _overlays(results: Scores[Result]) -> Iterator[Figure]:
    """For each treebank, every breakdown with its groups, or else its systems, in one panel."""
    for (treebank,), members in results.by("treebank").items():
        for own in by_kind(members):
            grouped = len(_on_groups(own).values("test_on")) > 1
            lines, what = ("test_on", "group") if grouped else ("architecture", "system")
            chosen = _largest(
                _on_groups(own) if grouped else on_mixed_test(own), lines, "train_on", "seed"
            )
            if len(chosen.values(lines)) > 1 and (dimensions := _dimensions(chosen)):
                panels = [_panel(chosen, lines, d, _bins(chosen, d), "recall") for d in dimensions]
                metric = metric_title(chosen[0].metric)
                held = tuple(
                    (axis, value)
                    for axis, value in shared_axes(chosen, "test_on")
                    if axis == "architecture" or len(own.values(axis)) > 1
                )
                yield Figure(
                    slug(f"errors by {what} {treebank} {metric}"),
                    f"Errors by {what} on {treebank}" + f" ({system_name(held)})" * bool(held),
                    f"Labelled recall for each {what}: {_HOW_DRAWN}",
                    panels,
                    across=3 if len(panels) == 3 else 2,
                    for_paper=True,
                )


def _on_groups(results: Scores[Result]) -> Scores[Result]:
    return results.keep(lambda result: result.axes["test_on"] not in (ALL, GENERIC))


def _largest(results: Scores[Result], *free: str) -> Scores[Result]:
    """One setting of every other axis; of a learning curve, its end."""
    size = max(results.values("train_sentences"), default=None)
    return results.narrowed(*free, prefer=USUAL | {"train_sentences": size})


def _dimensions(results: Scores[Result]) -> list[str]:
    return [name for name in _ORDER if name in results[0].breakdown]


def _bins(results: Scores[Result], dimension: str) -> Sequence[str]:
    if dimension != LABEL:
        return shapes.bins_of(dimension)
    gold: Counter[str] = Counter()
    for result in results:
        gold.update({name: counts[1] for name, counts in result.breakdown.get(LABEL, {}).items()})
    return [name for name, _ in gold.most_common(LABELS_SHOWN)]


def _panel(
    results: Scores[Result], lines: str, dimension: str, bins: Sequence[str], measure: str
) -> Panel:
    series = []
    for (name,), seeds in (runs := results.by(lines)).items():
        scores = {x: _scores(seeds, dimension, one, measure) for x, one in enumerate(bins)}
        scores = {x: values for x, values in scores.items() if values}
        mean, low, high = ([f(v) for v in scores.values()] for f in (statistics.fmean, min, max))
        label = name if lines != "train_on" else "" if name == ALL else f"trained on {name}"
        if len(runs) > _MOST_BANDS:
            low = high = []
        series.append(
            Series(label, list(scores), mean, low, high, "points" if dimension == LABEL else "line")
        )
    test_on, *others = results.values("test_on")
    ticks = list(enumerate(bins)) if dimension == LABEL else bin_ticks(bins)
    title = "" if test_on == ALL or others else f"tested on {test_on}"
    return Panel(title, "" if dimension == LABEL else dimension, measure, series, ticks)


def _scores(seeds: Scores[Result], dimension: str, name: str, measure: str) -> list[float]:
    start = _OFFSETS[measure]
    found = [r.breakdown.get(dimension, {}).get(name, [0] * 4)[start : start + 2] for r in seeds]
    if statistics.fmean(total for _, total in found) < FEWEST_ITEMS:
        return []
    return [100 * right / total for right, total in found if total]
