"""Tables of every score, and of what training and parsing counted on the way."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ...analysis.study_results import StudyResults
from ...plan.results import Result
from ...plan.scores import Scores
from ..formats.table import (
    Table,
    columns,
    described,
    entries,
    extent,
    over_seeds,
    shared_axes,
    slug,
)
from ..words.gold_tags import gold_tags_sentence

_BESIDES = ("tagging_accuracy", "unparsed")
"""Shown where a task has them, though they are not tested."""


def score_tables(results: Scores[Result], *, headline: bool) -> list[Table]:
    """Every score, as one table per treebank and architecture."""
    tables = []
    for (treebank, architecture), members in results.by("treebank", "architecture").items():
        axes = [name for name in members[0].axes if name != "seed"]
        varying = [name for name in axes if len(members.values(name)) > 1]
        metrics = list(dict.fromkeys(name for result in members for name in result.exact))
        metrics += [name for name in _BESIDES if name in members[0].metrics]
        rows = [
            entries(*(dict(cell)[name] for name in varying), len(found))
            + [over_seeds([r.metrics[m] for r in found if m in r.metrics]) for m in metrics]
            for cell, found in members.over("seed").items()
        ]
        title = described(shared_axes(members, "seed"))
        header = columns(*varying, "seeds", *metrics)
        notes = ["Mean ± standard deviation over seeds; with halves, over all of their models."]
        notes += filter(None, [gold_tags_sentence(members)])
        name = slug(f"scores {treebank} {architecture}")
        tables.append(Table(name, title, header, rows, len(varying), notes, headline))
    return tables


def trial_tally_table(study: StudyResults) -> Table:
    """As the range over the models that counted it."""
    counts: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)

    def add(axes: Mapping[str, Any], step: str, key: str, items: Iterable[tuple[str, int]]) -> None:
        step += " (placebo)" if axes.get("placebo") else ""
        for what, count in items:
            counts[axes["treebank"], axes["architecture"], step, what][key] = count

    for trial in study.plan.trials:
        if record := study.records.get(trial.key):
            step = f"training on {trial.axes['train_on']}"
            add(trial.axes, step, trial.key, record["tally"].items())
    for result in study.results:
        tags = f", {result.axes['tags']} tags" if "tags" in result.axes else ""
        elsewhere = {result.axes.get("test_treebank")} - {None, result.axes["treebank"]}
        step = f"parsing {elsewhere.pop() if elsewhere else result.axes['test_on']}{tags}"
        add(result.axes, step, result.trial, result.tally.items())
    rows = [
        [*entries(*names, len(by_model)), extent(list(by_model.values()))]
        for names, by_model in counts.items()
    ]
    header = columns("treebank", "architecture", "step", "what", "models", "count in each")
    folds = any("fold" in trial.axes for trial in study.plan.trials)
    notes = ["In parsing, the folds of one run count as one model."] if folds else []
    title = "Changed in training, and fallbacks in parsing"
    return Table("trial-counts", title, header, rows, 4, notes)
