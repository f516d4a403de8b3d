"""How much of the output is malformed, and whether findings depend on its repair."""

import dataclasses
from collections.abc import Sequence

from ...stats.scoring.well_formed import WELL_FORMED
from ..plan.axes import without
from .aims import Aims
from .findings import Finding
from .hypotheses import primary_hypotheses
from .measure import measure
from .primary import primary_findings
from .score_tables import SystemScores, system_scores
from .shared_text import SharedText

AXIS = "malformed"


def well_formed_scores(aims: Aims) -> list[SystemScores]:
    """As `system_scores`, but of the share of sentences whose output was well-formed."""
    counted = aims.scores.keep(lambda point: point.axes.get(AXIS, "error") != "error")
    if not counted:
        return []
    return system_scores(Aims(dataclasses.replace(aims.plan, metric=(WELL_FORMED,)), counted))


def under_other_choices(
    primary: Sequence[Finding], aims: Aims, shared: SharedText
) -> list[tuple[Finding, Finding]]:
    """Each primary finding, with the one that it would be under another value of `malformed`.

    Each value is judged as a family of its own, so the readings are those of a study that had it
    alone. The second of a pair is no claim.
    """
    if AXIS in aims.compared_axes:
        return []
    used = {value for finding in primary for value in finding.hypothesis.scores.values(AXIS)}
    known, pairs = {_asked(finding): finding for finding in primary}, []
    for value in (value for value in aims.scores.values(AXIS) if value not in used):
        own = Aims(aims.plan, aims.scores.where(**{AXIS: value}))
        measured = list(map(measure, primary_hypotheses(own)))
        for other in primary_findings(measured, shared, aims.plan.margin):
            if other.primary and (finding := known.get(_asked(other))):
                cell = tuple((dict(finding.hypothesis.cell) | {AXIS: value}).items())
                asked = dataclasses.replace(other.hypothesis, cell=cell, primary=False)
                pairs.append((finding, dataclasses.replace(other, hypothesis=asked)))
    return pairs


def _asked(finding: Finding) -> object:
    cell = frozenset(without(dict(finding.hypothesis.cell), [AXIS]))
    return finding.question.name, finding.sides, finding.metric, cell
