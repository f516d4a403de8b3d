"""Follows the manual's guides as they are written, and compares what they say a step prints.

Generated treebanks stand in for those that a guide clones. Studies of full size are only planned.
"""

import os
import re
import shlex
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.readers.trees import format_tree
from tests.conftest import ROOT
from tests.sweeps.processes import Command
from tests.sweeps.support import cli, train_without_ray

TREEBANKS = {"UD_Wolof-WTB": "wo_wtb", "UD_Tamil-TTB": "ta_ttb"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch, few_figures):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def follow(name, until="\0"):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8").partition(until)[0]
    printed = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.M | re.S):
        if saved := re.match(r"# (\w+\.\w+)\n", block):
            Path(saved[1]).write_text(block, encoding="utf-8")
        elif language == "sh" and not block.startswith("git clone"):
            printed = printed_by(block)
        elif language == "text":
            assert block.strip() in printed
        elif block.startswith("[grid]"):
            edit(Path("study.toml"), block)
    assert printed
    assert all(Path(file).is_file() for file in re.findall(r"`(\w+/[\w/]*report/[\w/.]+)`", page))


def printed_by(block):
    """Scripts get a shell. Commands are quicker here, and Ray has its own tests."""
    if not block.startswith("parsesweep"):
        active = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        with Command(Path.cwd().parent / "log", "bash", "-ec", block, env=active) as command:
            return command.finish(0)
    printed = ""
    for line in block.replace("\\\n", "").splitlines():
        arguments = shlex.split(line)[1:]
        if arguments[0] == "run" and "runs/try" in arguments:
            changes = [value for flag, value in pairwise(arguments) if flag == "--set"]
            train_without_ray(arguments[1], "runs/try", changes)
        elif arguments[0] == "run":
            arguments.append("--dry-run")
        done = cli(*arguments)
        assert done.code == 0, done.err
        printed += done.out
    return printed


def edit(study, block):
    """Each line of the block takes the place of the draft's line for that key, commented or not."""
    text = study.read_text(encoding="utf-8")
    for line in (line for line in block.splitlines() if " = " in line):
        text, found = re.subn(rf"(?m)^(# )?{line.split()[0]} = .*", line, text)
        assert found == 1, line
    study.write_text(text, encoding="utf-8")


def write_trees(file, sentences):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text("".join(format_conll(replace(s, attributes={})) for s in sentences))


def spoilt(sentences, every):
    return [
        replace(sentence, relations=["dep"] * len(sentence)) if number % every == 0 else sentence
        for number, sentence in enumerate(sentences)
    ]


def test_two_parsers_are_compared_on_two_treebanks():
    for seed, (name, code) in enumerate(TREEBANKS.items()):
        sentences = generate(GeneratedSettings(sentences=90, seed=seed))
        for start, part in enumerate(("train", "dev", "test")):
            write_trees(f"{name}/{code}-ud-{part}.conllu", sentences[start::3])
        for system, every in (("old", 2), ("new", 6)):
            for run in (1, 2):
                parses = spoilt(sentences[2::3], every + run)
                write_trees(f"{system}/{code}/seed{run}.conllu", parses)
    follow("compare-parsers")


def test_a_corpus_is_tested_for_a_gap_which_is_then_taken_apart():
    follow("groups")
    follow("where")
    assert ",construction,bare_object," in Path("runs/try/report/where.csv").read_text()


def test_a_language_models_output_is_scored():
    sentences = generate(GeneratedSettings(sentences=20, authors=4, mean_length=5))
    for name in ("gold", "parsed"):
        Path(f"{name}.mrg").write_text("".join(format_tree(s) + "\n" for s in sentences))
    Path("COLLINS.prm").write_text("LABELED 1\n")
    follow("scoring")


def test_a_parser_of_ones_own_is_swept():
    follow("own-parser", until="## 4. Run it on a cluster")
