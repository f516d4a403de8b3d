"""A label is a category and its functions: `NP-SBJ-TMP` is `NP` with `SBJ` and `TMP`."""

import dataclasses
import functools
import re
from collections.abc import Iterable

from .sentence import Bracket, Sentence
from .tree_settings import TreeSettings

_GAP_INDEX = re.compile(r"(?<=.)=[0-9]+")


@functools.lru_cache(maxsize=1 << 16)
def split_label(label: str, separator: str) -> tuple[str, tuple[str, ...]]:
    """The category and the functions; an index is neither. `-LRB-` and its like stay whole."""
    if label.startswith(("-", separator)):
        return label, ()
    category, *rest = _GAP_INDEX.sub("", label).split(separator)
    return category, tuple(part for part in rest if part and not part.isdecimal())


def strip_functions(sentence: Sentence, settings: TreeSettings) -> Sentence:
    """The same tree with categories alone. No bracket comes or goes."""
    separator = settings.function_separator
    tags, brackets = sentence.tags, sentence.brackets
    if tags is not None and settings.tags_carry_functions:
        tags = tuple(split_label(tag, separator)[0] for tag in tags)
    if brackets is not None:
        brackets = tuple(
            Bracket(split_label(label, separator)[0], start, end) for label, start, end in brackets
        )
    return dataclasses.replace(sentence, tags=tags, brackets=brackets)


def function_labels(sentences: Iterable[Sentence], settings: TreeSettings) -> set[str]:
    """The single functions in use, on phrases and on tags that carry them."""
    labels: set[str] = set()
    for sentence in sentences:
        labels.update(bracket.label for bracket in sentence.brackets or ())
        if settings.tags_carry_functions:
            labels.update(sentence.tags or ())
    separator = settings.function_separator
    return {function for label in labels for function in split_label(label, separator)[1]}
