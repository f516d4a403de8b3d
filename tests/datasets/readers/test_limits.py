"""Each stated limit: input at it is read, and input past it is refused with its place."""

import bz2
import gzip
import io
import lzma
import sys

import pytest

from parsesweep.datasets import text
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.readers.vectors import read_vectors
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError


def conll(words):
    return "".join(f"{n}\tw\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, words + 1))


def negra(words):
    return "#BOS 1\n" + "w\tN\t--\t--\t0\n" * words + "#EOS 1\n"


def tiger(words):
    terminals = "".join(f'<t id="t{n}" word="w" pos="N"/>' for n in range(words))
    graph = f'<graph root="t0"><terminals>{terminals}</terminals></graph>'
    return f'<corpus><s id="s1">{graph}</s></corpus>'


def deep_tiger(depth):
    phrases = "".join(
        f'<nt id="n{n}" cat="S"><edge label="HD" idref="n{n - 1}"/></nt>' for n in range(1, depth)
    )
    nodes = f'<terminals><t id="n0" word="w" pos="N"/></terminals><nonterminals>{phrases}'
    return (
        f'<corpus><s id="s1"><graph root="n{depth - 1}">{nodes}</nonterminals></graph></s></corpus>'
    )


def read(path):
    return list(read_sentences(path, TreeSettings(), Tally(), bad_trees="ignore"))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (conll, 5_000),
        (negra, 5_000),
        (tiger, 5_000),
        (lambda words: "(ROOT " + "(N w)" * words + ")", 5_000),
        (lambda words: "w " * words, 5_000),
        (lambda depth: "(S " * depth + "(N w)" + ")" * depth, 10_000),
        (deep_tiger, 10_000),
        (lambda length: "w" * length + "\n", 10_000_000),
    ],
    ids=["conll", "negra", "tiger", "brackets", "text", "depth", "tiger depth", "line"],
)
def test_a_sentence_at_the_limit_is_read_and_one_past_it_refused(tmp_path, make, limit):
    path = tmp_path / "corpus"
    path.write_text(make(limit))
    assert len(read(path)) == 1
    path.write_text(make(limit + 1))
    with pytest.raises(InputError, match=f"{limit:,}") as raised:
        read(path)
    assert raised.value.file == str(path) and raised.value.line and raised.value.remedy


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress])
def test_a_file_that_unpacks_to_too_much_is_refused_before_its_first_line(
    tmp_path, monkeypatch, pack
):
    monkeypatch.setattr(text, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "at").write_bytes(pack(b"\n" * 1000))
    (tmp_path / "past").write_bytes(pack(b"\n" * 1001))
    assert len(list(text.read_lines(tmp_path / "at"))) == 1000
    with pytest.raises(InputError, match="past: holds over 1,000 bytes when unpacked"):
        next(text.read_lines(tmp_path / "past"))


def test_standard_input_has_the_same_limit(monkeypatch):
    monkeypatch.setattr(text, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"w\n" * 501))))
    with pytest.raises(InputError, match="when unpacked"):
        list(text.read_lines("-"))


def test_word_vectors_may_be_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_UNPACKED_BYTES", 10)
    (tmp_path / "vectors").write_bytes(gzip.compress(b"a 1 2 3\nb 4 5 6\n"))
    assert read_vectors(tmp_path / "vectors", ["b"]).words == ("b",)
