"""The units that repeated halves keep whole: authors, joined where they share a document."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Sequence

from ..corpus.treebank import Treebank
from ..sentence import Sentence, Tally
from ..units import unit_of

LARGEST_LINKED_SHARE = 0.25
"""Of a group's words. Beyond it, as when one interviewer is in every recording, no two halves
could be equal and different from repeat to repeat, so authors are not joined."""


def with_linked_units(treebank: Treebank, tally: Tally) -> list[Sentence]:
    """The sentences, relabelled so that `unit_of` gives the unit that is dealt to a half.

    Joined authors all get the name of the first of them.
    """
    sentences = treebank.sentences
    if treebank.split_by == "sentence":
        return [dataclasses.replace(s, author=None, document=None) for s in sentences]
    if treebank.split_by == "document":
        return [dataclasses.replace(sentence, author=None) for sentence in sentences]
    names = _first_of_linked(sentences)
    linked = [dataclasses.replace(s, author=names.get(s.author or "")) for s in sentences]
    if _largest_share(linked) <= max(LARGEST_LINKED_SHARE, _largest_share(sentences)):
        return linked
    joined = sum(name != first for name, first in names.items())
    tally["authors dealt apart from others of their document, as too many are linked"] += joined
    return list(sentences)


def unit_key(sentence: Sentence) -> Hashable:
    """Sentences that stand alone are one unit if they have the same words."""
    kind, name = unit_of(sentence)
    return kind, name or sentence.words


def _first_of_linked(sentences: Sequence[Sentence]) -> dict[str, str]:
    leaders = {sentence.author: sentence.author for sentence in sentences if sentence.author}

    def leader(author: str) -> str:
        while leaders[author] != author:
            leaders[author] = leaders[leaders[author]]
            author = leaders[author]
        return author

    first_author: dict[str, str] = {}
    for sentence in sentences:
        if sentence.author and sentence.document:
            other = first_author.setdefault(sentence.document, sentence.author)
            first, second = sorted([leader(other), leader(sentence.author)])
            leaders[second] = first
    return {author: leader(author) for author in leaders}


def _largest_share(sentences: Sequence[Sentence]) -> float:
    of_unit: Counter[tuple[str | None, Hashable]] = Counter()
    of_group: Counter[str | None] = Counter()
    for sentence in sentences:
        of_unit[sentence.group, unit_key(sentence)] += len(sentence)
        of_group[sentence.group] += len(sentence)
    return max(words / of_group[group] for (group, _), words in of_unit.items())
