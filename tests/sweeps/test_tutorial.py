"""Runs both tutorials as written, and compares what the pages say they give."""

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
from tests.conftest import ROOT
from tests.sweeps.processes import Command
from tests.sweeps.support import cli, train_without_ray


def printed_by(block, log):
    """Scripts get a shell. Commands are quicker here, and Ray has its own tests."""
    active = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for line in (
        block.replace("\\\n", "").splitlines() if block.startswith("parsesweep") else [block]
    ):
        program, *arguments = shlex.split(line.partition("\n")[0])
        if program == "parsesweep":
            if arguments[0] == "run" and "--dry-run" not in arguments:
                changes = [value for flag, value in pairwise(arguments) if flag == "--set"]
                train_without_ray(arguments[1], arguments[arguments.index("--out") + 1], changes)
            done = cli(*arguments)
            assert done.code == 0, done.err
            printed += done.out
        else:
            with Command(log, "bash", "-ec", line, env=active) as command:
                printed += command.finish(0)
    return printed


def edit(study, block):
    """Each line of the block takes the place of the draft's line for that key, commented or not."""
    text = study.read_text(encoding="utf-8")
    for line in (line for line in block.splitlines() if " = " in line):
        text, found = re.subn(rf"(?m)^(# )?{line.split()[0]} = .*", line, text)
        assert found == 1, line
    study.write_text(text, encoding="utf-8")


def clone(names):
    """Generated stand-ins, laid out as Universal Dependencies ships a treebank."""
    for seed, name in enumerate(names):
        Path(name).mkdir()
        sentences = generate(GeneratedSettings(sentences=90, seed=seed))
        trees = [format_conll(replace(sentence, attributes={})) for sentence in sentences]
        for start, part in enumerate(("train", "dev", "test")):
            Path(f"{name}/l{seed}_x-ud-{part}.conllu").write_text("".join(trees[start::3]))


@pytest.mark.parametrize("name", ["tutorial", "tutorial-settings"])
def test_a_tutorial_leads_from_a_corpus_to_a_report(name, tmp_path, monkeypatch, few_figures):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    clone(re.findall(r" (UD_[\w-]+)", page))
    printed = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.M | re.S):
        if language == "sh":
            printed = printed_by(block, tmp_path / "log")
        elif language == "text":
            assert block.strip() in printed
        else:
            edit(Path("study.toml"), block)
    named = re.findall(r"`(runs/try/[\w/.]+)`", page)
    assert named and all(Path(file).is_file() for file in named)
