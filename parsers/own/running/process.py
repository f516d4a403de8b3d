"""Runs a command so that nothing of it outlives its time limit, its own end or its owner."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

_GUARD = Path(__file__).with_name("guard.py")


def run_command(
    arguments: Sequence[str],
    streams: tuple[IO[bytes], IO[bytes], IO[bytes]],
    *,
    folder: Path,
    scratch: Path,
    environment: Mapping[str, str],
    seconds: float,
) -> int | None:
    """The exit code, or None at the time limit. `scratch` is removed if this process is killed."""
    stdin, stdout, stderr = streams
    with _guarded_group(scratch) as group:
        process = subprocess.Popen(
            arguments,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=os.environ | dict(environment),
            process_group=group,
        )
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.poll() is None:
                _end_group(process.pid)  # it may have begun a group of its own, as `timeout` does
                process.kill()
                process.wait()


@contextlib.contextmanager
def _guarded_group(scratch: Path) -> Iterator[int]:
    with subprocess.Popen(
        [sys.executable, "-I", "-S", _GUARD, scratch],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as guard:
        try:
            guard.wait()
            yield guard.pid
        finally:
            _end_group(guard.pid)


def _end_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
