"""The classes that a word might belong to, in any script. The training data decide which exist."""

import functools
import unicodedata


def classes_of(word: str, initial: bool, suffix_length: int) -> list[tuple[str, ...]]:
    """From wide to narrow: all words, the word's shape, then its shape with ever longer endings."""
    form = shape(word, initial)
    lower = word.lower()
    lengths = range(1, min(suffix_length, len(lower) - 1) + 1)
    return [(), (form,), *((form, lower[-length:]) for length in lengths)]


def shape(word: str, initial: bool) -> str:
    """The kind of the first character, then the set of kinds after it.

    A capital that starts a sentence is a kind of its own.
    """
    first = _kind(word[0]) if word else ""
    if initial and first == "upper":
        first = "initial"
    return " ".join([first, *sorted({_kind(character) for character in word[1:]} - {"mark"})])


@functools.lru_cache(maxsize=1 << 16)
def _kind(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Lo", "Lm"):
        # Letters without case go by script, with which their names begin: HIRAGANA, CJK, ARABIC.
        return unicodedata.name(character, "letter").replace("-", " ").split()[0]
    narrow = {"Lu": "upper", "Lt": "upper", "Ll": "lower", "Pd": "dash"}
    wide = {"N": "digit", "M": "mark", "P": "punctuation"}
    return narrow.get(category) or wide.get(category[0], "symbol")
