"""The ranking of choices, as a table and as a sentence for each system."""

from collections.abc import Mapping, Sequence

from ....stats.inference.samples import SAMPLE_SIZE
from ....stats.scoring.titles import metric_title
from ...analysis.ranking import Movement
from ..formats.table import Table, columns, entries, number

Rankings = Mapping[tuple[str, str, str], Sequence[Movement]]
"""By treebank, architecture and metric."""


def ranking_table(rankings: Rankings) -> Table:
    rows = [
        [*entries(*names[:2], m.choice, metric_title(names[2]), m.values), *map(number, _sizes(m))]
        for names, movements in rankings.items()
        for m in movements
    ]
    header = columns("treebank", "architecture", "choice", "metric", "values")
    header += [("moves the score by", "usually"), ("moves the score by", "at most")]
    notes = [
        "The highest score minus the lowest as one choice varies: its mean and its maximum over "
        "all settings of the other choices. Each choice but the seed moves a mean over seeds. "
        f"The test sample's are over many sets of samples of {SAMPLE_SIZE} sentences, under the "
        "one setting that the table of test samples names. All but the test group are measured "
        "on that table's test set. A range grows with the number of values, and is no test."
    ]
    return Table("ranking", "How far each choice moves the score", header, rows, 4, notes)


def _sizes(movement: Movement) -> tuple[float, float]:
    return movement.typical, movement.largest


def ranking_sentences(rankings: Rankings) -> list[str]:
    return [
        f"{treebank}, {architecture}: {metric_title(metric)} moves with "
        + ", ".join(f"{movement.choice} ({movement.typical:.2f})" for movement in movements)
        + "."
        for (treebank, architecture, metric), movements in rankings.items()
    ]
