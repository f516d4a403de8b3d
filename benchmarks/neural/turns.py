"""Compares speeds on a shared host, whose own speed may halve from one minute to the next.

The systems run at the same time on one core, so that they take turns every few milliseconds and
meet the same host. Each counts its own CPU time. Needs only the standard library, as a peer's
environment imports it too.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

RATES = "train_rate", "parse_rate"


def take_part(train: Callable[[], int], parse: Callable[[], int], **facts: int) -> None:
    """In a system's process, once it is warm. Each function returns its number of words."""
    print(json.dumps(facts), flush=True)
    for name, work in zip(RATES, (train, parse), strict=True):
        sys.stdin.readline()
        began = time.process_time()
        words = work()
        print(json.dumps({name: words / (time.process_time() - began)}), flush=True)


def side_by_side(
    commands: Mapping[str, Sequence[object]], environment: Mapping[str, str]
) -> dict[str, dict[str, float]]:
    """What each command reports through `take_part`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    running = {
        name: subprocess.Popen(list(map(str, command)), env=environment, **pipes)
        for name, command in commands.items()
    }
    found = {name: json.loads(process.stdout.readline()) for name, process in running.items()}
    for _ in RATES:
        for process in running.values():
            os.sched_setaffinity(process.pid, {min(os.sched_getaffinity(0))})
            print(file=process.stdin)
        for name, process in running.items():
            found[name] |= json.loads(process.stdout.readline())
    for process in running.values():
        process.wait()
    return found
