"""Which word of a system's sentence stands for which gold word."""

import itertools
import operator
from collections.abc import Sequence

from ...spelling import composed
from ...subsequence import common_subsequence

Places = Sequence[int | None]
"""For each word that a system wrote, the place of its gold word, or None if it has none."""


def folded(words: Sequence[str]) -> list[str]:
    """As they are compared in the search for a partner: without regard to case and Unicode form."""
    return [composed(word).casefold() for word in words]


def match_words(gold: Sequence[str], written: Sequence[str]) -> Places:
    """The longest common subsequence, and the changed words between its parts.

    Where both sides have equally many words between two that match, those are paired in order.
    That is not done if more would be changed than match, as the system then parsed another text.
    """
    ours, theirs = folded(gold), folded(written)
    same = list(common_subsequence(theirs, ours))
    if len(ours) == len(theirs):  # of two equal words, the one in the same place is meant
        level = list(itertools.compress(itertools.count(), map(operator.eq, ours, theirs)))
        same = [(place, place) for place in level] if len(level) == len(same) else same
    ends = [(-1, -1), *same, (len(theirs), len(ours))]
    changed = [
        (a + step, b + step)
        for (a, b), (next_a, next_b) in itertools.pairwise(ends)
        if next_a - a == next_b - b
        for step in range(1, next_a - a)
    ]
    places = dict(same + changed if len(changed) <= max(1, len(same)) else same)
    return list(map(places.get, range(len(written))))
