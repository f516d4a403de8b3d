"""Groups by ranges of a number, and attributes that are differences."""

import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from tests.datasets.corpus.test_treebank import ROW, groups_of

CUT = {"younger": "..39", "older": "40.."}
AGE = {"age": {"from": "year", "minus": "born"}}


def load(folder, ages, groups, key="age", **spec):
    text = "".join(f"# sent_id = {n}\n# {key} = {age}\n{ROW}" for n, age in enumerate(ages))
    (folder / "corpus").write_text(text, encoding="utf-8")
    spec |= {"files": "corpus", "group": "age", "groups": groups}
    return load_treebank("mine", build(TreebankSpec, spec), folder)


def test_a_range_holds_both_its_ends_and_compares_numbers_not_text(tmp_path):
    treebank = load(tmp_path, ["40", "9", "39", "100", "039", "40.0", "-1"], CUT)
    assert [group[0] for group in groups_of(treebank)] == [*"oyyoyoy"]
    assert treebank.groups == ("younger", "older")


def test_values_outside_all_ranges_and_those_that_are_no_numbers_are_counted(tmp_path):
    ages = ["17", "18", "39.5", "40", "60", "40-50", "nan", "34,5", "NA"]
    treebank = load(tmp_path, ages, {"younger": "18 .. 39", "older": "40..59"})
    assert groups_of(treebank) == ["younger", "older"]
    assert treebank.tally == {
        "sentences left out: 'age' is outside the ranges of `groups`": 3,
        "sentences left out: the label '40-50' is no number, and not in `groups`": 1,
        "sentences left out: the label 'nan' is no number, and not in `groups`": 1,
        "sentences left out: the label '34,5' is no number, and not in `groups`": 1,
        "sentences left out: no group label": 1,
    }


def test_labels_and_ranges_go_together(tmp_path):
    groups = {"a": ["..20", "10..30", "child"], "b": ["31", "40-50"]}
    assert groups_of(load(tmp_path, ["25", "Child", "31.0", "40-50"], groups)) == [*"aabb"]


def test_where_the_corpus_has_ranges_as_labels_they_stay_labels(tmp_path):
    treebank = load(tmp_path, ["1..5", "3", "5..9"], {"a": "1..5", "b": ["5..9", "9..20"]})
    assert groups_of(treebank) == ["a", "b"]
    assert treebank.tally == {"sentences left out: the label '3' is not in `groups`": 1}


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("..40", "40..", "'..40' of group 'a' overlaps '40..' of group 'b'"),
        ("10..60", "20..30", "overlaps"),
        ("..39", ["50", "20"], "'..39' of group 'a' overlaps '20' of group 'b'"),
        ("39..18", "40..", 'is reversed.*"18..39"'),
        ("..39", "90..", "no sentence belongs to group 'b'"),
        ("18-39", "40..", "no sentence belongs to group 'a'.*written \"..39\""),
        ("..", "40..", "no sentence belongs to group 'a'"),
    ],
)
def test_wrong_ranges_are_refused(tmp_path, a, b, said):
    with pytest.raises(InputError, match=f"(?s){said}"):
        load(tmp_path, ["20", "50"], {"a": a, "b": b})


def test_age_is_a_comments_year_less_a_tables_year_of_birth(tmp_path):
    births = "id,born\n0,1953\n1,1952.0\n2,\n3,c. 1950\n4,1950\n4,1960\n"
    (tmp_path / "births").write_text(births, encoding="utf-8")
    table = {"file": "births", "key": "id", "on": "sentence"}
    treebank = load(tmp_path, ["1992"] * 5, CUT, "year", derive=AGE, table=table)
    assert groups_of(treebank) == ["younger", "older"]
    assert treebank.tally == {
        "sentences left out: no group label": 1,
        "sentences left out: the label '1992 minus c. 1950' is no number, and not in `groups`": 1,
        "sentences left out: the table gives two different labels": 1,
    }


def test_a_difference_needs_two_attributes_that_are_none(tmp_path):
    with pytest.raises(InputError, match="no sentence has the attribute 'born'"):
        load(tmp_path, ["1992"], CUT, "year", derive=AGE)
    with pytest.raises(InputError, match="cannot draw on a difference"):
        load(tmp_path, ["1992"], CUT, derive={"age": {"from": "age", "minus": "born"}})
