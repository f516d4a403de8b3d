"""Runs the commands of docs/tutorial.md as written, and compares what the page says they give."""

import os
import re
import shlex
import sys
from pathlib import Path

from tests.conftest import ROOT
from tests.sweeps.processes import Command
from tests.sweeps.support import cli

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def printed_by(block, log):
    """Scripts and the run that starts Ray get a shell; the other commands are quicker here."""
    active = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for line in (
        block.replace("\\\n", "").splitlines() if block.startswith("parsesweep") else [block]
    ):
        program, *arguments = shlex.split(line.partition("\n")[0])
        if program == "parsesweep" and (arguments[0] != "run" or "--dry-run" in arguments):
            done = cli(*arguments)
            assert done.code == 0, done.err
            printed += done.out
        else:
            with Command(log, "bash", "-ec", line, env=active) as command:
                printed += command.finish(0)
    return printed


def test_the_tutorial_leads_from_a_corpus_to_a_report(tmp_path, monkeypatch, few_figures):
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    printed = ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", PAGE, re.M | re.S):
        if language == "sh":
            printed = printed_by(block, tmp_path / "log")
        elif language == "text":
            assert block in printed
        else:
            written = re.sub(r" *#.*", "", (folder / "study.toml").read_text(encoding="utf-8"))
            assert written.split()[: len(block.split())] == block.split()
    named = re.findall(r"^\| `(\w+\.\w+)` \|", PAGE, re.M)
    assert named and all((folder / "runs/try/report" / name).is_file() for name in named)
