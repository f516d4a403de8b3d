"""The CPU time of a command and of all that it starts."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil


def cpu_seconds(command: Sequence[str | Path]) -> float:
    """Ray's processes are not waited for, so `getrusage` would miss them. Exits if it fails."""
    process, cpu = psutil.Popen(command, stderr=subprocess.STDOUT), {}
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for one in (process, *process.children(recursive=True)):
                cpu[one.pid] = sum(one.cpu_times()[:2])
        time.sleep(0.5)
    if process.returncode:
        sys.exit(process.returncode)
    return sum(cpu.values())
