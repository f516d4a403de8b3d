import tomllib

import pytest

from parsesweep.datasets.readers.trees import read_trees
from parsesweep.datasets.sentence import Bracket
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.settings import build
from parsesweep.parsers.pcfgla.binarise import INTERMEDIATE, PHRASE, TAG, binarise, restore
from tests.conftest import ROOT

from .treebanks import tree


def test_a_long_rule_branches_to_the_left():
    sentence = tree("(A (B b) (C c) (D d) (A e))")
    assert binarise(sentence.tags, sentence.brackets) == [
        ((PHRASE, "A"), 2),
        ((INTERMEDIATE, "A"), 2),
        ((INTERMEDIATE, "A"), 2),
        *(((TAG, label), 0) for label in "BCDA"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "(T w)",
        "(A (A (A (B (A (T w))))))",
        "(A (T a) (T b)) (T c) (B (T d))",
        "(@A (A (T a) (T b) (T c)) (@A (T d) (T e) (T f)))",
        "(A " * 3000 + "(T w)" + ")" * 3000,
    ],
    ids=["a tag alone", "a chain", "no root", "labels like intermediates", "very deep"],
)
def test_odd_trees_come_back(text):
    sentence = tree(text)
    assert restore(binarise(sentence.tags, sentence.brackets)) == (sentence.tags, sentence.brackets)


@pytest.mark.parametrize(
    "spans", [[(0, 2), (1, 3)], [(1, 1)], [(0, 4)], [(1, 2), (0, 3)], [(0, 1), (0, 2)]]
)
def test_brackets_that_are_no_tree_are_refused(spans):
    with pytest.raises(ValueError, match="bracket"):
        binarise(["T"] * 3, [Bracket("A", *span) for span in spans])


@pytest.mark.parametrize("name", ["de_pcc", "is_icepahc", "ja_keyaki"])
def test_every_tree_of_a_real_treebank_comes_back(shared, name):
    entry = tomllib.loads((ROOT / "datasets/catalog" / f"{name}.toml").read_text("utf-8"))
    settings = build(TreeSettings, entry["treebank"]["trees"])
    trees = 0
    for pattern in entry["treebank"]["files"]:
        for path in (shared / "treebanks" / name).glob(pattern):
            for sentence in read_trees(path, settings):
                nodes = binarise(sentence.tags, sentence.brackets)
                assert max(children for _, children in nodes) <= 2
                assert restore(nodes) == (sentence.tags, sentence.brackets)
                trees += 1
    assert trees > 2000
