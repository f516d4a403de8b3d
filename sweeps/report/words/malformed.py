"""What the first screen says of malformed output, where a study scores it."""

import statistics
from collections.abc import Iterator

from ....stats.scoring.titles import metric_title
from ....stats.scoring.well_formed import WELL_FORMED
from ...analysis.analyse import Analysis
from ...analysis.findings import Finding
from ...analysis.malformed import AXIS, well_formed_scores
from ...analysis.score_tables import SystemScores
from ...analysis.selection import under_one_scorer
from ...plan.axes import Cell
from ..formats.table import two_places
from .headlines import Headline
from .names import counted, listed, side_names, system_name, treebank_name

_TREATMENTS = {"wrong": "count as all wrong", "repair": "are repaired"}
_MOST_SYSTEMS = 4


def malformed_sentences(analysis: Analysis) -> list[Headline]:
    return [Headline(text) for text in (_shares(analysis), _dependence(analysis)) if text]


def _shares(analysis: Analysis) -> str:
    """Each system's share of well-formed sentences beside its score, the lowest shares first."""
    aims = analysis.study.aims
    shares = {s: mean for table in well_formed_scores(aims) for s, mean in _means(table)}
    if not shares:
        return ""
    scores = {
        system: f" ({metric_title(table.metric)} {mean:.2f})"
        for table in reversed(analysis.system_scores)
        if table.metric != WELL_FORMED
        for system, mean in _means(table)
    }
    parts = [
        f"{shares[system]:.2f}% for {system_name(system)}{scores.get(system, '')}"
        for system in sorted(shares, key=shares.__getitem__)
    ]
    used = under_one_scorer(aims.real, aims.baseline, but=aims.compared_axes).values(AXIS)
    how = f" The others {_TREATMENTS[used[0]]}." if len(used) == 1 and "error" not in used else ""
    return f"Well-formed sentences: {listed(parts, _MOST_SYSTEMS)}.{how}"


def _means(table: SystemScores) -> Iterator[tuple[Cell, float]]:
    """Over the treebanks, in domain."""
    home = [row.scores for row in table.rows if row.test_treebank is None]
    for system in table.systems:
        if means := [scores[system].mean for scores in home if system in scores]:
            yield system, statistics.fmean(means)


def _dependence(analysis: Analysis) -> str:
    pairs = [pair for pair in analysis.under_other_choices if pair[0].difference is not None]
    if not pairs:
        return ""
    changed = [(a, b) for a, b in pairs if _conclusion(a) != _conclusion(b)]
    value = dict((changed or pairs)[0][1].hypothesis.cell)[AXIS]
    if not changed:
        return f"No finding depends on the repair: each reads the same with {AXIS} = {value}."
    (first, other), count = changed[0], len({id(finding) for finding, _ in changed})
    return (
        f"{counted(count, 'finding')} depend{'s' * (count == 1)} on the repair. With {AXIS} = "
        f"{value}, {' − '.join(side_names(first))} on {treebank_name(first)} is {_result(other)}, "
        f"not {_result(first)}."
    )


def _conclusion(finding: Finding) -> tuple[str, bool]:
    """A difference that changes its sign is another one."""
    signed = finding.reading in ("difference", "unreplicated", "suggestive")
    return finding.reading, signed and (finding.difference or 0) > 0


def _result(finding: Finding) -> str:
    return f"{two_places(finding.difference or 0.0)} ({finding.reading})"
