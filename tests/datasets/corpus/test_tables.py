"""Tables of six speakers, whose genders are always F and M in turn."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parsesweep
from parsesweep.datasets.corpus.table_rows import table_rows
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.sentence import Tally
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.study.file import load_study
from tests.datasets.corpus.test_treebank import groups_of, load
from tests.sweeps.support import cli

NAMES = ["a", "b", "c", "d", "e", "f"]
RIGHT = list("FMFMFM")
CZECH = ["Malá", "Novák", "Černá", "Dvořák", "Bílá", "Král"]


def genders(folder, table=None, names=NAMES, file="authors.csv", more=None, **options):
    comments = [f"# who = {name}\n" for name in names]
    joined = more or {"table": {"file": file, "key": "id", "on": "author"} | options}
    return groups_of(load(folder, comments, table, author="who", group="gender", **joined))


def text_of(notes=(), delimiter="\t", names=NAMES, part=slice(None)):
    notes = [*notes, *["hello"] * 6]
    rows = [("id", "note", "gender"), *list(zip(names, notes, RIGHT, strict=False))[part]]
    return "".join(delimiter.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("notes", "delimiter"),
    [
        (['"we begin', "hello", "hello", 'and end"'], "\t"),
        (['"we begin', '"and never end'], "\t"),
        (['"we begin'], ","),
        (['"Yes" she said', '5" tall'], "\t"),
        (['"Yes" she said', '"a; ""b"""'], ";"),
        (['"two\nlines"'], "\t"),
        (['"well, two\nlines, then"'], ","),
    ],
)
def test_quotes_move_no_label_to_another_speaker(tmp_path, notes, delimiter):
    assert genders(tmp_path, text_of(notes, delimiter)) == RIGHT


def test_lines_that_read_in_two_ways_are_refused(tmp_path):
    with pytest.raises(
        InputError, match=r":2: .*double quote opens a cell here and closes on line 4"
    ):
        genders(tmp_path, text_of(['"we begin', "hello", 'and end"'], ","))


@given(st.lists(st.lists(st.text('a",;\n', max_size=5), min_size=3, max_size=3), max_size=4))
def test_what_the_csv_module_writes_is_read_back_or_refused(rows):
    for delimiter in ",\t":
        written = io.StringIO()
        csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows(rows)
        lines = ["header", *written.getvalue().split("\n")[:-1]]
        try:
            assert [cells for _, cells in table_rows(lines, 1, delimiter, 3, "", Tally())] == rows
        except InputError:
            assert "\n" in "".join(map("".join, rows))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(CZECH, "cp1250"), (list("абвгде"), "cp1251"), (["Zoë", "René", *NAMES[2:]], "mac_greek")],
)
def test_a_guessed_code_page_costs_no_id(tmp_path, names, encoding):
    table = text_of(names=names).encode(encoding)
    with pytest.raises(InputError, match="`encoding`"):
        genders(tmp_path, table, names)
    assert genders(tmp_path, table, names, encoding=encoding) == RIGHT


def test_windows_1252_needs_no_name_though_some_ids_are_absent(tmp_path):
    table = text_of(names=["Zoë", "René", *NAMES[2:]]).encode("cp1252")
    assert genders(tmp_path, table, ["Zoë", "Jürgen", *NAMES[2:]]) == ["F", *RIGHT[2:]]


def test_a_workbook_is_read_from_the_visible_sheet_that_has_the_key(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "draft": zip(NAMES * 2, "M" * 12, strict=True),
        "final": zip(NAMES, RIGHT, strict=True),
    }
    for name, rows in sheets.items():
        for row in [("id", "gender"), *rows]:
            (book[name] if name in book else book.create_sheet(name)).append(row)
    for number in range(40):
        book["Sheet"].append(["log", number])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="the sheets 'draft', 'final' each have 'id', and differ"):
        genders(tmp_path, file="a.xlsx")
    book["draft"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert genders(tmp_path, file="a.xlsx") == RIGHT


def test_one_table_a_sitting_reads_as_one(tmp_path):
    (tmp_path / "day1.tsv").write_text(text_of(part=slice(4)))
    (tmp_path / "day2.tsv").write_text(text_of(delimiter=",", part=slice(3, 6)))
    days = {day: {"file": f"{day}.tsv", "key": "id", "on": "author"} for day in ("day1", "day2")}
    assert genders(tmp_path, file="day*.tsv") == genders(tmp_path, more={"tables": days}) == RIGHT
    days["day2"]["on"] = "who"
    assert genders(tmp_path, more={"tables": days}) == RIGHT


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", ["01-open", "01-closed", "03-hidden", "03-longer", "04-glob", "04-both"]
)
def test_the_outside_cases_have_six_speakers_in_each_group(shared, case):
    source = load_study(shared / f"cases/files/{case}.toml")
    assert groups_of(load_treebank("x", source.study.treebanks["x"], source.base)) == RIGHT * 2


def write_corpus(path, names, sentences=240):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = "1\tw{}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
    path.write_text(
        "".join(
            f"# speaker_id = {names[n % len(names)]}\n{rows.format(n)}" for n in range(sentences)
        )
    )
    return path


@pytest.mark.slow
@pytest.mark.parametrize("tables", [["day1.tsv", "day2.tsv"], ["day*.tsv"]])
def test_init_takes_every_table_and_their_encoding(tmp_path, tables):
    days = {day: [f"{name}{day}" for name in CZECH] for day in (1, 2)}
    for day, names in days.items():
        (tmp_path / f"day{day}.tsv").write_text(text_of(names=names), "cp1250")
    corpus, study = write_corpus(tmp_path / "a.conllu", days[1] + days[2]), tmp_path / "study.toml"
    flags = [f"--table={tmp_path / name}" for name in tables]
    assert "--table-encoding" in cli("init", corpus, "--out", study, *flags).err
    done = cli("init", corpus, "--out", study, *flags, "--table-encoding=cp1250")
    assert done.code == 0, done.err
    (spec,) = load_study(study).study.treebanks.values()
    assert sorted(load_treebank("x", spec, tmp_path).sizes().values()) == [120, 120, 240]


@pytest.mark.slow
def test_init_passes_over_old_versions_and_a_tiny_treebank_and_names_them(tmp_path):
    people = [f"p{number}" for number in range(12)]
    for folder in ("UD_A/xx_a", "UD_B/xx_b", "UD_A/not-to-release/old/xx_a"):
        for part in ("train", "dev", "test"):
            write_corpus(tmp_path / f"ud/{folder}-ud-{part}.conllu", people)
    write_corpus(tmp_path / "ud/UD_Tiny/yy_tiny-ud-test.conllu", ["p"], 2)
    said = " ".join(parsesweep.init([tmp_path / "ud"], tmp_path / "study.toml").split())
    assert list(load_study(tmp_path / "study.toml").study.treebanks) == ["UD_A", "UD_B"]
    assert "not-to-release/old" in said and "Not used: UD_Tiny" in said


def test_a_table_of_ids_alone_is_told_so(tmp_path):
    with pytest.raises(InputError, match="no column besides 'id'"):
        genders(tmp_path, "\n".join(["id", *NAMES]))
