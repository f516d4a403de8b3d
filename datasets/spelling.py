"""One spelling for comparing text: `č` is the same letter as `c` followed by a combining caron.

Compare and look up by the composed form, and write the user's own spelling back.
"""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable

from .sentence import Sentence


def composed(text: str) -> str:
    """Unicode's NFC. Case, ligatures and full-width letters stay as they are."""
    return unicodedata.normalize("NFC", text)


def all_composed(texts: Iterable[str]) -> bool:
    """Whether `composed` would change none of them."""
    return unicodedata.is_normalized("NFC", "\n".join(texts))


def with_composed_words(sentence: Sentence) -> Sentence:
    """As every parser sees it. Tags and relations stay, as scores compare them with the gold's."""
    if all_composed(sentence.words):
        return sentence
    labels = {*(sentence.tags or ()), *(sentence.xpos or ()), *(sentence.relations or ())}
    source = sentence.source and re.sub(
        r"[^\t\n]+",
        lambda cell: cell[0] if cell[0] in labels else composed(cell[0]),
        sentence.source,
    )
    return dataclasses.replace(sentence, words=tuple(map(composed, sentence.words)), source=source)
