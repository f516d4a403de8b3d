"""Attachment scores, from integer counts per sentence."""

import functools
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...datasets.readers.malformed.attempts import Malformed
from ...datasets.readers.words import Integers, Labels, Words
from ...datasets.sentence import Sentence
from ...datasets.spelling import composed
from ...infra.settings import added_later, require
from .alignment import align_words, same_words
from .well_formed import well_formed_fraction

COLUMNS = ("length", "words", "uas", "las", "las_universal", "clas", "content_gold", "content_test")
# The lists of the CoNLL 2018 shared task. CLAS, MLAS and BLEX count only content words, and MLAS
# also compares their function words and universal features.
_CONTENT = frozenset(
    {"nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "obl", "vocative", "expl", "dislocated"}
    | {"advcl", "advmod", "discourse", "nmod", "appos", "nummod", "acl", "amod", "conj", "fixed"}
    | {"flat", "compound", "list", "parataxis", "orphan", "goeswith", "reparandum", "root", "dep"}
)
_FUNCTION = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_FEATURES = frozenset(
    {"Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"}
    | {"Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"}
    | {"Tense", "VerbForm", "Voice"}
)
OF_CONTENT_WORDS = ("clas", "mlas", "blex")
_Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class AttachmentScoring:
    punctuation: bool = True
    """False leaves out words made only of Unicode punctuation, as the CoNLL-X scorer does."""
    align: bool = added_later(False)
    """Whether predictions may have their own tokens and sentences; every metric is then an F1."""
    malformed: Malformed = added_later("error")  # noqa: RUF009
    """`wrong` counts a sentence with faults as all wrong; `repair` scores what is left of it."""

    def __post_init__(self) -> None:
        rule = "cannot go with align, which needs output that keeps every character"
        require(self.malformed == "error" or not self.align, "malformed", rule)


_SCORING = AttachmentScoring()


class ArcComparison:
    """Predicted arcs beside the gold ones, as whole columns.

    The masks named after a metric have one entry for each pair of words in `alignment`.
    """

    def __init__(
        self, gold: Words, predicted: Words, scoring: AttachmentScoring, file: str | None = None
    ) -> None:
        self.gold, self.predicted, self.scoring = gold, predicted, scoring
        self.alignment = (align_words if scoring.align else same_words)(gold, predicted, file)
        here, there = self.alignment[:2]
        self.gold_scored, self.predicted_scored = (_scored(s, scoring) for s in (gold, predicted))
        self.aligned = self.gold_scored[here] & self.predicted_scored[there]
        if predicted.malformed and scoring.malformed != "repair":
            self.aligned &= ~np.isin(predicted.sentence_of[there], predicted.malformed)
        # One more entry, at -1, takes the root to the root.
        partners = np.append(np.full(len(predicted.forms), -2), -1)
        partners[there] = here
        self._same_head = gold.parents[here] == partners[predicted.parents[there]]
        self.uas = self.aligned & self._same_head
        self.las = self.uas & self._agree(gold.relations, predicted.relations)

    def _agree(self, gold: Labels, predicted: Labels) -> _Mask:
        return gold.codes[self.alignment.gold] == predicted.coded_as(gold)[self.alignment.predicted]

    def _of_pairs(self, chosen: _Mask) -> Integers:
        return np.bincount(self.alignment.gold[chosen], minlength=len(self.gold.forms))

    def _of_predicted(self, chosen: _Mask) -> Integers:
        return np.bincount(
            self._hosts[chosen & self.predicted_scored], minlength=len(self.gold.forms)
        )

    @functools.cached_property
    def _hosts(self) -> Integers:
        """The gold word with which each predicted word counts: its partner, or one near it."""
        here, there, sentences = self.alignment[:3]
        last = np.full(len(sentences), -1)
        last[there] = here
        hosts = np.maximum.accumulate(last) + (last < 0)
        first = self.gold.starts[sentences]
        return np.asarray(hosts.clip(first, first + self.gold.lengths[sentences] - 1))

    def counts(self, tags: bool = False) -> dict[str, Integers]:
        """Per gold sentence. `tags`, as alignment does, needs the words' details."""
        gold = self.gold
        counts = {"length": gold.lengths.copy()}
        for name, column in self.per_word(tags).items():
            before = np.append(0, np.cumsum(column))
            counts[name] = before[gold.starts + gold.lengths] - before[gold.starts]
        if self.scoring.malformed != "error":
            counts["well_formed"] = np.ones_like(gold.lengths)
            counts["well_formed"][self.predicted.malformed] = 0
        return counts | self.alignment.segments

    def per_word(self, tags: bool = False) -> dict[str, NDArray[Any]]:
        """As `counts`, but per gold word."""
        gold, predicted = self.gold, self.predicted
        ours, theirs = (side.relations.changed(without_subtype) for side in (gold, predicted))
        same_arc = self._same_head & self._agree(ours, theirs)
        content = ours.where(_CONTENT.__contains__)
        clas = self.aligned & same_arc & content[self.alignment.gold]
        counts = {
            "words": self.gold_scored,
            "uas": self._of_pairs(self.uas),
            "las": self._of_pairs(self.las),
            "las_universal": self._of_pairs(self.aligned & same_arc),
            "clas": self._of_pairs(clas),
            "content_gold": content & self.gold_scored,
            "content_test": self._of_predicted(theirs.where(_CONTENT.__contains__)),
        }
        if tags or self.scoring.align:
            same_tag = self._agree(Labels.of(gold.tags), Labels.of(predicted.tags))
            counts["upos"] = self._of_pairs(self.aligned & same_tag)
        if self.scoring.align:
            features = (Labels.of(side.features).changed(_universal) for side in (gold, predicted))
            same_word = same_arc & same_tag & self._agree(*features)
            lemmas = Labels.of(gold.lemmas).changed(composed)
            unknown = lemmas.where("_".__eq__)[self.alignment.gold]
            counts |= {
                "aligned": self._of_pairs(self.aligned),
                "words_test": self._of_predicted(self.predicted_scored),
                "mlas": self._of_pairs(
                    clas & same_word & self._same_function_words(ours, theirs, same_word)
                ),
                "blex": self._of_pairs(
                    clas
                    & (unknown | self._agree(lemmas, Labels.of(predicted.lemmas).changed(composed)))
                ),
            }
        return counts

    def _same_function_words(self, ours: Labels, theirs: Labels, same_word: _Mask) -> _Mask:
        """Whether a pair's words have as many function words below them as are right."""

        def below(side: Words, children: _Mask | Integers) -> Integers:
            return np.bincount(side.parents[children] + 1, minlength=len(side.forms) + 1)[1:]

        here, there = self.alignment[:2]
        expected, found = (labels.where(_FUNCTION.__contains__) for labels in (ours, theirs))
        right = below(self.gold, here[same_word & expected[here]])[here]
        all_found = right == below(self.gold, expected)[here]
        return all_found & (right == below(self.predicted, found)[there])


def _scored(words: Words, scoring: AttachmentScoring) -> _Mask:
    if scoring.punctuation:
        return np.ones(len(words.forms), bool)
    return ~Labels.of(words.forms).where(is_punctuation)


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def _universal(features: str) -> str:
    return "|".join(sorted(f for f in features.split("|") if f.partition("=")[0] in _FEATURES))


@functools.lru_cache(maxsize=1 << 16)
def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)


def count_attachments(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    scoring: AttachmentScoring = _SCORING,
    *,
    tags: bool = False,
) -> dict[str, NDArray[np.int64]]:
    """Per gold sentence: its length, the words scored, those right by each metric, content words.

    With `tags`, also `upos`: the words whose tag is right.
    """
    details = tags or scoring.align
    sides = Words.of(gold, details), Words.of(predicted, details)
    return ArcComparison(*sides, scoring).counts(tags)


def word_fraction(
    counts: Mapping[str, Integers], metric: str
) -> tuple[Integers, Integers, Integers]:
    """A metric's numerator, denominator and gold words: per sentence or word, as `counts` are."""
    right = counts["aligned" if metric == "words_f1" else metric]
    if metric in OF_CONTENT_WORDS:
        return 2 * right, counts["content_gold"] + counts["content_test"], counts["content_gold"]
    words = counts["words"]
    if "words_test" in counts:
        return 2 * right, words + counts["words_test"], words
    return right, words, words


def attachment_fractions(
    counts: Mapping[str, NDArray[np.int64]],
) -> dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """Each metric's numerator and denominator per sentence."""
    names = ["uas", "las", "las_universal", "clas", *(["upos"] if "upos" in counts else [])]
    names += ["mlas", "blex", "words_f1"] if "words_test" in counts else []
    fractions = {name: word_fraction(counts, name)[:2] for name in names}
    for name in ("tokens", "sentences") if "words_test" in counts else ():
        both = counts[f"{name}_gold"] + counts[f"{name}_test"]
        fractions[f"{name}_f1"] = 2 * counts[name], both
    return fractions | well_formed_fraction(counts)


def attachment_metrics(counts: Mapping[str, NDArray[np.int64]]) -> dict[str, float]:
    """Percentages. `las_universal` is the LAS of CoNLL 2018; `las` also compares subtypes."""
    return {
        name: 100 * int(part.sum()) / max(1, int(whole.sum()))
        for name, (part, whole) in attachment_fractions(counts).items()
    }


def attachment_scores(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> dict[str, float]:
    return attachment_metrics(count_attachments(gold, predicted))
