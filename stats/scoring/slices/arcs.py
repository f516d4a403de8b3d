"""Slices of dependency trees. The items are the gold words, each with the arc to its head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ....datasets.readers.words import Labels, Words
from ....datasets.sentence import Sentence
from ....datasets.shapes import SENTENCE_LENGTH
from ....infra.errors import InputError
from ..attachment import ArcComparison, without_subtype
from ..patterns.language import Pattern
from ..patterns.matching import Matcher
from .frequency import FREQUENCY, Vocabulary, frequency_classes, times_seen
from .items import RELATION, SENTENCE, Items, binned

ARC_LENGTH, DIRECTION, DEPTH, PROJECTIVITY = "arc length", "arc direction", "depth", "projectivity"
SENTENCE_STARTS = (1, 11, 21, 31, 41)
_COLUMNS = ("form", "relation", "upos", "lemma", "features", "xpos")


@dataclass(frozen=True)
class Slicing:
    """What a study adds to the partitions that every one has."""

    constructions: Mapping[str, Pattern] = field(default_factory=dict)
    subtypes: bool = False
    """Whether `acl:relcl` is a relation of its own, or counts with `acl`."""


def annotation_of(sentences: Sequence[Sentence]) -> Items:
    """All that a pattern can see, as columns. Sentences without their lines have no lemmas."""
    words = Words.of(sentences, details=True)
    xpos = [tag for sentence in sentences for tag in sentence.xpos or ("_",) * len(sentence)]
    cells = words.forms, words.relation_cells, words.tags, words.lemmas, words.features, xpos
    columns = dict(zip(_COLUMNS, map(Labels.of, cells), strict=True))
    return Items({SENTENCE: words.sentence_of, "head": words.heads}, columns)


def gold_words(annotation: Items, slicing: Slicing) -> Items:
    """The classes of the words of `annotation_of`."""
    forms, relations, tags, lemmas, features, xpos = (
        np.array(names, object)[codes].tolist()
        for codes, names in map(annotation.classes.__getitem__, _COLUMNS)
    )
    lengths, heads = np.bincount(annotation.counts[SENTENCE]), annotation.counts["head"]
    words = Words(lengths, [], forms, heads.astype(np.int64), relations, tags, lemmas, features)
    offsets = np.where(words.heads > 0, words.parents - np.arange(len(words.forms)), 0)
    sides = ["head before", "root", "head after"]
    classes = {
        RELATION: words.relations if slicing.subtypes else words.relations.changed(without_subtype),
        ARC_LENGTH: binned(np.abs(offsets), (0, 1, 2, 3, 7), zero="root"),
        DIRECTION: Labels(np.sign(offsets) + 1, sides),
        SENTENCE_LENGTH: binned(words.lengths[words.sentence_of], SENTENCE_STARTS),
        DEPTH: binned(words.depths, (1, 2, 3, 4, 6)),
        PROJECTIVITY: Labels(non_projective(words).astype(int), ["projective", "non-projective"]),
    }
    matcher, constructions = Matcher(words, xpos), {}
    for name, pattern in slicing.constructions.items():
        try:
            constructions[name] = matcher.words_of(pattern)
        except InputError as error:
            raise InputError(f"construction '{name}': {error.cause}", error.remedy) from None
    empty = (name for name, mask in constructions.items() if not mask.any())
    unmatched = {name: matcher.never_seen(slicing.constructions[name]) for name in empty}
    return Items({SENTENCE: words.sentence_of}, classes, constructions, unmatched)


def non_projective(words: Words) -> NDArray[np.bool_]:
    """Whether some word between each word and its head does not descend from that head."""
    places, heads, depths = np.arange(len(words.forms)), words.parents, words.depths
    inside = np.where(heads >= 0, np.abs(heads - places) - 1, 0).clip(0)
    arcs = np.repeat(places, inside)
    first = np.minimum(places, heads) + 1 - (np.cumsum(inside) - inside)
    above = first[arcs] + np.arange(len(arcs))
    crossed = np.zeros(len(places), bool)
    while len(arcs):  # each word between climbs to the depth of the head
        arrived = depths[above] <= depths[heads[arcs]]
        crossed[arcs[arrived & (above != heads[arcs])]] = True
        arcs, above = arcs[~arrived], heads[above[~arrived]]
    return crossed


def arc_record(comparison: ArcComparison, tags: bool, vocabulary: Vocabulary | None) -> Items:
    """What one model got right at each gold word. `tags` is as for the comparison's counts."""
    classes = {}
    if vocabulary is not None:
        classes[FREQUENCY] = frequency_classes(times_seen(comparison.gold.forms, vocabulary))
    return Items(comparison.per_word(tags), classes)
