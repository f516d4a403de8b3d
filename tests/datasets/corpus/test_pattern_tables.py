"""Tables made from side files by patterns, and columns that are numbered."""

import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from tests.datasets.corpus.test_treebank import ROW

HEADERS = {
    "a": "by: Zø Z (F)\nyear: 1990",
    "b": "year: 1991\r\nby: Aa A (M)\r\n",
    "c": "by: ZØ  z (F)",
    "d": "by: Bb B (M)\nby: Aa A (M)",
    "e": "year: 1992",
}
TABLE = {
    "file": "*.txt",
    "pattern": [r"^by: (?P<name>.*) \((?P<Gender>\w)\)$", r"year: (?P<year>\d+)"],
    "key": "file",
    "on": "file",
}


def load(folder, table=None, written="utf-8", **spec):
    for name, header in HEADERS.items():
        (folder / f"{name}.conll").write_text(ROW, encoding="utf-8")
        (folder / f"{name}.txt").write_bytes(header.encode(written))
    own = {"files": "*.conll", "author": "name", "group": "gender", "table": TABLE | (table or {})}
    return load_treebank("mine", build(TreebankSpec, own | spec), folder)


def labels(treebank):
    return [(s.attributes["file"], s.author, s.group) for s in treebank.sentences]


def test_each_match_is_a_row_and_files_with_none_or_several_are_counted(tmp_path):
    treebank = load(tmp_path)
    assert labels(treebank) == [("a", "Zø Z", "F"), ("b", "Aa A", "M"), ("c", "Zø Z", "F")]
    assert treebank.tally == {
        "files in which the pattern for 'name', 'Gender' matches nothing": 1,
        "files in which the pattern for 'year' matches nothing": 2,
        "sentences left out: the table gives two different labels": 1,
        "sentences left out: no group label": 1,
    }
    assert len(treebank.sha256) == 2 * len(HEADERS)


def test_one_file_can_describe_all_documents(tmp_path):
    (tmp_path / "all").write_text("a=F/x, b=M/y, =M/z", encoding="utf-8")
    table = {"file": "all", "key": "id", "pattern": r"(?P<id>\w*)=(?P<gender>\w)/(?P<name>\w)"}
    treebank = load(tmp_path, table)
    assert labels(treebank) == [("a", "x", "F"), ("b", "y", "M")]
    assert treebank.tally["table rows left out: no id"] == 1


def test_another_encoding_must_be_named(tmp_path):
    with pytest.raises(InputError, match="not utf-8 text"):
        load(tmp_path, written="latin-1")
    assert labels(load(tmp_path, {"encoding": "latin-1"}, "latin-1"))[0][1] == "Zø Z"


def test_numbers_follow_the_rows_not_the_names_and_one_person_has_one(tmp_path):
    treebank = load(tmp_path, {"numbered": "Name"})
    assert [s.author for s in treebank.sentences] == ["name-1", "name-2", "name-1"]
    assert treebank.tally["sentences left out: the table gives two different labels"] == 1


def test_a_column_is_numbered_in_every_table_that_has_it(tmp_path):
    (tmp_path / "more").write_text("id,name,gender\ne,aa a,M\nz,NA,F\n", encoding="utf-8")
    more = {"more": {"file": "more", "key": "id", "on": "file"}}
    treebank = load(tmp_path, {"numbered": "name"}, tables=more)
    assert [s.author for s in treebank.sentences] == ["name-2", "name-1", "name-2", "name-1"]


@pytest.mark.parametrize(
    "spec", [{"group": "name", "groups": {"a": "x", "b": "y"}}, {"leave_out": {"name": "x"}}]
)
def test_errors_that_list_values_list_the_numbers(tmp_path, spec):
    with pytest.raises(InputError, match="name-1") as caught:
        load(tmp_path, {"numbered": "name"}, **spec)
    assert "Aa A" not in str(caught.value)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"pattern": "(?P<name>"}, "no regular expression"),
        ({"pattern": "by: (.*)"}, "needs a named group"),
        ({"pattern": "(?P<file>.)(?P<name>.)"}, "cannot have a group named file"),
        ({"pattern": "author: (?P<name>.*)"}, "the pattern for 'name' matches nothing in 5 file"),
        ({"key": "name"}, "a named group of every pattern"),
        ({"columns": ["file", "name"]}, "cannot go with `columns`"),
        ({"numbered": "nmae"}, "Did you mean 'name'"),
        ({"numbered": "file"}, "cannot join by a column that is `numbered`"),
        ({"numbered": "name", "on": "author"}, "cannot join by a column that is `numbered`"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, table, said):
    with pytest.raises(InputError, match=said):
        load(tmp_path, table)
