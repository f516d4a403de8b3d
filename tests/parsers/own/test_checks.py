from dataclasses import replace

import numpy as np
import pytest

from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.parsers.own.checks import WrongOutput, checked_trees
from parsesweep.parsers.own.running.exchange import read_output, write_sentences
from parsesweep.parsers.own.running.lines import filled

GIVEN = Sentence(("a", "(", "b c"), ("X", "Y", "Z"))
ARCS = replace(GIVEN, heads=(2, 0, 2), relations=("dep", "root", "dep"))
PHRASES = replace(GIVEN, brackets=(Bracket("ROOT", 0, 3), Bracket("NP", 0, 2), Bracket("V", 2, 3)))


@pytest.mark.parametrize(
    ("kind", "tree", "message"),
    [
        ("dependency", None, "not a Sentence"),
        ("dependency", GIVEN, "needs 3 heads"),
        ("dependency", replace(ARCS, words=("a",)), "1 words, not 3"),
        ("dependency", replace(ARCS, heads=(2, 0, -1)), "not from 0 to 3"),
        ("dependency", replace(ARCS, heads=(2, 0, 2.5)), "integer"),
        ("dependency", replace(ARCS, heads=(3, 0, 1)), "cycle"),
        ("dependency", replace(ARCS, relations=("dep", None, "dep")), "None among its relations"),
        ("constituency", replace(PHRASES, tags=None), "needs 3 tags"),
        ("constituency", replace(PHRASES, brackets=[("A", 0, 2), ("B", 1, 3)]), "not nested"),
        ("constituency", replace(PHRASES, brackets=[("A", 2, 3), ("B", 0, 1)]), "not nested"),
        ("constituency", replace(PHRASES, brackets=[("A", 2, 4)]), "not nested"),
    ],
)
def test_what_is_no_tree_is_refused(kind, tree, message):
    with pytest.raises(WrongOutput, match=message):
        checked_trees([GIVEN], [tree], kind)


def test_arrays_serve_as_heads_and_a_missing_root_is_added():
    arrays = replace(ARCS, heads=np.array(ARCS.heads), tags=None)
    assert checked_trees([GIVEN], [arrays], "dependency") == [ARCS]
    rootless = replace(PHRASES, brackets=PHRASES.brackets[1:])
    assert checked_trees([GIVEN], [rootless], "constituency") == [PHRASES]


@pytest.mark.parametrize(
    ("kind", "format", "tree"),
    [("dependency", "conllu", ARCS), ("constituency", "brackets", PHRASES)],
)
def test_trees_in_the_training_format_are_read_back(tmp_path, kind, format, tree):
    write_sentences(tmp_path / "trees", [tree] * 2, format, kind)
    assert checked_trees([GIVEN] * 2, read_output(tmp_path / "trees", kind), kind) == [tree] * 2


def test_text_spells_words_as_the_training_file_does(tmp_path):
    write_sentences(tmp_path / "text", [GIVEN], "text", "constituency")
    assert (tmp_path / "text").read_text() == "a -LRB- b-SPACE-c\n"


def test_values_fill_arguments_once_and_whole():
    line = ["--x={x}", "{many}", "-m{many}", "{none}", "{on}", "{{x}}", '{"a": {"b": 1}}']
    values = {"x": "a {on}", "many": (1, 2), "none": (), "on": True}
    assert filled(line, values) == ["--x=a {on}", "1", "2", "-m1,2", "true", "{x}", line[-1]]
