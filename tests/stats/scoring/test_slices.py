"""The records per word and bracket, and the classes of gold items."""

import dataclasses
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.words import Labels, Words
from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.stats.scoring.attachment import ArcComparison, AttachmentScoring
from parsesweep.stats.scoring.brackets import BracketScoring, count_brackets
from parsesweep.stats.scoring.slices.arcs import (
    Slicing,
    annotation_of,
    arc_record,
    gold_words,
    non_projective,
)
from parsesweep.stats.scoring.slices.brackets import bracket_record
from parsesweep.stats.scoring.slices.frequency import vocabulary_of
from parsesweep.stats.scoring.slices.items import Items, pack_items, unpack_items

GOLD = generate(GeneratedSettings(sentences=60, authors=6))


def tree(text, heads, relations=None):
    words = tuple(text.split())
    return Sentence(words, heads=tuple(heads), relations=tuple(relations or ["dep"] * len(words)))


def named(items, by):
    codes, names = items.classes[by]
    return [names[code] for code in codes]


@given(st.randoms(use_true_random=False), st.lists(st.integers(1, 9), min_size=1, max_size=4))
def test_an_arc_is_non_projective_if_it_spans_a_word_that_its_head_does_not_dominate(rng, lengths):
    sentences, expected = [], []
    for length in lengths:
        heads, attached = {}, [0]
        for word in rng.sample(range(1, length + 1), length):
            heads[word] = rng.choice(attached)
            attached.append(word)

        def below(word, head, heads=heads):
            return word == head or (word > 0 and below(heads[word], head))

        for word, head in sorted(heads.items()):
            between = range(min(word, head) + 1, max(word, head))
            expected.append(not all(below(other, head) for other in between))
        sentences.append(tree("w " * length, [heads[n] for n in sorted(heads)]))
    assert non_projective(Words.of(sentences)).tolist() == expected


def test_a_word_has_the_classes_of_its_arc_to_its_head():
    relations = ["det", "nsubj:pass", "root", "acl:relcl"]
    sentence = tree("a hearing held today", [2, 3, 0, 2], relations)
    items = gold_words(annotation_of([sentence]), Slicing())
    assert {by: named(items, by) for by in items.classes} == {
        "relation": ["det", "nsubj", "root", "acl"],
        "arc length": ["1", "1", "root", "2"],
        "arc direction": ["head after", "head after", "root", "head before"],
        "sentence length": ["1-10"] * 4,
        "depth": ["3", "2", "1", "3"],
        "projectivity": ["projective"] * 3 + ["non-projective"],
    }
    assert (
        named(gold_words(annotation_of([sentence]), Slicing(subtypes=True)), "relation")
        == relations
    )


def test_frequency_counts_a_word_however_its_letters_are_composed():
    training = [tree("é " * 4 + "e\u0301 b", [0] * 6), tree("c " * 50, [0] * 50)]
    words = Words.of([tree("e\u0301 b c B", [0] * 4)])
    comparison = ArcComparison(words, words, AttachmentScoring())
    record = arc_record(comparison, False, vocabulary_of(training))
    assert named(record, "training frequency") == ["5-49", "1-4", "50+", "unseen"]


def test_a_predicted_word_without_a_partner_counts_with_the_gold_word_in_its_place():
    sides = tree("we cannot go", [3, 3, 0]), tree("we can not go", [4, 4, 4, 0])
    gold, predicted = (Words.of([side], details=True) for side in sides)
    counts = ArcComparison(gold, predicted, AttachmentScoring(align=True)).per_word()
    assert counts["words_test"].tolist() == [1, 2, 1] and counts["uas"].tolist() == [1, 0, 1]


def spoiled(sentence, rng):
    if rng.random() < 0.15:
        return sentence.without_tree()
    root, *rest = sentence.brackets
    rest = [b._replace(label="XP") if rng.random() < 0.2 else b for b in rest[rng.randrange(2) :]]
    faults = ("unclosed",) * (rng.random() < 0.2)
    return dataclasses.replace(sentence, brackets=(root, *rest[:1], *rest), faults=faults)


@pytest.mark.parametrize("preset", ["standard", "del", "pen", "pen-spmrl"])
@pytest.mark.parametrize(
    ("functions", "malformed"), [(True, "repair"), (False, "wrong"), (False, "error")]
)
def test_a_sentences_brackets_add_up_to_the_scorers_counts(preset, functions, malformed):
    rng, scoring = random.Random(1), BracketScoring(preset, functions, 40, 2, malformed)
    predicted = [spoiled(sentence, rng) for sentence in GOLD]
    record = bracket_record(GOLD, predicted, scoring, TreeSettings()).counts
    expected = count_brackets(GOLD, predicted, scoring)
    for name in ("matched", "gold", "test"):
        assert np.bincount(record["sentence"], record[name], 60).tolist() == expected[name].tolist()


def test_a_bracket_that_gold_lacks_gets_its_classes_from_its_span_in_the_gold_tree():
    spans = [("ROOT", 0, 4), ("S", 0, 4), ("VP", 1, 4), ("NP", 2, 4)]
    gold = Sentence(("I", "saw", "a", "yak"), brackets=tuple(Bracket(*span) for span in spans))
    parse = dataclasses.replace(gold, brackets=(*gold.brackets[:3], Bracket("PP", 1, 3)))
    seen = Counter(I=60, saw=60, a=7)
    record = bracket_record([gold], [parse], BracketScoring(), TreeSettings(), seen)
    assert named(record, "label") == ["S", "VP", "NP", "PP"]
    assert named(record, "depth") == ["1", "2", "3", "3"]
    assert named(record, "training frequency") == ["unseen"] * 3 + ["5-49"]


@given(
    st.lists(st.tuples(st.integers(0, 2**20), st.booleans(), st.sampled_from("aé\n")), max_size=20)
)
def test_items_come_back_from_their_bits(rows):
    numbers, marks, labels = ([row[n] for row in rows] for n in range(3))
    items = Items({"n": np.array(numbers, int)}, {"by": Labels.of(labels)}, {"c": np.array(marks)})
    again = unpack_items(content := pack_items(items))
    assert again.counts["n"].tolist() == numbers and named(again, "by") == labels
    assert again.constructions["c"].tolist() == marks
    with pytest.raises(ValueError):
        unpack_items(content[:-1])
