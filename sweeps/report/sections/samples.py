"""Test samples: table 3 of Dakota and Kübler (2017), and the distribution behind it."""

from collections.abc import Sequence

import numpy as np

from ....stats.inference import samples
from ....stats.inference.samples import SAMPLE_SIZE, SAMPLES, SIZES
from ....stats.scoring.titles import metric_title
from ...analysis.resampling import Resampled
from ...tasks.kinds import TASKS
from ..formats.figure import Figure, Panel, Series
from ..formats.table import Entry, Table, columns, described, entries, number, shared_axes, slug

_REPLACEMENT = (
    f"Test sets under {2 * SAMPLE_SIZE:,} sentences are sampled with replacement, since "
    "overlapping samples look falsely stable."
)


def sample_table(resampled: Sequence[Resampled]) -> Table:
    shared = shared_axes([r for one in resampled for r in one.seeds], "treebank", "seed")
    rows = []
    for one in resampled:
        own = [item for item in shared_axes(one.seeds, "seed") if item not in shared]
        figures = (*one.scores[:SAMPLES], one.largest[0], one.largest.mean())
        size = one.block.sentences
        drawn = "with" if samples.draws_with_replacement(size) else "without"
        sizes = entries(size, len(one.block.seeds), drawn)
        rows.append([Entry(described(own)), *map(number, figures), *sizes])
    header = [("", "system"), *(("sample", str(n)) for n in range(1, SAMPLES + 1))]
    header += [("largest difference", "here"), ("largest difference", "usually")]
    header += columns("test size", "seeds", "replacement")
    metrics = " or ".join(dict.fromkeys(metric_title(one.seeds[0].metric) for one in resampled))
    notes = [
        f"{metrics} on {SAMPLES} random samples of {SAMPLE_SIZE} test sentences, each the mean "
        f"over seeds. Usually: the mean over {samples.DRAWS // SAMPLES:,} such sets of samples. "
        f"{_REPLACEMENT} Settings: {described(shared)}."
    ]
    headline = any(TASKS[one.seeds[0].kind].has_function_labels for one in resampled)
    return Table("test-samples", "Test samples", header, rows, 1, notes, headline)


def sample_figures(resampled: Sequence[Resampled]) -> list[Figure]:
    return list(map(_figure, resampled))


def _figure(one: Resampled) -> Figure:
    axes, metric = one.seeds[0].axes, metric_title(one.seeds[0].metric)
    by_size = samples.scores_by_size(one.block, axes["data_seed"])
    low, middle, high = (list(row) for row in np.quantile(by_size, [0.025, 0.5, 0.975], axis=0))
    ticks = [(size, f"{size:,}") for size in SIZES[::2]]
    growing = [Series("", SIZES, middle, low, high)]
    panels = [
        _histogram(f"Samples of {SAMPLE_SIZE}", metric, one.scores, one.scores[:SAMPLES]),
        _histogram(
            f"Sets of {SAMPLES} samples", "largest difference", one.largest, one.largest[:1]
        ),
        Panel("As the sample grows", "test sentences", metric, growing, ticks, logarithmic=True),
    ]
    caption = (
        f"The histograms: {samples.DRAWS:,} samples from the {one.block.sentences:,} test "
        f"sentences. {_REPLACEMENT} The curve: the median and the middle 95% of "
        f"{samples.SIZE_DRAWS:,} samples of each size, drawn with replacement. Settings: "
        f"{described(shared_axes(one.seeds, 'seed'))}."
    )
    place = f"{axes['treebank']}, {axes['architecture']}"
    return Figure(slug(f"test-samples {place}"), f"Test samples: {place}", caption, panels)


def _histogram(title: str, label: str, values: np.ndarray, marked: np.ndarray) -> Panel:
    counts, edges = np.histogram(values, 30)
    series = [
        Series("all draws", list(edges), list(counts), shape="histogram"),
        Series("those in the table", list(marked), (), shape="mark"),
    ]
    return Panel(title, label, "draws", series)
