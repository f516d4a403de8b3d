"""Tables that join on each other, `leave_out`, `expected` and `folder`."""

import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from tests.datasets.corpus.test_treebank import ROW, groups_of

FILES = {
    "corpus": "".join(f"# sent_id = {n}\n{ROW}" for n in range(1, 6)),
    "sentences": "id,document,class\n1,a,Header\n2,a,\n3,b,body\n4,c,body\n5,c,HEADER\n",
    "documents": "document,name\na,x\nb,y\nc,x\n",
    "authors": "name,gender\nx,F\ny,M\n",
}
TABLES = {
    "sentences": {"file": "sentences", "key": "id", "on": "sentence"},
    "documents": {"file": "documents", "key": "document"},
    "authors": {"file": "authors", "key": "name", "on": "author"},
}
SPEC = {"files": "corpus", "tables": TABLES, "author": "name", "group": "gender"}


def load(folder, files=None, /, **spec):
    for name, text in (FILES | (files or {})).items():
        (folder / name).write_text(text, encoding="utf-8")
    return load_treebank("mine", build(TreebankSpec, SPEC | spec), folder)


def test_a_chain_leads_from_sentence_to_document_to_author_to_gender(tmp_path):
    treebank = load(tmp_path)
    labels = ["".join((s.document, s.author, s.group)) for s in treebank.sentences]
    assert labels == ["axF", "axF", "byM", "cxF", "cxF"]
    assert treebank.sha256.keys() == FILES.keys()


def test_the_single_table_is_joined_after_the_chain(tmp_path):
    chain = {name: TABLES[name] for name in ("sentences", "documents")}
    assert groups_of(load(tmp_path, tables=chain, table=TABLES["authors"])) == [*"FFMFF"]


@pytest.mark.parametrize(
    ("documents", "reason"),
    [
        ("a,x\nb,y\n", "no group label"),
        ("a,x\nb,y\nc,x\nc,y\n", "the table gives two different labels"),
    ],
)
def test_a_break_in_the_chain_is_counted(tmp_path, documents, reason):
    treebank = load(tmp_path, {"documents": f"document,name\n{documents}"})
    assert treebank.tally == {f"sentences left out: {reason}": 2}


def test_the_table_that_matches_nothing_is_named(tmp_path):
    with pytest.raises(InputError, match=r"^documents: .*'d1'.*'a'.*`tables.documents.key`"):
        load(tmp_path, {"documents": "document,name\nd1,x\n"})
    with pytest.raises(InputError, match="no sentence has the attribute 'document'"):
        load(tmp_path, tables=dict(reversed(TABLES.items())))


@pytest.mark.parametrize(
    ("row", "author"),
    [
        ("c\tz\tfem", "z"),
        ("c\tFem\tz", "z"),
        ("c\tfem", None),
        ("c\tz\tfem\tw\tfem\tv\tfem", "z, w, v"),
        ("c\tz\tfem\tw\tmasc", "left out"),
    ],
)
def test_a_column_known_by_value_may_stand_anywhere(tmp_path, row, author):
    loose = TABLES["documents"] | {"columns": ["document", "name", "gender"]}
    loose["by_value"] = {"gender": ["fem", "masc"]}
    tables = {"sentences": TABLES["sentences"], "documents": loose}
    files = {"documents": f"{row}\na\tx\tfem\nb\ty\tmasc\n"}
    treebank = load(tmp_path, files, tables=tables, split_by="sentence")
    if author == "left out":
        assert treebank.tally == {"sentences left out: the table gives two different labels": 2}
    else:
        assert (treebank.sentences[-1].author, treebank.sentences[-1].group) == (author, "fem")


def test_sentences_are_left_out_by_value_and_counted(tmp_path):
    treebank = load(tmp_path, leave_out={"class": "header"})
    assert [s.attributes["sent_id"] for s in treebank.sentences] == ["2", "3", "4"]
    assert treebank.tally == {"sentences left out: 'class' is 'header'": 2}


def test_a_value_that_is_left_out_makes_no_group(tmp_path):
    assert load(tmp_path, group="document", leave_out={"document": "b"}).groups == ("a", "c")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"leave_out": {"class": "Haeder"}}, "matches nothing.*Did you mean 'Header'"),
        ({"leave_out": {"clas": "Header"}}, "Did you mean 'class'"),
        ({"leave_out": {"class": []}}, "needs a value"),
        ({"leave_out": {"gender": ["F", "M"]}}, "leaves no sentence"),
        ({"expected": {"test": 1}}, "no group and no part.*all, F, M"),
        ({"expected": {"F": -1}}, "must not be negative"),
        ({"table": TABLES["authors"] | {"by_value": {"gender": "F"}}}, "some of `columns`"),
        ({"folder": "elsewhere"}, r"elsewhere/corpus: no such file.*treebanks\.mine\.folder="),
    ],
)
def test_a_setting_that_cannot_hold_says_why(tmp_path, spec, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **spec)
