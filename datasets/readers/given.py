"""Sentences as a program hands them over: objects, lists of words, or text."""

import re
from collections.abc import Iterable, Sequence

from ...infra.errors import InputError
from ..sentence import Sentence, Tally
from ..tree_settings import TreeSettings
from .conll_rows import MAX_WORDS
from .formats import sentences_from_lines, text_sentences

Given = str | Iterable[Sentence | str | Sequence[str]]


def as_sentences(given: Given, trees: TreeSettings, tally: Tally) -> list[Sentence]:
    """A text is read as a file would be. In a list, each item is one sentence."""
    if isinstance(given, str):
        return _read(given, "the text", trees, tally)
    items = [given] if isinstance(given, Sentence) else list(given)
    if items[1:] and all(isinstance(item, str) and len(item.split()) == 1 for item in items):
        cause = f"these {len(items)} texts could be the words of one sentence, or a sentence each"
        raise InputError(cause, "Give each sentence as a list of its words: [['A', 'word']].")
    return [
        item if isinstance(item, Sentence) else _one(item, f"sentence {number}", trees, tally)
        for number, item in enumerate(items, 1)
    ]


def _read(text: str, name: str, trees: TreeSettings, tally: Tally) -> list[Sentence]:
    lines = re.split(r"\r\n?|\n", text.lstrip("\ufeff").rstrip("\r\n"))
    return list(sentences_from_lines(lines, name, trees, tally, "ignore"))


def _one(item: str | Sequence[str], name: str, trees: TreeSettings, tally: Tally) -> Sentence:
    if isinstance(item, str):
        line = item.strip("\r\n")
        found = list(
            _read(item, name, trees, tally) if "\n" in line else text_sentences([line], name, tally)
        )
        if len(found) != 1:
            cause = f"the text holds {len(found)} sentences"
            raise InputError(cause, "Give one in each item of the list.", name)
        return found[0]
    words = tuple(item) if isinstance(item, Iterable) else ()
    if not 1 <= len(words) <= MAX_WORDS:
        raise InputError(
            f"not a text, nor a list of 1 to {MAX_WORDS:,} words",
            "Give each sentence as one text, or as a list of its words.",
            name,
        )
    for word in words:
        if not isinstance(word, str) or not re.fullmatch(r"[^\t\r\n]+", word):
            raise InputError(f"{word!r} is no word", "Give text without tabs or line ends.", name)
    return Sentence(words, file=name)
