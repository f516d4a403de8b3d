"""Tags for tokenised text, which the dependency parsers need. No study's score depends on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

_LONGEST_ENDING = 3


def _cues(word: str) -> list[str]:
    """From the word itself to ever shorter endings, each with its capitalisation, to nothing."""
    shape = "A" if word[:1].isupper() else "a"
    return [f"={word}", *(shape + word[-n:] for n in range(_LONGEST_ENDING, 0, -1)), shape, ""]


def learn_tags(tagged: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each word's most frequent tag, and each ending's over the distinct words."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag), count in Counter(tagged).items():
        whole, *endings = _cues(word)
        votes[whole][tag] += count
        for ending in endings:
            votes[ending][tag] += 1
    return {cue: tags.most_common(1)[0][0] for cue, tags in votes.items()}


def guess_tags(words: Sequence[str], table: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(next(table[cue] for cue in _cues(word) if cue in table) for word in words)
