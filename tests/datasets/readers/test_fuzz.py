"""Damaged files, byte by byte, through the readers that commands use."""

import gzip
import random

import pytest

from parsesweep.datasets.corpus.spec import TableSpec, TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.readers.vectors import read_vectors
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from tests.datasets.corpus import test_treebank
from tests.datasets.readers import test_conll, test_formats, test_tree_graphs, test_vectors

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

    fuzz(SAMPLES[name], tmp_path / "sample", read)


def test_groups_from_a_table_or_our_own_error(tmp_path):
    corpus = "".join(comment + test_treebank.ROW for comment in test_treebank.DOCUMENTS)
    (tmp_path / "corpus").write_text(corpus)
    spec = TreebankSpec(files=("corpus",), table=TableSpec("table", "article"), group="gender")
    fuzz(test_treebank.TABLE, tmp_path / "table", lambda _: load_treebank("mine", spec, tmp_path))


def test_vectors_or_our_own_error(tmp_path):
    fuzz(test_vectors.CLEAN, tmp_path / "a.vec", lambda path: read_vectors(path, test_vectors.ROWS))
