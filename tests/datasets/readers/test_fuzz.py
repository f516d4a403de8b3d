"""Damaged files, byte by byte, through the readers that commands use."""

import dataclasses
import gzip
import random

import pytest

from parsesweep import score
from parsesweep.datasets.corpus.spec import TableSpec, TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.readers import conll_columns
from parsesweep.datasets.readers.blinding import whole_conllu, without_gold_tree
from parsesweep.datasets.readers.conll import format_conll, read_conll
from parsesweep.datasets.readers.conll_columns import read_words
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.readers.vectors import read_vectors
from parsesweep.datasets.readers.words import Words
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from tests.datasets.corpus import test_treebank
from tests.datasets.readers import (
    test_conll,
    test_formats,
    test_layouts,
    test_leaves,
    test_tree_graphs,
    test_vectors,
)

PIECES = [
    *(b"", b"\0", b"\xff", b"\xff\xfe", b"-1", b"9" * 5000),
    *(character.encode() for character in '\t\n\r "#_-.,;=()<>&\\019²é\xa0\u2028\ufeff'),
]
SAMPLES = {
    "conll": test_conll.TEXT,
    "brackets": "( (S (NP-SBJ-1 (-NONE- *))\n  (VP (V läuft) (-LRB- -LRB-))))\n(TOP (UH ja))\n",
    "tiger": test_tree_graphs.TIGER,
    "negra": test_tree_graphs.NEGRA,
    "text": test_formats.TEXT,
    "discbracket": test_leaves.DISCONTINUOUS,
    **{name: test_layouts.written(name) for name in test_layouts.LAYOUTS},
}


def damaged(sample, rng):
    content = sample.encode()
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([*PIECES, content[other : other + 30]])
        content = content[:start] + piece + content[start + rng.choice([0, 1, 1, 10]) :]
    if rng.random() < 0.1:
        content = gzip.compress(content, mtime=0)
    return content[: rng.randrange(len(content) + 1)] if rng.random() < 0.1 else content


def fuzz(sample, path, read, rounds=400):
    rng, outcomes = random.Random(1), set()
    for _ in range(rounds):
        path.write_bytes(damaged(sample, rng))
        try:
            read(path)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("bad_trees", ["skip", "ignore"])
@pytest.mark.parametrize("name", SAMPLES)
def test_sentences_or_our_own_error(tmp_path, name, bad_trees):
    def read(path):
        for sentence in read_sentences(path, TreeSettings(), Tally(), bad_trees=bad_trees):
            assert sentence.words and format_conll(sentence)
            assert format_conll(without_gold_tree(sentence)) and whole_conllu(sentence, tree=False)

    fuzz(SAMPLES[name], tmp_path / "sample", read, rounds=200)


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        (test_conll.TEXT, {"align": True}),
        (test_layouts.written("conll2009"), {"align": True}),
        (test_layouts.MALT, {"columns": "FORM POS HEAD DEPREL"}),
        (test_leaves.DISCONTINUOUS, {}),
        (test_leaves.WITH_NODES, {"trees": {"drop_labels": ["lemma"], "lemma_separator": " "}}),
    ],
    ids=range(5),
)
def test_a_score_or_our_own_error(tmp_path, sample, settings):
    (tmp_path / "gold").write_text(sample, "utf-8")
    fuzz(sample, tmp_path / "found", lambda path: score(tmp_path / "gold", path, settings), 200)


@pytest.mark.parametrize("predictions", [False, True])
def test_whole_columns_give_what_the_rows_give(tmp_path, predictions):
    def outcome(read):
        tally = Tally()
        try:
            words = read(tally)
        except InputError as error:
            return str(error)
        return [list(getattr(words, field.name)) for field in dataclasses.fields(words)], +tally

    rng, path = random.Random(1), tmp_path / "sample"
    for _ in range(600):
        path.write_bytes(damaged(test_conll.TEXT, rng))
        assert outcome(
            lambda tally: read_words(path, tally, predictions=predictions, details=True)
        ) == outcome(lambda tally: Words.of(read_conll(path, tally, predictions=predictions), True))


def test_a_regular_file_is_read_in_pieces_and_never_by_rows(tmp_path, monkeypatch):
    path = tmp_path / "sample"
    path.write_bytes(("\ufeff" + test_conll.TEXT * 5).replace("\n", "\r\n").encode())
    expected = Words.of(read_conll(path), details=True)
    monkeypatch.setattr(conll_columns, "_PIECE_BYTES", 300)
    monkeypatch.delattr(conll_columns, "read_conll")
    found = read_words(path, Tally(), details=True)
    for field in dataclasses.fields(found):
        assert list(getattr(found, field.name)) == list(getattr(expected, field.name))


def test_groups_from_a_table_or_our_own_error(tmp_path):
    corpus = "".join(comment + test_treebank.ROW for comment in test_treebank.DOCUMENTS)
    (tmp_path / "corpus").write_text(corpus)
    spec = TreebankSpec(files=("corpus",), table=TableSpec("table", "article"), group="gender")
    fuzz(test_treebank.TABLE, tmp_path / "table", lambda _: load_treebank("mine", spec, tmp_path))


def test_vectors_or_our_own_error(tmp_path):
    fuzz(test_vectors.CLEAN, tmp_path / "a.vec", lambda path: read_vectors(path, test_vectors.ROWS))
