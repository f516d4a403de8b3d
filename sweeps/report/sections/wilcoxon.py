"""Systems against test groups, laid out as tables 1b and 2 of Go and Falenska (2024)."""

import dataclasses
import itertools
import string
from collections.abc import Mapping, Sequence

from ....stats.inference.estimates import ALPHA
from ....stats.inference.wilcoxon import seeds_needed
from ....stats.scoring.titles import metric_title
from ...analysis.hypotheses import REST
from ...analysis.single_tests import Family, SingleTest
from ...designs.design import Design
from ...plan.axes import Cell, shown, title_of
from ...plan.results import Result
from ...plan.scores import Scores
from ...tasks.kinds import TASKS
from ..formats.table import Entry, Table, described, over_seeds, slug
from ..words.gold_tags import gold_tags_sentence

_FROM_THE_REST = "*"
_NAMES = {"train_on": ("groups", "train"), "architecture": ("architectures", "system")}


def system_tables(
    results: Scores[Result], families: Sequence[Family], factor: str, design: Design
) -> list[Table]:
    """One per cell in which `factor` has several values."""
    tests: dict[Cell, dict[str, Sequence[SingleTest]]] = {}
    systems: dict[Cell, Sequence[Cell]] = {}
    for family in families:
        if (family.factor, family.method) == (factor, "wilcoxon"):
            tests.setdefault(family.cell, {})[family.metric] = family.tests
            systems[family.cell] = family.systems
    runs = results.over("test_on", *design.paired_by)
    return [
        _table(
            cell, factor, results.among(runs[s] for s in systems[cell] if s in runs), own, design
        )
        for cell, own in tests.items()
    ]


def _table(
    cell: Cell,
    factor: str,
    results: Scores[Result],
    families: Mapping[str, Sequence[SingleTest]],
    design: Design,
) -> Table:
    metrics = TASKS[results[0].kind].headline
    family = families[metrics[0]]
    values = {shown(value): value for value in results.values(factor)}
    sides = (shown(name) for test in family for name in (test.a, test.b))
    models = [name for name in dict.fromkeys([*sides, *values]) if name != REST]
    runs = results.by("test_on", factor)
    marks = _marks(models) | {REST: _FROM_THE_REST}
    rows, counts = [], set()
    for test_on in results.values("test_on"):
        found = {name: [*runs.get((test_on, values.get(name)), ())] for name in models}
        counts |= set(map(len, found.values()))
        tests = {m: [test for test in families[m] if test.test_on == test_on] for m in metrics}
        scores = [_entry(found, name, m, tests[m], marks) for name in models for m in metrics]
        rows.append([Entry(test_on), *scores])
    header = [
        (f"{name} ({marks[name]})", metric_title(metric)) for name in models for metric in metrics
    ]
    (stem, corner), title = _NAMES.get(factor, (factor, title_of(factor))), described(cell)
    notes = _notes(min(counts), max(counts), len(family), design)
    notes[1:1] = filter(None, [gold_tags_sentence(results)])
    if any(test.b == REST for test in family):
        notes[1:1] = [f"{_FROM_THE_REST} marks a model that differs from the mean of the others."]
    return Table(slug(f"{stem} {title}"), title, [(corner, "test"), *header], rows, 1, notes, True)


def _entry(
    found: Mapping[str, Sequence[Result]],
    name: str,
    metric: str,
    tests: Sequence[SingleTest],
    marks: Mapping[str, str],
) -> Entry:
    means = {
        model: sum(result.exact[metric] for result in results) / len(results)
        for model, results in found.items()
        if results
    }
    significant = [
        {shown(test.a), shown(test.b)} for test in tests if (test.outcome.p or 1) <= ALPHA
    ]
    return dataclasses.replace(
        over_seeds([result.metrics[metric] for result in found[name]]),
        bold=name in means and means[name] == max(means.values()),
        marks=tuple(mark for other, mark in marks.items() if {name, other} in significant),
    )


def _marks(names: Sequence[str]) -> dict[str, str]:
    """Initials where they tell the groups apart, else A, B, C."""
    marks = [name[:1].upper() for name in names]
    if len(set(marks)) < len(names) or not all(mark.isalpha() for mark in marks):
        letters = itertools.chain(string.ascii_uppercase, map(str, itertools.count(27)))
        marks = list(itertools.islice(letters, len(names)))
    return dict(zip(names, marks, strict=True))


def _notes(fewest: int, most: int, comparisons: int, design: Design) -> list[str]:
    seeds = str(most) if fewest == most else f"{fewest} to {most}"
    notes = [
        f"Mean ± standard deviation over {seeds} {design.run_noun}(s); the best of each row and "
        f"metric is bold. A superscript names a model that differs at p = {ALPHA} or less (exact "
        f"two-sided Wilcoxon test over {design.pairs}, uncorrected). It speaks of these models and "
        "test sentences only."
    ]
    return notes + _too_few(most, comparisons, design.run_noun)


def _too_few(seeds: int, comparisons: int, noun: str) -> list[str]:
    alone, corrected = seeds_needed(ALPHA), seeds_needed(ALPHA, comparisons)
    if seeds < alone:
        return [f"No superscript is possible with under {alone} {noun}s."]
    holm = f"None would survive Holm's correction for {comparisons} comparisons"
    return [f"{holm}: {corrected} {noun}s would."] if seeds < corrected else []
