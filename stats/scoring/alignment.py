"""Which predicted word stands for which gold word.

With other tokens and sentence breaks, this follows the scorer of the CoNLL 2018 shared task: words
correspond if they cover the same characters, and around multiword tokens by the longest common
subsequence of their forms.
"""

import itertools
import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...datasets.readers.words import Integers, Words
from ...datasets.spelling import composed
from ...datasets.subsequence import common_subsequence
from ...infra.errors import InputError
from .differences import ending_early, unseen_difference

# Unicode's category Zs. A parser may keep or drop the spaces inside a token.
_SPACES = re.compile("[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_MAX_PAIRS = 4_000_000
_SAME_WORDS = "Both files must hold the same sentences and words in the same order."


class Alignment(NamedTuple):
    gold: Integers
    predicted: Integers
    """With `gold`, the places of the words that correspond, in order."""
    sentence_of: Integers
    """The gold sentence in which each predicted word counts."""
    segments: dict[str, Integers]
    """Per gold sentence, the counts of tokens and sentences; empty if the words are the same."""


def _composed(forms: list[str]) -> list[str]:
    return list(map(composed, forms))


def same_words(gold: Words, predicted: Words, file: str | None = None) -> Alignment:
    """Each word with the one in its place; an error at the first sentence that differs.

    `file` names the predictions if they hold no sentence.
    """
    alike = gold.forms == predicted.forms or _composed(gold.forms) == _composed(predicted.forms)
    if alike and np.array_equal(gold.lengths, predicted.lengths):
        places = np.arange(len(gold.forms))
        return Alignment(places, places, gold.sentence_of, {})
    for number, place in enumerate(predicted.places[: len(gold.places)]):
        expected, found = (
            [
                *_composed(
                    side.forms[side.starts[number] : side.starts[number] + side.lengths[number]]
                ),
                "",
            ]
            for side in (gold, predicted)
        )
        if expected != found:
            ours, theirs = next((a, b) for a, b in zip(expected, found, strict=False) if a != b)
            unseen = unseen_difference(theirs, ours) if ours and theirs else ""
            cause = (
                f"sentence {number + 1} has '{theirs or '(nothing)'}' "
                f"where the gold sentence has '{ours or '(nothing)'}'{unseen}"
            )
            raise InputError(cause, "Spell both files alike." if unseen else _SAME_WORDS, *place)
    number = min(len(gold.places), len(predicted.places))
    if number < len(predicted.places):
        cause = f"sentence {number + 1} is missing from the gold trees"
        raise InputError(cause, _SAME_WORDS, *predicted.places[number])
    cause = f"sentence {number + 1} is missing from the predicted trees"
    missing = InputError(cause, _SAME_WORDS, *gold.places[number])
    raise ending_early(missing, predicted.places[-1][0] if number else file)


class _Text:
    """One side's characters without spaces, and the stretch that each token and word covers."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.inside = np.zeros(len(words.forms), bool)
        opens, forms = np.ones(len(words.forms), bool), list(words.forms)
        for start, end, form in words.multiwords:
            self.inside[start:end], opens[start + 1 : end], forms[start] = True, False, form
        self.first_words = np.flatnonzero(opens)
        joined = _SPACES.sub("", "\n".join([forms[place] for place in self.first_words.tolist()]))
        self.tokens = composed(joined).split("\n")[: len(self.first_words)]
        if "" in self.tokens:
            place = self.place_of(self.tokens.index(""))
            raise InputError(
                "a token of nothing but spaces cannot be aligned", "Remove it.", *place
            )
        self.characters = "".join(self.tokens)
        self.token_bounds = np.cumsum([0, *map(len, self.tokens)])
        token_of = np.cumsum(opens) - 1
        self.starts, self.ends = self.token_bounds[token_of], self.token_bounds[token_of + 1]
        self.sentence_bounds = np.append(self.starts[words.starts], len(self.characters))

    def place_of(self, token: int) -> tuple[str | None, int | None]:
        return self.words.places[self.words.sentence_of[self.first_words[token]]]

    def token_at(self, character: int) -> int:
        return int(np.searchsorted(self.token_bounds, character, "right")) - 1

    def spellings(self, places: range) -> list[str]:
        forms = ((self.words.forms[place], self.inside[place]) for place in places)
        return [
            composed(form if inside else _SPACES.sub("", form)).lower() for form, inside in forms
        ]


def align_words(gold: Words, predicted: Words, file: str | None = None) -> Alignment:
    """Both need their `details`. An error unless they spell the same text, spaces aside."""
    ours, theirs = _Text(gold), _Text(predicted)
    _require_same_text(ours, theirs, file)
    pairs = np.array(list(_corresponding(ours, theirs)), np.int64).reshape(-1, 2)

    def sentences_at(characters: Integers) -> Integers:
        return np.searchsorted(ours.sentence_bounds, characters, "right") - 1

    def per_sentence(characters: Integers) -> Integers:
        return np.bincount(sentences_at(characters), minlength=len(gold.lengths))

    segments = {}
    for name, expected, found in (
        ("tokens", ours.token_bounds, theirs.token_bounds),
        ("sentences", ours.sentence_bounds, theirs.sentence_bounds),
    ):
        _, here, there = np.intersect1d(expected[:-1], found[:-1], True, return_indices=True)
        segments[name] = per_sentence(expected[here][expected[here + 1] == found[there + 1]])
        segments[f"{name}_gold"] = per_sentence(expected[:-1])
        segments[f"{name}_test"] = per_sentence(found[:-1])
    sentence_of = sentences_at(theirs.starts)
    sentence_of[pairs[:, 1]] = gold.sentence_of[pairs[:, 0]]
    return Alignment(pairs[:, 0], pairs[:, 1], sentence_of, segments)


def _require_same_text(ours: _Text, theirs: _Text, file: str | None) -> None:
    if ours.characters == theirs.characters:
        return
    remedy = "A parser may make its own tokens and sentences, but must keep every character."
    same = map(operator.eq, ours.characters, theirs.characters)
    place = sum(itertools.takewhile(bool, same))
    expected, found = ours.token_at(place), theirs.token_at(place)
    if found == len(theirs.tokens):
        cause = f"'{ours.tokens[expected]}' is missing"
        missing = InputError(cause, remedy, *ours.place_of(expected))
        raise ending_early(missing, theirs.place_of(found - 1)[0] if found else file)
    cause = f"the text has '{theirs.tokens[found]}' after the gold text has ended"
    if expected < len(ours.tokens):
        here, there = theirs.tokens[found], ours.tokens[expected]
        cause = f"the text has '{here}' where gold has '{there}'{unseen_difference(here, there)}"
    raise InputError(cause, remedy, *theirs.place_of(found))


class _Cursor:
    """Walks through one side's words."""

    def __init__(self, text: _Text) -> None:
        # After the last word stands one beyond every other.
        beyond = [len(text.characters) + 1]
        self.starts, self.ends = text.starts.tolist() + beyond, text.ends.tolist() + beyond
        self.inside = [*text.inside.tolist(), False]
        self.at, self.size = 0, len(text.inside)

    def is_within(self, end: int) -> bool:
        """A multiword token need only begin before `end`."""
        return self.starts[self.at] < end if self.inside[self.at] else self.ends[self.at] <= end


def _corresponding(gold: _Text, predicted: _Text) -> Iterator[tuple[int, int]]:
    ours, theirs = _Cursor(gold), _Cursor(predicted)
    while (here := ours.at) < ours.size and (there := theirs.at) < theirs.size:
        if ours.inside[here] or theirs.inside[there]:
            left, right = _around_multiwords(ours, theirs)
            if len(left) * len(right) > _MAX_PAIRS:
                cause = f"multiword tokens overlap for {len(right):,} words, too many to align"
                place = predicted.words.places[predicted.words.sentence_of[there]]
                raise InputError(cause, "Check the ranges.", *place)
            for a, b in common_subsequence(gold.spellings(left), predicted.spellings(right)):
                yield left[a], right[b]
        elif ours.starts[here] == theirs.starts[there] and ours.ends[here] == theirs.ends[there]:
            yield here, there
            ours.at, theirs.at = here + 1, there + 1
        elif ours.starts[here] <= theirs.starts[there]:
            ours.at += 1
        else:
            theirs.at += 1


def _around_multiwords(ours: _Cursor, theirs: _Cursor) -> tuple[range, range]:
    """Passes the shortest stretch of text that cuts no multiword token; gives each side's words."""
    opener, other = (ours, theirs) if ours.inside[ours.at] else (theirs, ours)
    end = opener.ends[opener.at]
    if not other.inside[other.at] and other.starts[other.at] < opener.starts[opener.at]:
        other.at += 1
    here, there = ours.at, theirs.at
    while ours.is_within(end) or theirs.is_within(end):
        behind = ours if ours.starts[ours.at] <= theirs.starts[theirs.at] else theirs
        if behind.inside[behind.at]:
            end = max(end, behind.ends[behind.at])
        behind.at += 1
    return range(here, ours.at), range(there, theirs.at)
