"""From whatever a system wrote to one sentence for each that it was given, with its faults."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Literal

from ....infra.errors import InputError
from ...sentence import Sentence, Tally
from ...spelling import composed
from ...text import WrongEncoding
from .sentences import match_sentences
from .words import Places, match_words

Malformed = Literal["error", "wrong", "repair"]
"""What becomes of a sentence whose output is not well-formed over the gold words."""

CHOICES = (
    "To score it as it is, set malformed=wrong, which counts such a sentence as all wrong, "
    "or malformed=repair, which keeps the words that can be matched."
)
MISSING = "sentences missing"
TALK = "lines of other text passed over"

Projection = Callable[[Sentence, Sentence, Places], Sentence]
"""Takes a gold sentence, an attempt and its words' places, and gives its tree over gold's words."""


def over_gold_words(
    gold: Sequence[Sentence],
    attempts: Sequence[Sentence],
    project: Projection,
    tally: Tally,
    spelling: Callable[[str], str] = str,
) -> list[Sentence]:
    """One for each gold sentence. Only gold's words are read, so its tree can sway no match.

    An attempt is a tree as the system wrote it, over its own words. Words of one `spelling` are
    the same, whether their letters are composed or not.
    """
    ours, theirs = (
        [tuple(composed(spelling(word)) for word in s.words) for s in side]
        for side in (gold, attempts)
    )
    partners = match_sentences(ours, theirs)
    found = []
    for number, sentence in enumerate(gold):
        if (partner := partners.get(number)) is None:
            tree = project(sentence, Sentence(()), [])
            found.append(dataclasses.replace(tree, faults=(MISSING,)))
            continue
        attempt, expected, written = attempts[partner], ours[number], theirs[partner]
        if expected == written:
            found.append(attempt)
            continue
        places = match_words(expected, written)
        pairs = [(expected[p], w) for p, w in zip(places, written, strict=True) if p is not None]
        faults = Tally(attempt.faults)
        faults["words missing"] = len(expected) - len(pairs)
        faults["words added"] = len(written) - len(pairs)
        faults["words changed"] = sum(a != b for a, b in pairs)
        tree = project(sentence, attempt, places)
        found.append(dataclasses.replace(tree, faults=tuple(faults.elements())))
    order = [partners[number] for number in sorted(partners)]
    tally.update(fault_counts(found))
    if surplus := len(attempts) - len(partners):
        tally["trees passed over: no gold sentence is left for them"] += surplus
    if turns := sum(later < earlier for earlier, later in itertools.pairwise(order)):
        tally["places where the sentences are out of order"] += turns
    return found


def fault_counts(sentences: Sequence[Sentence]) -> Tally:
    """How many sentences are malformed, and how often each kind of fault occurs."""
    kinds = Tally(f"malformed: {fault}" for sentence in sentences for fault in sentence.faults)
    return Tally({"malformed sentences": sum(bool(s.faults) for s in sentences)}) + kinds


def with_choices(error: InputError, attempts: Callable[[], Sequence[Sentence]]) -> InputError:
    """A reader's error about a line of output, with its sentence and the ways to score it."""
    if isinstance(error, WrongEncoding) or error.line is None:
        return error
    try:
        begun = sum((attempt.line or 0) <= error.line for attempt in attempts())
    except InputError:  # then neither choice would help
        return error
    where = f"in or after sentence {begun}" if begun else "before sentence 1"
    remedy = f"{error.remedy} {CHOICES}".strip()
    return InputError(f"{error.cause} ({where})", remedy, error.file, error.line)
