"""Whose a sentence is: its author's, else its document's, else its own."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, get_args

from .sentence import Sentence

SplitBy = Literal["author", "document", "sentence"]
"""The kinds of unit, widest first."""

LARGEST_LINKED_SHARE = 0.25
MOST_IN_A_TALK = 4
"""More linked authors than this, who have more than that share of a group's words, are left apart:
one interviewer is in all their recordings, or their document is a whole collection."""


def unit_of(sentence: Sentence) -> tuple[SplitBy, str | None]:
    """The kind of its unit, and that unit's name. A sentence that stands alone has none."""
    if sentence.author:
        return "author", sentence.author
    return ("document", sentence.document) if sentence.document else ("sentence", None)


def widest_unit(sentences: Iterable[Sentence]) -> SplitBy:
    kinds = (unit_of(sentence)[0] for sentence in sentences)
    return min(kinds, key=get_args(SplitBy).index, default="sentence")


class Links:
    """Authors who share a document, as the speakers of a recording do, are one unit."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._first = _first_of_linked(sentences)
        self.left_apart = 0
        """The authors who are not linked with all others of their documents."""
        members = Counter(self._first.values())
        shares = _largest_shares(sentences, self._first)
        largest = max([LARGEST_LINKED_SHARE, *_largest_shares(sentences, {}).values()])
        for author, first in self._first.items():
            if members[first] > MOST_IN_A_TALK and shares[first] > largest:
                self._first[author] = author
                self.left_apart += 1

    def author(self, sentence: Sentence) -> str | None:
        """Linked authors all have the name of the first of them."""
        return self._first.get(sentence.author or "")

    def unit(self, sentence: Sentence, split_by: SplitBy = "author") -> Hashable | None:
        """Its widest unit that is no wider than `split_by`; None if it stands alone."""
        if split_by == "author" and sentence.author:
            return "author", self.author(sentence)
        if split_by != "sentence" and sentence.document:
            return "document", sentence.document
        return None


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


def _largest_shares(sentences: Sequence[Sentence], names: Mapping[str, str]) -> dict[str, float]:
    """Of each author, under its entry in `names`: the most that it has of any group's words."""
    words: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    for sentence in sentences:
        words[sentence.group][names.get(sentence.author or "", sentence.author)] += len(sentence)
    shares: dict[str, float] = {}
    for own in words.values():
        total = own.total()
        shares |= {name: max(shares.get(name, 0.0), n / total) for name, n in own.items() if name}
    return shares
