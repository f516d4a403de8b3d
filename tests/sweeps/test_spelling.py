"""`č` as one character, and as `c` with a combining caron."""

import dataclasses
import json
import unicodedata

import pytest

import parsesweep
from parsesweep.datasets.readers.vectors import read_vectors
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.datasets.corpus.test_treebank import load
from tests.parsers.encoders.support import held_out
from tests.sweeps.support import plan_of

ACCENTS = str.maketrans("aeiou", "áěíöů")
SMALL = {"epochs": 2, "hidden_dim": 8}


def nfd(text):
    return unicodedata.normalize("NFD", text)


def write_both(folder, kind="dependency"):
    trees = [
        dataclasses.replace(s, words=tuple(word.translate(ACCENTS) for word in s.words))
        for s in held_out()
    ]
    text = "".join(map(TASKS[kind].format, trees))
    (folder / "nfc").write_text(text, "utf-8"), (folder / "nfd").write_text(nfd(text), "utf-8")
    return folder / "nfc", folder / "nfd"


def parsed(model, source):
    parsesweep.parse(model, source, model.with_name("parsed"))
    return model.with_name("parsed").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "kind"), [("biaffine", "dependency"), ("span", "constituency")])
def test_both_spellings_train_one_model_get_one_tree_and_stay_as_they_are(name, kind, tmp_path):
    composed, decomposed = write_both(tmp_path, kind)
    for model, data in (("a", composed), ("b", decomposed)):
        parsesweep.train(name, data, data, tmp_path / model, SMALL)
    expected = parsed(tmp_path / "a", composed)
    assert parsed(tmp_path / "b", composed) == expected != nfd(expected)
    assert parsed(tmp_path / "a", decomposed) == nfd(expected)


@pytest.mark.slow
def test_a_released_model_is_given_the_spelling_that_it_learnt(tmp_path, monkeypatch):
    for data in write_both(tmp_path):
        with monkeypatch.context() as patch:
            patch.setattr("parsesweep.sweeps.tasks.fitting.with_composed_words", lambda s: s)
            parsesweep.train("biaffine", data, data, tmp_path / "model", SMALL)
        stated = json.loads((file := tmp_path / "model/input.json").read_text())
        del stated["composes"]
        file.write_text(json.dumps(stated))
        assert parsesweep.load_model(tmp_path / "model").composes == (data.name == "nfc")


@pytest.mark.parametrize(
    ("kind", "settings", "metric"),
    [
        ("dependency", {}, "las"),
        ("dependency", {"align": True}, "blex"),
        ("dependency", {"malformed": "wrong"}, "las"),
        ("dependency", {"malformed": "repair"}, "well_formed"),
        ("constituency", {}, "f1"),
        ("constituency", {"malformed": "wrong"}, "f1"),
        ("constituency", {"malformed": "repair"}, "well_formed"),
    ],
)
def test_a_prediction_may_spell_the_gold_words_otherwise(kind, settings, metric, tmp_path):
    files = write_both(tmp_path, kind)
    for gold, predicted in (files, files[::-1]):
        assert parsesweep.score(gold, predicted, settings)[metric] == 100


def test_both_spellings_plan_the_same_models(tmp_path):
    write_both(tmp_path)
    study = '[treebanks.x]\nfiles = "{}"\n[grid]\narchitecture = "graph"\nseed = 1\n'
    first, second = (
        plan_of(tmp_path, text=study.format(name)).trials[0] for name in ("nfc", "nfd")
    )
    assert first.key == second.key


def test_a_word_finds_its_vector_in_either_spelling_and_prefers_the_composed(tmp_path):
    (tmp_path / "a.vec").write_text(
        f"{nfd('čaj')} 1 1\n{nfd('že')} 2 2\nže 3 3\nšef 4 4\n", "utf-8"
    )
    found = read_vectors(tmp_path / "a.vec", ["čaj", "že", nfd("šef")])
    assert dict(zip(found.words, found.matrix[:, 0], strict=True)) == {"čaj": 1, "že": 3, "šef": 4}


def test_an_author_and_a_document_are_one_in_both_spellings(tmp_path):
    comments = [f"# newdoc id = {name}\n# who = {name}\n" for name in ("Žiga", nfd("Žiga"))]
    sentences = load(tmp_path, comments, author="who").sentences
    assert {(sentence.author, sentence.document) for sentence in sentences} == {("Žiga", "Žiga")}
