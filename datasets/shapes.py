"""Sentence length, dependency length and distance to root, in the bins that figures use."""

from collections.abc import Sequence

SENTENCE_LENGTH = "sentence length"
DEPENDENCY_LENGTH = "dependency length"
DISTANCE_TO_ROOT = "distance to root"
SPAN_LENGTH = "span length"

_LAST_BIN = {DEPENDENCY_LENGTH: 15, DISTANCE_TO_ROOT: 11, SPAN_LENGTH: 15}
_SENTENCE_BINS = ("1-10", "11-20", "21-30", "31-40", "41-50", "51+")


def bins_of(dimension: str) -> tuple[str, ...]:
    if dimension == SENTENCE_LENGTH:
        return _SENTENCE_BINS
    last = _LAST_BIN[dimension]
    return (*map(str, range(1, last)), f"{last}+")


def bin_of(dimension: str, value: int) -> str:
    if dimension == SENTENCE_LENGTH:
        return _SENTENCE_BINS[min((value - 1) // 10, len(_SENTENCE_BINS) - 1)]
    last = _LAST_BIN[dimension]
    return str(value) if value < last else f"{last}+"


def dependency_lengths(heads: Sequence[int]) -> list[int]:
    """0 for the arc from the root, which has no length."""
    return [abs(word - head) if head else 0 for word, head in enumerate(heads, 1)]


def depths_of(heads: Sequence[int]) -> list[int]:
    """The arcs on each word's path from the root; 0 for a word whose path runs into a cycle."""
    lost = -len(heads) - 1  # so low that all words below a cycle stay negative
    depths = [1] + [0] * len(heads)
    for start, head in enumerate(heads, 1):
        if depth := depths[head]:
            depths[start] = depths[start] or depth + 1
            continue
        path, word = [], start
        while not depths[word]:
            depths[word] = lost
            path.append(word)
            word = heads[word - 1]
        depth = depths[word]
        while path:
            depths[path.pop()] = depth = depth + 1
    return [depth - 1 if depth > 0 else 0 for depth in depths[1:]]


def word_in_cycle(heads: Sequence[int]) -> int | None:
    """A word that is its own ancestor, or None. Each head is from 0 to the number of words."""
    depths = depths_of(heads)
    if 0 not in depths:
        return None
    word, seen = depths.index(0) + 1, set()
    while word not in seen:
        seen.add(word)
        word = heads[word - 1]
    return word


def distances_to_root(heads: Sequence[int]) -> list[int]:
    """The arcs on each word's path from the root: 1 for the root's own dependent."""
    depths = depths_of(heads)
    if 0 in depths:
        raise ValueError("the heads form a cycle")
    return depths
