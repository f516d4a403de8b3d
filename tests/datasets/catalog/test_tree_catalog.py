"""The catalog's settings on the real constituency treebanks."""

import hashlib
import re
import tomllib
from collections import Counter
from xml.etree import ElementTree

import pytest

from parsesweep.datasets.labels import function_labels, strip_functions
from parsesweep.datasets.readers.trees import format_tree, read_trees, trees_from_lines
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.settings import build
from tests.conftest import ROOT


def load(shared, name):
    """Checks what must hold for every treebank, and gives its files, trees and tally."""
    entry = tomllib.loads((ROOT / "datasets" / "catalog" / f"{name}.toml").read_text("utf-8"))
    folder = shared / "treebanks" / name
    files = sorted(path for pattern in entry["treebank"]["files"] for path in folder.glob(pattern))
    digests = {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }
    assert digests == entry["sha256"]
    settings, tally = build(TreeSettings, entry["treebank"]["trees"]), Counter()
    sentences = [sentence for path in files for sentence in read_trees(path, settings, tally)]
    assert len({sentence.attributes["sent_id"] for sentence in sentences}) == len(sentences)

    sample = sentences[::5]
    written = trees_from_lines(map(format_tree, sample), settings, predictions=True)
    for one, other in zip(sample, written, strict=True):
        assert (one.words, one.tags, one.brackets) == (other.words, other.tags, other.brackets)
        for bracket in strip_functions(one, settings).brackets:
            assert re.fullmatch("[A-Za-z_]+", bracket.label)
    assert all(re.fullmatch("[A-Za-z]+[12]?", f) for f in function_labels(sentences, settings))
    return files, sentences, tally


def test_icelandic_loses_its_lemmas_traces_and_markup(shared):
    _, sentences, tally = load(shared, "is_icepahc")
    assert len(sentences) + tally["trees left out: no words"] == 12_877
    assert not any(re.search("[*<>{}]|^0$", word) for s in sentences for word in s.words)
    tags = {tag for sentence in sentences for tag in sentence.tags}
    assert "N-A" in tags
    assert not any(re.search("[0-9]|^(ID|CODE)$", tag) for tag in tags)
    assert sentences[1].words[:3] == ("og", "margur", "jafnaldri")


def test_japanese_keeps_the_functions_of_its_empty_nodes(shared):
    _, sentences, tally = load(shared, "ja_keyaki")
    assert len(sentences) + tally["trees left out: no words"] == 7_690
    assert not any("*" in word for sentence in sentences for word in sentence.words)
    (example,) = (s for s in sentences if s.attributes["sent_id"] == "2_misc_description;JP")
    assert example.brackets[2] == ("PP-SBJ", 0, 2)


def test_german_keeps_every_token_and_phrase(shared):
    files, sentences, tally = load(shared, "de_pcc")
    graphs = [s for path in files for s in ElementTree.parse(path).iter("s")]
    assert len(graphs) == 2_193
    for sentence, graph in zip(sentences, graphs, strict=True):
        bare = strip_functions(sentence, TreeSettings())
        assert bare.words == tuple(t.get("word") for t in graph.iter("t"))
        assert bare.tags == tuple(t.get("pos") for t in graph.iter("t"))
        categories = sorted(nt.get("cat") for nt in graph.iter("nt"))
        assert sorted(bracket.label for bracket in bare.brackets[1:]) == categories
    assert tally["trees with a token as their root"] == 62


@pytest.mark.parametrize("rewrites", [(), (("::.*", ""),)])
def test_french_needs_no_code_of_its_own(shared, rewrites):
    settings = TreeSettings(phrase_rewrites=rewrites)
    path = shared / "treebanks" / "fr_sequoia" / "sequoia-corpus+fct.mrg_strict"
    sentences = list(read_trees(path, settings))
    assert len(sentences) == 3_099
    assert sentences[1].tags[2] == "CLO-A_OBJ"
    assert strip_functions(sentences[1], settings).tags[2] == "CLO"
    assert any("::" in f for f in function_labels(sentences, settings)) == (not rewrites)
