import bz2
import dataclasses
import gzip
import io
import itertools
import lzma
import random
import sys

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.projectivity import is_projective
from parsesweep.datasets.readers.conll import conll_sentences, format_conll, read_conll
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Sentence, Tally
from parsesweep.datasets.text import find_files
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError

FIRST = """# newdoc id = d1
# a free comment
# sent_id = 1
1-2\tZum\t_\t_\t_\t_\t_\t_\t_\t_
1\tZu\tzu\tADP\tAPPR\t_\t3\tcase\t_\t_
2\tdem\tder\tDET\tART\tCase=Dat\t3\tdet\t_\t_
3\tCafé\tCafé\tNOUN\tNN\t_\t0\troot\t0:root\tSpaceAfter=No
3.1\tgeht\t_\tVERB\t_\t_\t_\t_\t3:orphan\t_

"""
SECOND = """# sent_id = 2
1\t26  000\t_\tNUM\tCARD\t_\t2\tnummod\t_\t_
2\t#\t_\tSYM\tXY\t_\t0\troot\t_\t_
3\t_\t_\tSYM\tXY\t_\t2\tdep\t_\t_

"""
TEXT = FIRST + SECOND


def read(tmp_path, content, **options):
    path = tmp_path / "sample.conllu"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_sentences(path, TreeSettings(), options.pop("tally", Tally()), **options))


def test_words_are_kept_whole_and_ranges_and_empty_nodes_are_not_words(tmp_path):
    first, second = read(tmp_path, TEXT)
    assert (first.words, first.heads) == (("Zu", "dem", "Café"), (3, 3, 0))
    assert (first.tags, first.xpos) == (("ADP", "DET", "NOUN"), ("APPR", "ART", "NN"))
    assert second.words == ("26  000", "#", "_")
    assert second.attributes == {"file": "sample", "document": "d1", "sent_id": "2"}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TEXT,
        "\ufeff" + FIRST + "\ufeff" + SECOND,
        TEXT.encode("utf-16"),
        FIRST.encode("utf-16") + SECOND.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT.rstrip(),
        "\n\n" + FIRST + "\n\n" + SECOND,
        TEXT.replace("\n\n", "\n \t\n"),
        gzip.compress(TEXT.encode(), mtime=0),
        lzma.compress(TEXT.encode()),
        bz2.compress(TEXT.encode()),
    ],
    ids=range(13),
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, TEXT)


def test_a_folder_a_glob_and_standard_input_give_the_same(tmp_path, monkeypatch):
    (tmp_path / "corpus/deeper").mkdir(parents=True)
    (tmp_path / "corpus/a.conllu").write_bytes(FIRST.encode())
    (tmp_path / "corpus/deeper/b.conllu.gz").write_bytes(gzip.compress(SECOND.encode()))
    (tmp_path / "corpus/.DS_Store").write_bytes(b"\0")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    for pattern in ("corpus", "corpus/**/*.conllu*", "-"):
        found = [s for path in find_files([pattern], tmp_path) for s in read_conll(path)]
        assert "".join(map(format_conll, found)) == TEXT
    with pytest.raises(InputError, match="no such file"):
        find_files(["~draft.conllu"], tmp_path)


def test_packing_does_not_change_a_files_name_for_joins(tmp_path):
    (tmp_path / "wsj_0012.conll.gz").write_bytes(gzip.compress(SECOND.encode()))
    assert next(read_conll(tmp_path / "wsj_0012.conll.gz")).attributes["file"] == "wsj_0012"


def test_a_nul_byte_is_named_and_unmarked_utf_16_is_read_once_it_is_given(tmp_path):
    content = SECOND.encode("utf-16-le")
    with pytest.raises(InputError, match=r":1: .*NUL.*utf-16-le"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="utf-16-le") == read(tmp_path, SECOND)


def test_another_encoding_must_be_named(tmp_path):
    with pytest.raises(InputError, match=r":7: not utf-8.*`encoding`"):
        read(tmp_path, TEXT.encode("latin-1"))
    assert read(tmp_path, TEXT.encode("latin-1"), encoding="latin-1") == read(tmp_path, TEXT)


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress])
def test_a_cut_or_damaged_archive_is_an_error(tmp_path, pack):
    whole = pack(TEXT.encode())
    for content in (whole[:-20], whole[:12] + b"\xff" * 20 + whole[32:]):
        with pytest.raises(InputError, match="cannot be read"):
            read(tmp_path, content)


def test_a_file_that_the_browser_has_unpacked_may_keep_its_name(tmp_path):
    (tmp_path / "a.conllu.gz").write_bytes(TEXT.encode())
    assert "".join(map(format_conll, read_conll(tmp_path / "a.conllu.gz"))) == TEXT


def test_writing_changes_only_heads_and_relations(tmp_path):
    sentences = read(tmp_path, TEXT)
    assert "".join(map(format_conll, sentences)) == TEXT
    changed = dataclasses.replace(sentences[0], heads=(2, 3, 0), relations=("x", "det", "root"))
    assert format_conll(changed) == FIRST.replace("3\tcase", "2\tx")


def test_a_no_break_space_at_the_end_of_a_row_is_written_back(tmp_path):
    text = FIRST.replace("SpaceAfter=No", "SpacesAfter=\xa0")
    assert format_conll(read(tmp_path, text)[0]) == text


def test_a_sentence_without_a_source_is_written_as_conllu():
    sentence = Sentence(("a", "b"), ("X", "Y"), heads=(2, 0), relations=("dep", "root"))
    (tokens,) = conllu.parse(format_conll(sentence))
    assert [(t["form"], t["upos"], t["head"]) for t in tokens] == [("a", "X", 2), ("b", "Y", 0)]


def test_conll_x_with_its_projective_columns(tmp_path):
    text = "1\tHe\the\tP\tPRP\t_\t2\tSBJ\t2\tSBJ\n2\tleft\tleave\tV\tVBD\t_\t0\tROOT\t0\tROOT\n\n"
    (sentence,) = read(tmp_path, text)
    assert (sentence.tags, sentence.xpos) == (("P", "V"), ("PRP", "VBD"))
    assert (sentence.heads, sentence.relations) == ((2, 0), ("SBJ", "ROOT"))
    assert format_conll(sentence) == text


def test_conll_2009_as_tiger_ships_it(tmp_path):
    text = (
        "12_1\tEr\ter\t_\tPPER\t_\t_\t_\t2\t_\tSB\t_\t_\t_\t_\n"
        "12_2\tgeht\tgehen\t_\tVVFIN\t_\t_\t_\t0\t_\t--\t_\t_\t_\t_\n\n"
    )
    (sentence,) = read(tmp_path, text)
    assert (sentence.tags, sentence.heads) == (("PPER", "VVFIN"), (2, 0))
    assert (sentence.relations, sentence.attributes["sent_id"]) == (("SB", "--"), "12")
    assert format_conll(sentence) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIRST.rstrip() + "\n" + SECOND, ":10: word 1 follows word 3"),
        (SECOND.replace("\t", " "), ":2: found 1 tab-separated columns, not 10"),
        (SECOND.replace("root\t_\t_", "root"), ":3: found 8 tab-separated columns"),
        (SECOND.replace("0\troot", "1\troot"), ":2: word 1 is part of a cycle"),
        (SECOND.replace("2\tdep", "3\tdep"), ":4: word 3 heads itself"),
        (SECOND.replace("2\tdep", "4\tdep"), ":4: the head '4' is not a number from 0 to 3"),
        (SECOND.replace("3\t_", "x\t_", 1), ":4: 'x' is no word id"),
        ("Just some text .\n", ":1: the file does not begin like any known treebank format"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_bad_trees_can_be_skipped_and_several_roots_are_counted(tmp_path):
    tally = Tally()
    text = SECOND.replace("2\tdep", "3\tdep") + SECOND.replace("2\tdep", "0\troot")
    assert len(read(tmp_path, text, bad_trees="skip", tally=tally)) == 1
    assert tally == {"sentences left out: not a tree": 1, "trees with several roots": 1}


def test_damaged_files_give_sentences_or_our_own_error():
    rng = random.Random(1)
    outcomes = set()
    for _ in range(2000):
        text = list(TEXT)
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(["", *"\t\n #_-.019²"])
        try:
            for sentence in conll_sentences("".join(text).split("\n"), "sample"):
                assert format_conll(sentence)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_the_valid_cases_of_the_ud_tools_read_as_conllu_reads_them(shared):
    paths = sorted((shared / "cases/conllu/valid").glob("*.conllu"))
    assert len(paths) == 9
    for path in paths:
        text = path.read_text(encoding="utf-8")
        expected = [
            [(t["form"], t["head"], t["deprel"]) for t in tokens if isinstance(t["id"], int)]
            for tokens in conllu.parse(text)
        ]
        found = list(read_conll(path))
        assert [list(zip(s.words, s.heads, s.relations, strict=True)) for s in found] == expected
        assert "".join(map(format_conll, found)) == text


@given(st.lists(st.integers(0, 7), min_size=7, max_size=7))
def test_projective_means_that_no_two_arcs_cross(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    crossing = any(a < c < b < d for (a, b), (c, d) in itertools.permutations(arcs, 2))
    assert is_projective(heads) != crossing
