"""Attachment scores, from integer counts per sentence."""

import functools
import itertools
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets.sentence import Sentence
from ...infra.errors import InputError

COLUMNS = ("length", "words", "uas", "las", "las_universal", "clas", "content_gold", "content_test")
# The relations of content words in the CoNLL 2018 shared task; CLAS counts only these.
_CONTENT = frozenset(
    {"nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "obl", "vocative", "expl", "dislocated"}
    | {"advcl", "advmod", "discourse", "nmod", "appos", "nummod", "acl", "amod", "conj", "fixed"}
    | {"flat", "compound", "list", "parataxis", "orphan", "goeswith", "reparandum", "root", "dep"}
)


@dataclass(frozen=True)
class AttachmentScoring:
    punctuation: bool = True
    """False leaves out words made only of Unicode punctuation, as the CoNLL-X scorer does."""


_SCORING = AttachmentScoring()


def count_attachments(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    scoring: AttachmentScoring = _SCORING,
    *,
    tags: bool = False,
) -> dict[str, NDArray[np.int64]]:
    """Per sentence: its length, the words scored, those correct by each metric, content words."""
    gold, predicted = list(gold), list(predicted)
    rows = [
        _count(*_aligned(number, expected, found), scoring.punctuation)
        for number, (expected, found) in enumerate(itertools.zip_longest(gold, predicted), 1)
    ]
    table = np.array(rows, dtype=np.int64).reshape(len(rows), len(COLUMNS))
    counts = {name: table[:, index].copy() for index, name in enumerate(COLUMNS)}
    if tags:
        right = [
            sum(
                ours == theirs and (scoring.punctuation or not is_punctuation(word))
                for word, ours, theirs in zip(a.words, a.tags or (), b.tags or (), strict=False)
            )
            for a, b in zip(gold, predicted, strict=True)
        ]
        counts["upos"] = np.array(right, dtype=np.int64)
    return counts


def attachment_fractions(
    counts: Mapping[str, NDArray[np.int64]],
) -> dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Each metric's numerator and denominator per sentence."""
    fractions = {name: (counts[name], counts["words"]) for name in ("uas", "las", "las_universal")}
    fractions["clas"] = (2 * counts["clas"], counts["content_gold"] + counts["content_test"])
    if "upos" in counts:
        fractions["upos"] = counts["upos"], counts["words"]
    return fractions


def attachment_metrics(counts: Mapping[str, NDArray[np.int64]]) -> dict[str, float]:
    """Percentages. `las` compares full labels, and punctuation counts, as in Go and Falenska."""
    return {
        name: 100 * int(part.sum()) / max(1, int(whole.sum()))
        for name, (part, whole) in attachment_fractions(counts).items()
    }


def attachment_scores(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> dict[str, float]:
    return attachment_metrics(count_attachments(gold, predicted))


def _aligned(
    number: int, gold: Sentence | None, predicted: Sentence | None
) -> tuple[Sentence, Sentence]:
    remedy = "Both files must hold the same sentences and words in the same order."
    if gold is None or predicted is None:
        extra = gold or predicted
        assert extra is not None
        cause = f"sentence {number} is missing from the {'predicted' if gold else 'gold'} trees"
        raise InputError(cause, remedy, extra.file, extra.line)
    if gold.words != predicted.words:
        pairs = itertools.zip_longest(gold.words, predicted.words, fillvalue="(nothing)")
        expected, found = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
        cause = f"sentence {number} has '{found}' where the gold sentence has '{expected}'"
        raise InputError(cause, remedy, predicted.file, predicted.line)
    return gold, predicted


@functools.lru_cache(maxsize=1 << 16)
def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)


def _count(gold: Sentence, predicted: Sentence, punctuation: bool) -> tuple[int, ...]:
    assert gold.heads and gold.relations and predicted.heads and predicted.relations
    words = uas = las = universal = clas = content_gold = content_test = 0
    for word, gold_head, gold_label, head, label in zip(
        gold.words, gold.heads, gold.relations, predicted.heads, predicted.relations, strict=True
    ):
        if not punctuation and is_punctuation(word):
            continue
        words += 1
        gold_base, base = gold_label.partition(":")[0], label.partition(":")[0]
        content_gold += gold_base in _CONTENT
        content_test += base in _CONTENT
        if head == gold_head:
            uas += 1
            las += label == gold_label
            if base == gold_base:
                universal += 1
                clas += base in _CONTENT
    return len(gold), words, uas, las, universal, clas, content_gold, content_test
