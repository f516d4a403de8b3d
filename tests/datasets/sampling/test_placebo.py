import dataclasses
from collections import Counter

import pytest
from scipy import stats

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import Treebank
from parsesweep.datasets.sampling.placebo import with_shuffled_groups
from parsesweep.datasets.sampling.splits import make_splits
from parsesweep.datasets.sentence import Sentence, Tally


def treebank(labels="ffmmm", unit="author"):
    """Unit n has n + 1 sentences."""
    sentences = [
        Sentence((str(n), str(copy)), group=label, **({unit: str(n)} if unit else {}))
        for n, label in enumerate(labels)
        for copy in range(n + 1)
    ]
    spec = TreebankSpec(files=("unread",))
    return Treebank("t", spec, sentences, ("f", "m"), unit or "sentence", None, Tally())


def labels_of(sentences):
    return sorted({(int(sentence.words[0]), sentence.group) for sentence in sentences})


@pytest.mark.parametrize("unit", ["author", "document"])
def test_whole_units_change_hands_and_every_assignment_is_equally_likely(unit):
    bank = treebank(unit=unit)
    drawn = Counter(
        "".join(label for _, label in labels_of(with_shuffled_groups(bank, draw).sentences))
        for draw in range(1, 501)
    )
    assert {"".join(sorted(labels)) for labels in drawn} == {"ffmmm"}
    assert len(drawn) == 10 and stats.chisquare(list(drawn.values())).pvalue > 0.01


def test_without_authors_or_documents_sentences_change_hands():
    bank = treebank("fmfmfmfm", unit=None)
    shuffled = with_shuffled_groups(bank, 1).sentences
    assert Counter(s.group for s in shuffled) == Counter(s.group for s in bank.sentences)
    assert len(labels_of(shuffled)) > 8


def test_a_draw_repeats_and_changes_nothing_but_the_labels():
    bank = treebank("fm" * 10)
    first, again, other = (with_shuffled_groups(bank, draw) for draw in (1, 1, 2))
    assert first == again != other and bank == treebank("fm" * 10)
    for before, after in zip(bank.sentences, first.sentences, strict=True):
        assert dataclasses.replace(after, group=before.group) == before


def test_the_two_sides_of_a_mixed_document_move_apart():
    bank = treebank("fm" * 4, unit="document")
    sentences = [dataclasses.replace(s, document=str(int(s.document) // 2)) for s in bank.sentences]
    bank = dataclasses.replace(bank, sentences=sentences)
    drawn = [labels_of(with_shuffled_groups(bank, draw).sentences) for draw in range(1, 20)]
    assert all(Counter(label for _, label in labels) == {"f": 4, "m": 4} for labels in drawn)
    assert any(labels[0][1] == labels[1][1] for labels in drawn)


def test_a_given_split_keeps_each_groups_authors_in_every_part():
    bank = treebank("fm" * 6)
    parts = {"train": range(8), "dev": range(8, 10), "test": range(10, 12)}
    given = {p: [s for s in bank.sentences if int(s.author) in own] for p, own in parts.items()}
    tests = set()
    for draw in range(1, 40):
        shuffled = with_shuffled_groups(dataclasses.replace(bank, given=given), draw)
        (split,) = make_splits(shuffled, "none", 1)
        for part, own in parts.items():
            authors = [{s.author for s in getattr(split, part)[group]} for group in "fm"]
            assert list(map(len, authors)) == [len(own) // 2] * 2
        tests.add(split.test["f"][0].author)
    assert tests == {"10", "11"}
