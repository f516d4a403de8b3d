"""What a reader must know about a study's design or state, as data that words itself last."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ..plan.axes import shown


class NoteKind(Enum):
    """Each has its sentence and its remedy, with a note's facts in braces."""

    UNFINISHED = (
        "Unfinished: {done:,} of {planned:,} trials are done, so the findings may change.",
        "Run the study again to go on.",
    )
    FAILED = (
        "{trials} failed{first} with: {cause}.",
        "`parsesweep status` gives each cause.",
    )
    HARDLY_TRAINED = (
        "No model scores above {best:.0f} {metric}, so this says nothing of working parsers.",
        "Train for longer or on more text, or check the treebank.",
    )
    UNEXPECTED_SIZE = (
        "The numbers of sentences are not the expected ones.",
        "Check the files' version.",
    )
    AUDIT = ("{place}: {flag}.{likewise}", "{help}")
    TESTS_NOTHING = (
        "This plan tests nothing: it has no groups to compare, and no setting with two values.",
        "Give a grid axis a second value, add an architecture, or name a `group`.",
    )
    NOT_ASKABLE = (
        "`questions` or `comparison.baseline` names {question}, which this plan cannot ask.",
        "Give it two values or groups that are run under the same other settings.",
    )
    NEVER_COMPARED = (
        "{question} {a} is not compared with {b}: no two runs differ in that alone.",
        "Run both under the same other settings.",
    )
    UNLIKE_SETTINGS = (
        "{a} and {b} share no value of {axes}, so their difference includes that.",
        "Give both the same value, or tune it.",
    )
    UNLIKE_TAGS = (
        "{a} is given the test set's gold tags and {b} is not, which favours {a}.",
        "Give both gold tags, or neither.",
    )
    UNEQUAL_TUNING = (
        "{a} is the best of {tried_a} setting(s) on dev and {b} of {tried_b}, so one may only be "
        "better tuned.",
        "Try as many for both, with ranges under [search] and one `comparison.budget`.",
    )
    SAME_SEEDS = (
        "{axes} was chosen with the seeds that are tested, whose luck favours a side that tries "
        "more values.",
        "Run the study again, which trains each candidate once more and chooses by that.",
    )
    BEFORE_A_LOOK = (
        "There is no verdict until every system has its first {planned} {noun}s.",
        "",
    )
    BETWEEN_LOOKS = (
        "The findings rest on {runs} {noun}s until every system has {planned}.",
        "",
    )
    NEEDS_TEXT = (
        "{questions} stays undecided after {runs} {noun}s, and the test text is too small for "
        "further {noun}s to help much.",
        "It needs more text: more test authors, documents or treebanks. {help}",
    )
    NEEDS_RUNS = (
        "{questions} stays undecided after {runs} {noun}s, which differ too much.",
        "It needs more {noun}s than {last}: fix their number beforehand, in a new study. {help}",
    )
    NO_DEV_SCORES = (
        "There is no dev score yet to choose {axes} by, so the first value stands in.",
        "Run the study again to go on.",
    )
    ONE_SEED = (
        "With one run a side, a difference in {questions} cannot be told from luck in training.",
        "Give each side three or more runs, with other seeds.",
    )
    ONE_SAMPLE = (
        "With one training sample per group, {questions} cannot be told from the sample's luck.",
        'Set `design = "halves"`.',
    )
    ONE_TRAINING_GROUP = (
        "Models are trained on {trained} only, so a gap may be an advantage of their own group.",
        "Train on every group, or on `generic`.",
    )
    DECLINED = (
        "{questions} cannot be tested: {reason}.",
        "{help}",
    )
    FEW_PLACEBOS = (
        "{draws} placebo draws cannot reach significance among {questions} question(s): "
        "{needed} would.",
        "Fewer `questions` need fewer draws.",
    )
    PLACEBOS_STOPPED = (
        "Placebo runs stopped after {draws} of {planned} draws: more could change no verdict.",
        "",
    )
    BLIND = (
        "For {questions}, a difference of {size:g} point(s) would probably be missed.",
        "{help}",
    )
    SHARED_TEST_TEXT = (
        "{names} share a text or models, and count as one in findings across treebanks.",
        "",
    )
    NO_SUCH_METRIC = (
        "{systems} gave no {metric}, so no finding on it covers them.",
        "",
    )


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    facts: Mapping[str, Any] = field(default_factory=dict)
    treebanks: tuple[str, ...] = ()
    """Those of which it is true; none for the whole study."""
    more: int = 0
    """The further notes of its kind that it stands for."""

    @property
    def text(self) -> str:
        names = self.treebanks
        place = ", ".join(names) if len(names) < 4 else f"{len(names)} treebanks"
        likewise = f" The like holds in {self.more} more case(s)." if self.more else ""
        return f"{place + ': ' if place else ''}{self._filled(self.kind.value[0])}{likewise}"

    @property
    def remedy(self) -> str:
        return self._filled(self.kind.value[1])

    def __str__(self) -> str:
        return f"{self.text} {self.remedy}".strip()

    def _filled(self, template: str) -> str:
        listed = {n: ", ".join(map(shown, v)) for n, v in self.facts.items() if type(v) is tuple}
        return template.format_map({**self.facts, **listed})


def merged(notes: Iterable[Note]) -> list[Note]:
    """Notes that differ only in their treebanks, as one."""
    found: dict[tuple[object, ...], Note] = {}
    for note in notes:
        first = found.setdefault(key := (note.kind, *note.facts.items()), note)
        found[key] = replace(
            first, treebanks=tuple(dict.fromkeys(first.treebanks + note.treebanks))
        )
    return list(found.values())


def condensed(notes: Iterable[Note], treebanks: int) -> list[Note]:
    """One of each kind, which names its treebanks only if the study has others."""
    by_kind: dict[NoteKind, list[Note]] = {}
    for note in notes:
        by_kind.setdefault(note.kind, []).append(note)
    return [
        replace(
            first, treebanks=first.treebanks * (len(first.treebanks) < treebanks), more=len(rest)
        )
        for first, *rest in by_kind.values()
    ]
