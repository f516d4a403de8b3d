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


def distances_to_root(heads: Sequence[int]) -> list[int]:
    """The arcs on each word's path from the root: 1 for the root's own dependent."""
    depths = [0] * (len(heads) + 1)
    for word in range(1, len(depths)):
        path = []
        while word and not depths[word]:
            path.append(word)
            word = heads[word - 1]
            if len(path) > len(heads):
                raise ValueError("the heads form a cycle")
        for depth, below in enumerate(reversed(path), depths[word] + 1):
            depths[below] = depth
    return depths[1:]
