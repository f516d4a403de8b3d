"""A script that leads a command's process group, and ends it if the command's owner dies.

A worker that is killed runs no clean-up, but its end of our standard input closes.
"""

import contextlib
import os
import shutil
import signal
import sys


def main(scratch: str) -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if os.fork():  # Ray kills a worker's children with it, so the guard must not be one
        os._exit(0)
    group = os.getpgrp()
    os.read(0, 1)
    os.setpgid(0, 0)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
