import io
import unicodedata
from collections import Counter

import openpyxl
import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from parsesweep.sweeps.study.file import load_study

ROW = "1\tword\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
DOCUMENTS = [f"# newdoc id = {name}\n" for name in ("0012", "12", "c")]
TABLE = "article,gender\n0012,féminin\n12,masculin\nc,féminin\n"
JOIN = {"table": {"file": "authors.csv", "key": "article"}, "group": "gender"}


def load(tmp_path, comments, table=None, /, **spec):
    (tmp_path / "corpus.conllu").write_text("".join(c + ROW for c in comments), encoding="utf-8")
    if table is not None:
        (tmp_path / "authors.csv").write_bytes(
            table if isinstance(table, bytes) else table.encode()
        )
    return load_treebank("mine", build(TreebankSpec, {"files": "*.conllu"} | spec), tmp_path)


def groups_of(treebank):
    return [sentence.group for sentence in treebank.sentences]


def test_sentence_comments_make_groups_and_the_rest_is_counted(tmp_path):
    comments = ["# newdoc id = d\n# sex = F\n", "", "# sex = m\n", "# sex = NA\n", "# sex = X\n"]
    treebank = load(tmp_path, comments, group="sex", groups={"female": "F", "male": "M"})
    assert groups_of(treebank) == ["female", "male"]
    assert treebank.tally == {
        "sentences left out: no group label": 2,
        "sentences left out: the label 'X' is not in `groups`": 1,
    }


def test_a_document_comment_holds_for_its_document_only(tmp_path):
    comments = ["# newdoc id = a\n# genre = news\n", "", "# newdoc id = b\n", ""]
    treebank = load(tmp_path, [*comments, "# newdoc id = c\n# genre = bio\n", ""], group="genre")
    assert groups_of(treebank) == ["news", "news", "bio", "bio"]
    assert (treebank.groups, treebank.split_by) == (("bio", "news"), "document")


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.encode("cp1252"),
        TABLE.encode("utf-16"),
        "Authors, by article\n\n" + TABLE.replace("\n12", "\n,\n\n12"),
        TABLE.replace("article,gender", "Article,GENDER").replace("c,féminin", "c,Féminin"),
        TABLE + "12,masculin\n12,\n",
        TABLE.upper(),
        unicodedata.normalize("NFD", TABLE),
        "sep=;\n" + TABLE.replace(",", ";").replace("\n", ";\n"),
        TABLE.replace(",", ', "').replace("\n", '"\n'),
    ],
)
def test_a_table_joins_however_it_was_saved(tmp_path, table):
    treebank = load(tmp_path, DOCUMENTS, table, **JOIN, groups={"f": "féminin", "m": "masculin"})
    assert groups_of(treebank) == ["f", "m", "f"]


@pytest.mark.parametrize("cell", ["NA", "n/a", "-", ""])
def test_a_cell_without_a_label_is_counted(tmp_path, cell):
    treebank = load(tmp_path, DOCUMENTS, TABLE.replace("c,féminin", f"c,{cell}"), **JOIN)
    assert treebank.tally == {"sentences left out: no group label": 1}


def test_ids_match_in_another_spelling_unless_a_sentence_has_that_spelling(tmp_path):
    comments = [f"# newdoc id = {name}\n" for name in ("Zoë Li", "a", "A", "b", "B")]
    table = "article,gender\nzoe\u0308\xa0li,F\na,F\nA,M\nb,M\n"
    assert groups_of(load(tmp_path, comments, table, **JOIN)) == ["F", "F", "M", "M"]


def test_an_author_spelt_in_two_ways_is_one_author(tmp_path):
    table = "article,gender,name\n0012,F,Zoë Li\n12,M,Bo\nc,F,ZOË  LI\n"
    treebank = load(tmp_path, DOCUMENTS, table, **JOIN, author="name")
    assert [sentence.author for sentence in treebank.sentences] == ["Zoë Li", "Bo", "Zoë Li"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "the table is empty"),
        ("article,gender\n", "has no rows"),
        (b"PK\x03\x04\x14\0\xff", "workbook as CSV"),
        (TABLE + "d,Li, Bo\n", ":5: found 3 columns"),
        (TABLE + 'd,"F\n', ":5: not a table"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, DOCUMENTS, table, **JOIN)


def test_a_table_without_a_header_needs_its_columns_named(tmp_path):
    table = TABLE.partition("\n")[2]
    with pytest.raises(InputError, match="no header has the column 'article'"):
        load(tmp_path, DOCUMENTS, table, **JOIN)
    named = JOIN["table"] | {"columns": ["article", "gender"]}
    treebank = load(tmp_path, DOCUMENTS, table, table=named, group="gender")
    assert groups_of(treebank) == ["féminin", "masculin", "féminin"]


def test_a_document_with_two_labels_is_left_out_and_counted(tmp_path):
    treebank = load(tmp_path, DOCUMENTS, TABLE + "c,masculin\n", **JOIN)
    assert [sentence.document for sentence in treebank.sentences] == ["0012", "12"]
    assert treebank.tally == {"sentences left out: the table gives two different labels": 1}


def test_a_table_that_matches_nothing_shows_an_id_from_each_side(tmp_path):
    with pytest.raises(InputError, match=r"matches no sentence.*'wsj_12'.*'0012'"):
        load(tmp_path, DOCUMENTS, "article,gender\nwsj_12,F\n", **JOIN)


def test_a_misspelt_attribute_or_value_shows_what_there_is(tmp_path):
    comments = ["# speaker_sex = F\n", "# speaker_sex = M\n"]
    with pytest.raises(InputError, match="Did you mean 'speaker_sex'"):
        load(tmp_path, comments, group="speakersex")
    with pytest.raises(InputError, match=r"group 'female'.*'F', 'M'"):
        load(tmp_path, comments, group="speaker_sex", groups={"female": "W", "male": "M"})


def test_a_file_cannot_be_in_two_parts_of_a_given_split(tmp_path):
    parts = dict.fromkeys(("train", "dev", "test"), "corpus.conllu")
    with pytest.raises(InputError, match="in both train and dev"):
        load(tmp_path, [""], files=[], **parts)


def test_brackets_take_groups_from_a_table_too(tmp_path):
    for name in ("0012", "12"):
        (tmp_path / f"{name}.mrg").write_text("( (S (NP (N a)) (V b)))\n")
    (tmp_path / "authors.csv").write_bytes(TABLE.encode())
    spec = build(TreebankSpec, {"files": "*.mrg", "document": "file"} | JOIN)
    treebank = load_treebank("mine", spec, tmp_path)
    assert (treebank.kinds, groups_of(treebank)) == (("constituency",), ["féminin", "masculin"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sl_rog", {"female": (3045, 47089), "male": (3049, 51274)}),
        ("pcm_nsc", {"female": (4033, 58553), "male": (5208, 82284)}),
    ],
)
def test_the_catalog_treebanks_have_their_known_sizes(catalog_data, name, expected):
    treebank = load_treebank(name, load_study("gender").study.treebanks[name])
    sentences, words = Counter(groups_of(treebank)), Counter()
    for sentence in treebank.sentences:
        words[sentence.group] += len(sentence)
    assert {group: (sentences[group], words[group]) for group in sentences} == expected
    assert treebank.split_by == "author"


def test_a_derived_attribute_makes_groups_and_misses_are_counted(tmp_path):
    ids = [f"# sent_id = {name}\n" for name in ("news-1", "web-1", "news-2", "17")]
    derive = {"genre": {"from": "sent_id", "pattern": "^([a-z]+)-"}}
    treebank = load(tmp_path, ids, derive=derive, group="genre")
    assert groups_of(treebank) == ["news", "web", "news"]
    assert treebank.tally["sentences without 'genre': its pattern does not match"] == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"from": "sent_id"}, "this form"),
        ({"from": "sent_id", "pattern": "("}, "no regular expression"),
        ({"from": "sent_id", "pattern": "(a)(b)"}, "one part only"),
        ({"from": "sentid", "pattern": "a"}, "Did you mean 'sent_id'"),
        ({"from": "sent_id", "pattern": "^web"}, "looks like 'news-1'"),
    ],
)
def test_a_wrong_derivation_is_explained(tmp_path, rule, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, ["# sent_id = news-1\n"], derive={"genre": rule})


def test_without_dev_files_each_group_gives_the_end_of_its_training_data(tmp_path):
    (tmp_path / "test").write_text(f"# sex = F\n{ROW}# sex = M\n{ROW}")
    comments = [f"# sent_id = {n}\n# sex = {'FM'[n >= 10]}\n" for n in range(30)]
    treebank = load(tmp_path, comments, files=[], train="*.conllu", test="test", group="sex")
    assert [s.attributes["sent_id"] for s in treebank.given["dev"]] == ["9", "28", "29"]
    assert len(treebank.given["train"]) == 27


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "0000"
    book.save(content)
    return content.getvalue()


def test_a_workbook_gives_its_cells_as_they_are_shown(tmp_path):
    rows = [["Authors, by article"], [], ["Article", "Gender"], [12, "F"], [12.0, 'M, "x"'], ["c"]]
    (tmp_path / "a.xlsx").write_bytes(workbook(notes=[["see the next"]], authors=rows))
    table = {"file": "a.xlsx", "key": "article"}
    treebank = load(tmp_path, DOCUMENTS, table=table, group="gender")
    assert [(s.document, s.group) for s in treebank.sentences] == [("0012", "F"), ("12", 'M, "x"')]
    with pytest.raises(InputError, match="no header has the column"):
        load(tmp_path, DOCUMENTS, table=table | {"sheet": "notes"})
    with pytest.raises(InputError, match="Did you mean 'authors'"):
        load(tmp_path, DOCUMENTS, table=table | {"sheet": "author"})
    (tmp_path / "a.xlsx").write_text("article,gender\n")
    with pytest.raises(InputError, match="not a readable workbook"):
        load(tmp_path, DOCUMENTS, table=table)
