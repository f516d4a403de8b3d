"""The notes that change how the findings should be read: each once, with its remedy."""

import math
from collections.abc import Iterator

from ...stats.scoring.titles import metric_title
from ..analysis.analyse import Analysis
from ..analysis.notes import Note, NoteKind, condensed
from ..plan.completion import Status
from ..tasks.kinds import TASKS
from .sections.audit import Flagged, worst_flags
from .sections.data import Profiles
from .words.names import counted, listed

_LONGEST_CAUSE = 160
_HARDLY_TRAINED = 20
"""In LAS or F1."""
_AUDIT_REMEDIES = {
    "length": 'Set `balance = "length-matched"`, and trust only the gap at equal length.',
    "words": "Balance by length, or use repeated halves, so that all train on as many words.",
    "shared authors": "Scores may be higher than on new authors: split by author.",
}
"""The audit's other flags stay in its section."""


def cautions_of(analysis: Analysis, treebanks: Profiles) -> list[Note]:
    """The gravest first."""
    notes = condensed(analysis.notes, len(treebanks))
    state = [*_unfinished(analysis.study.status), *_hardly_trained(analysis)]
    return [*state, *data_cautions(treebanks), *notes]


def _hardly_trained(analysis: Analysis) -> Iterator[Note]:
    """As after a quick trial run, whose differences are real but of no interest."""
    scores = [
        (result.metrics[metric], metric)
        for result in analysis.study.real.finished()
        if (metric := TASKS[result.kind].metric) in result.metrics
    ]
    if scores and not analysis.study.systems and max(scores)[0] < _HARDLY_TRAINED:
        best, metric = max(scores)
        facts = {"best": math.ceil(best), "metric": metric_title(metric)}
        yield Note(NoteKind.HARDLY_TRAINED, facts)


def _unfinished(status: Status) -> Iterator[Note]:
    if status.done < status.planned:
        yield Note(NoteKind.UNFINISHED, {"done": status.done, "planned": status.planned})
    if failures := status.failures:
        cause = " ".join(failures[0].cause.split())
        cause = cause[: _LONGEST_CAUSE - 1] + "…" if cause[_LONGEST_CAUSE:] else cause.rstrip(".")
        first = ", the first" if failures[1:] else ""
        facts = {"trials": counted(len(failures), "trial"), "first": first, "cause": cause}
        yield Note(NoteKind.FAILED, facts)


def grave_flags(treebanks: Profiles) -> list[Flagged]:
    """Balancing can make no gap in test text that it leaves as it is."""
    return [
        one
        for one in worst_flags(treebanks)
        if one.flag.rule != "length" or "data_half" not in treebanks[one.treebank]["splits"][0]
    ]


def data_cautions(treebanks: Profiles) -> Iterator[Note]:
    unexpected = tuple(
        name
        for name, profile in treebanks.items()
        if not all(count["matches"] for count in profile.get("expected", {}).values())
    )
    if unexpected:
        yield Note(NoteKind.UNEXPECTED_SIZE, treebanks=unexpected)
    flags = grave_flags(treebanks)
    for rule, remedy in _AUDIT_REMEDIES.items():
        if found := [one for one in flags if one.flag.rule == rule]:
            worst = max(found, key=lambda one: one.flag.size)
            others = [one.treebank for one in found if one.treebank != worst.treebank]
            likewise = f" Likewise in {listed(others, 2, 'more treebanks')}." if others else ""
            facts = {"place": worst.place, "flag": worst.flag.text, "likewise": likewise}
            yield Note(NoteKind.AUDIT, facts | {"help": remedy})
