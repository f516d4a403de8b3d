"""The warnings that change how the findings should be read: each once, with its remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.analyse import Analysis
from ..analysis.records.notes import Note, NoteKind
from ..plan.completion import Status
from .sections.audit import Flagged, worst_flags
from .sections.data import Profiles
from .words.names import counted, listed

_LONGEST_CAUSE = 160
_AUDIT_REMEDIES = {
    "length": 'Set `balance = "length-matched"`, and trust only the gap at equal length.',
    "words": "Balance by length, or use repeated halves, so that all train on as many words.",
    "shared authors": "Scores may be higher than on new authors: split by author.",
}
"""The audit's other flags stay in its section."""


@dataclass(frozen=True)
class Caution:
    text: str
    remedy: str = ""
    unfinished: bool = False
    """Whether it only says that trials are missing."""

    def __str__(self) -> str:
        return f"{self.text} {self.remedy}".strip()


def cautions_of(analysis: Analysis, treebanks: Profiles) -> list[Caution]:
    """The gravest first."""
    status, notes = analysis.study.status, analysis.notes
    return [*_unfinished(status), *data_cautions(treebanks), *note_cautions(notes, treebanks)]


def _unfinished(status: Status) -> Iterator[Caution]:
    if status.done < status.planned:
        yield Caution(
            f"Unfinished: {status.done:,} of {status.planned:,} trials are done, so the findings "
            "may change.",
            "Run the study again to go on.",
            unfinished=True,
        )
    if failures := status.failures:
        cause = " ".join(failures[0].cause.split())
        cause = cause[: _LONGEST_CAUSE - 1] + "…" if cause[_LONGEST_CAUSE:] else cause.rstrip(".")
        first = ", the first" if failures[1:] else ""
        text = f"{counted(len(failures), 'trial')} failed{first} with: {cause}."
        yield Caution(text, "`parsesweep status` gives each cause.")


def note_cautions(notes: Sequence[Note], treebanks: Profiles) -> list[Caution]:
    """One for each kind of note."""
    by_kind: dict[NoteKind, list[Note]] = {}
    for note in notes:
        by_kind.setdefault(note.kind, []).append(note)
    found = []
    for first, *others in by_kind.values():
        some = 0 < len(first.treebanks) < len(treebanks)
        place = f"{listed(first.treebanks, 3, 'treebanks')}: " if some else ""
        likewise = f" The like holds in {counted(len(others), 'more case')}." if others else ""
        found.append(Caution(place + first.text + likewise, first.remedy))
    return found


def grave_flags(treebanks: Profiles) -> list[Flagged]:
    """Halves leave the test text as it is, so their balancing can make no gap in it."""
    return [
        one
        for one in worst_flags(treebanks)
        if one.flag.rule != "length" or "data_half" not in treebanks[one.treebank]["splits"][0]
    ]


def data_cautions(treebanks: Profiles) -> Iterator[Caution]:
    unexpected = [
        name
        for name, profile in treebanks.items()
        if not all(count["matches"] for count in profile.get("expected", {}).values())
    ]
    if unexpected:
        text = f"{listed(unexpected, 3)}: the numbers of sentences are not the expected ones."
        yield Caution(text, "Check the files' version.")
    flags = grave_flags(treebanks)
    for rule, remedy in _AUDIT_REMEDIES.items():
        if found := [one for one in flags if one.flag.rule == rule]:
            worst = max(found, key=lambda one: one.flag.size)
            others = [one.treebank for one in found if one.treebank != worst.treebank]
            likewise = f" Likewise in {listed(others, 2, 'more treebanks')}." if others else ""
            yield Caution(f"{worst.place}: {worst.flag.text}.{likewise}", remedy)
