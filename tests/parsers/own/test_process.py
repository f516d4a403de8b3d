"""Each command leaves a child that holds a pipe open: the pipe's end shows that all have ended."""

import os
import select
import subprocess
import sys
import threading

import pytest

from parsesweep.parsers.own.running import transcript as transcripts
from parsesweep.parsers.own.running.process import run_command

PATIENCE = 60


def ended(pipe):
    while select.select([pipe], [], [], PATIENCE)[0]:
        if not os.read(pipe.fileno(), 100):
            return True
    return False


def run(script, folder, output, seconds=PATIENCE):
    with open(os.devnull, "rb") as nothing, output:
        arguments, streams = ["sh", "-c", script], (nothing, output, output)
        return run_command(
            arguments, streams, folder=folder, scratch=folder, environment={}, seconds=seconds
        )


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with open(reading, "rb", 0) as reader, open(writing, "wb", 0) as writer:
        yield reader, writer


@pytest.mark.parametrize(
    ("script", "seconds", "code"),
    [("sleep 300 & exit 3", PATIENCE, 3), ("trap '' TERM; sleep 300 & wait", 0.2, None)],
)
def test_the_whole_group_ends_with_the_command_or_its_time(tmp_path, pipe, script, seconds, code):
    assert run(script, tmp_path, pipe[1], seconds) == code
    assert ended(pipe[0]) and tmp_path.exists()


def test_an_interrupt_ends_the_whole_group(tmp_path, pipe, monkeypatch):
    wait = subprocess.Popen.wait

    def interrupted(process, timeout=None):
        if timeout == PATIENCE:
            pipe[0].readline()
            raise KeyboardInterrupt
        return wait(process, timeout)

    monkeypatch.setattr(subprocess.Popen, "wait", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("sleep 300 & echo begun; wait", tmp_path, pipe[1])
    assert ended(pipe[0])


def test_the_whole_group_ends_when_its_owner_is_killed(tmp_path):
    code = """
import sys
from parsesweep.parsers.own.running.process import run_command
line, streams = ["sh", "-c", "sleep 300 & echo begun; wait"], (sys.stdin, sys.stdout, sys.stdout)
run_command(line, streams, folder=".", scratch=sys.argv[1], environment={}, seconds=300)
"""
    line = [sys.executable, "-c", code, tmp_path]
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline() == b"begun\n"
        owner.kill()
        assert ended(owner.stdout)


def test_a_log_is_kept_while_it_grows_and_a_long_one_loses_its_middle(tmp_path, monkeypatch):
    monkeypatch.setattr(transcripts, "KEEP_SECONDS", 0.01)
    kept, handed_on = {}, threading.Event()

    def keep(name, content):
        kept[name] = content
        handed_on.set()

    with transcripts.transcript(tmp_path / "train.log", keep) as log:
        log.write(b"first")
        assert handed_on.wait(PATIENCE) and kept == {"train.log": b"first"}
        log.write(b"." * 3_000_000 + b"last")
    content = kept["train.log"]
    assert content.startswith(b"first") and content.endswith(b"last")
    assert b"bytes left out" in content and len(content) < 1_001_000
