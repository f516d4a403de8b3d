"""Two versions of a parser, whose modules have the same names, in one process."""

import importlib
import sys

import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.own.architecture import defined
from parsesweep.parsers.own.spec import ArchitectureSpec
from parsesweep.parsers.protocol import Training

PARSER = """
import dataclasses, importlib, pathlib, pickle, sys
{top}

class Parser:
    kind = "dependency"

    def __init__(self, settings, place):
        self.place = place

    def label(self):
        {inside}
        return helper.Label()

    def train(self, training):
        (self.place.model / "label").write_bytes(pickle.dumps(self.label()))

    def parse(self, sentences):
        self.label()
        label = pickle.loads((self.place.model / "label").read_bytes())
        return [dataclasses.replace(s, heads=[0], relations=[label.text]) for s in sentences]
"""
HERE = "pathlib.Path(__file__).parent"
WAYS = {
    "at the top": ("helper.py", "import helper", "pass"),
    "in a method": ("helper.py", "", "import helper"),
    "by name": ("helper.py", "helper = importlib.import_module('helper')", "pass"),
    "from a package": ("lib/helper.py", "", "from lib import helper"),
    "through another": ("deep/helper.py", "from deep import helper", "pass"),
    "on its own path": (
        "src/helper.py",
        f"sys.path.insert(0, str({HERE} / 'src')); import helper",
        "pass",
    ),
}


def version(folder, label, way="at the top", files=None, ways=WAYS):
    file, top, inside = ways[way]
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(f"class Label:\n    text = {label!r}\n")
    if file.startswith("deep"):
        (folder / "deep/__init__.py").write_text("from . import helper\n")
    (folder / "parser.py").write_text(PARSER.format(top=top, inside=inside))
    spec = ArchitectureSpec(f"{folder.name}/parser.py:Parser", files or {})
    return defined("own", spec, folder.parent)


def label_of(architecture):
    trained = architecture.implementation.train(architecture.settings(), Training([], [], None))
    return trained.parser.parse([Sentence(("a",))]).sentences[0].relations[0]


@pytest.mark.parametrize("way", WAYS)
def test_each_version_runs_its_own_helper_and_an_edit_gives_a_new_key(way, tmp_path):
    path = list(sys.path)
    old, new = (version(tmp_path / name, name, way) for name in ("old", "new"))
    assert [label_of(one) for one in (old, new, old)] == ["old", "new", "old"]
    assert WAYS[way][0].removeprefix("src/") in new.definition["imports"]
    again = version(tmp_path / "new", "new", way)
    assert again.definition == new.definition != old.definition
    edited = version(tmp_path / "new", "mended", way)
    assert label_of(edited) == "mended" and edited.definition != new.definition
    assert sys.path == path and not {"helper", "lib", "deep"} & set(sys.modules)


def test_a_module_that_the_process_has_already_is_neither_used_nor_lost(tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("class Label:\n    text = 'outside'\n")
    monkeypatch.syspath_prepend(tmp_path)
    outside = importlib.import_module("helper")
    try:
        assert label_of(version(tmp_path / "new", "new")) == "new"
    finally:
        assert sys.modules.pop("helper") is outside


def test_a_module_takes_a_librarys_name_only_if_the_study_lists_it(tmp_path):
    import conllu

    ways = {"library": ("conllu.py", "import conllu as helper", "pass")}
    with pytest.raises(AttributeError, match="module 'conllu' has no attribute 'Label'"):
        label_of(version(tmp_path / "new", "new", "library", ways=ways))
    assert (
        label_of(version(tmp_path / "new", "new", "library", {"a": "new/conllu.py"}, ways)) == "new"
    )
    assert sys.modules["conllu"] is conllu


def test_one_class_runs_the_code_that_each_table_lists(tmp_path):
    inside = "sys.path.insert(0, str(self.place.files['code'])); import helper"
    ways = {name: (f"{name}/helper.py", "", inside) for name in ("old", "new")}
    both = [version(tmp_path / "one", name, name, {"code": f"one/{name}"}, ways) for name in ways]
    assert list(map(label_of, both)) == ["old", "new"]
    assert all("imports" in one.definition for one in both)


def test_a_class_without_modules_keeps_the_key_of_the_release(tmp_path):
    found = version(tmp_path / "new", "unused", "alone", ways={"alone": ("helper.py", "", "pass")})
    assert set(found.definition) == {"kind", "class", "source", "files"}
