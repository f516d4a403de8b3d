"""The `trees` settings that a constituency treebank's leaves call for."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ....datasets.sentence import Sentence

_NEARLY_ALL = 0.9
_TRACE = r"\*.*"
_NAMED_TRACE = re.compile(r"\*[A-Za-z]+\*.*")

REASONS = {
    "id_label": "nearly every tree has one such leaf, taken for its id",
    "drop_labels": "taken for editors' notes and headings",
    "trace_words": "taken for empty elements, though not tagged -NONE-",
    "lemma_separator": "nearly every leaf looks like word-lemma",
}


def tree_conventions(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """`sentences` were read with the defaults. Penn's historical corpora set these patterns."""
    tags = Counter(tag for sentence in sentences for tag in sentence.tags or ())
    words = Counter(word for sentence in sentences for word in sentence.words)
    found: dict[str, Any] = {}
    with_id = sum((sentence.tags or ()).count("ID") == 1 for sentence in sentences)
    if with_id >= _NEARLY_ALL * len(sentences):
        found["id_label"] = "ID"
        labels = {bracket.label for sentence in sentences for bracket in sentence.brackets or ()}
        if notes := [label for label in ("CODE", "META") if label in tags or label in labels]:
            found["drop_labels"] = notes
    if any(map(_NAMED_TRACE.fullmatch, words)):
        found["trace_words"] = _TRACE
    spoken = [word for word in words if not re.fullmatch(_TRACE, word)]
    hyphenated = sum(words[word] for word in spoken if "-" in word[1:-1])
    if hyphenated >= _NEARLY_ALL * (sum(words[word] for word in spoken) - tags["ID"]) > 0:
        found["lemma_separator"] = "-"
        if "trace_words" in found:  # a real zero would have its lemma
            found["trace_words"] = f"0|{_TRACE}"
    return found
