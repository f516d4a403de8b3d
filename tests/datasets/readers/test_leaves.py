"""Brackets whose leaves hold more than a word."""

import pytest

from parsesweep.datasets.readers.trees import format_tree, trees_from_lines
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError

PLAIN = "(ROOT (S (NP (N owls)) (VP (V hooted))))"
WITH_NODES = (
    "( (S (NP (N owls (lemma owl)) (-NONE- * (lemma _)))\n"
    "     (VP (V hooted (lemma to hoot) (lemma (X y))))))\n"
)
DISCONTINUOUS = (
    "(ROOT (S (VP (PP-MO 0=Davon) (V-HD 3=reden)) (V 1=will) (N 2=sie)))\ta comment\n"
    "( (S (N 1=a=b) (V 0=geht)))\n"
)


def read(text, predictions=False, **settings):
    found = trees_from_lines(text.splitlines(), TreeSettings(**settings), predictions=predictions)
    return list(map(format_tree, found))


@pytest.mark.parametrize("predictions", [False, True])
def test_lemmas_as_nodes_or_after_a_space_are_taken_off(predictions):
    assert read(WITH_NODES, predictions, drop_labels=("lemma",)) == [PLAIN]
    spaced = PLAIN.replace("owls", "owls owl").replace("hooted", "hooted\thoot")
    assert read(spaced, predictions, lemma_separator=" ") == [PLAIN]


@pytest.mark.parametrize(
    ("text", "setting"),
    [(WITH_NODES, r"'\(lemma'.*`drop_labels`"), ("(S (N owls owl))", "`lemma_separator`")],
)
def test_without_its_setting_the_error_names_it(text, setting):
    with pytest.raises(InputError, match=setting):
        read(text)


def test_discbracket_gives_the_words_in_order_and_resolves_crossings():
    assert read(DISCONTINUOUS) == [
        "(ROOT (S (PP-MO Davon) (V will) (N sie) (VP (V-HD reden))))",
        "(ROOT (S (V geht) (N a=b)))",
    ]
    assert read(DISCONTINUOUS, crossing_branches="split")[0].count("VP*") == 2
    assert read("(())\n" + DISCONTINUOUS, predictions=True) == ["(())", *read(DISCONTINUOUS)]


def test_an_equation_among_words_is_no_index():
    assert read("(ROOT (S (X 0=x) (V holds)))") == ["(ROOT (S (X 0=x) (V holds)))"]


@pytest.mark.parametrize("second", ["0=b", "2=b"])
def test_an_index_that_is_repeated_or_missing_is_an_error(second):
    with pytest.raises(InputError, match="index"):
        read(f"(S (N 0=a) (V {second}))")
