"""Whose a sentence is: its author's, else its document's, else its own."""

from collections.abc import Iterable
from typing import Literal, get_args

from .sentence import Sentence

SplitBy = Literal["author", "document", "sentence"]
"""The kinds of unit, widest first."""


def unit_of(sentence: Sentence) -> tuple[SplitBy, str | None]:
    """The kind of its unit, and that unit's name. A sentence that stands alone has none."""
    if sentence.author:
        return "author", sentence.author
    return ("document", sentence.document) if sentence.document else ("sentence", None)


def widest_unit(sentences: Iterable[Sentence]) -> SplitBy:
    kinds = (unit_of(sentence)[0] for sentence in sentences)
    return min(kinds, key=get_args(SplitBy).index, default="sentence")
