"""What a user's parser prints. It is handed on as it grows, so that a killed trial leaves it."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

Keep = Callable[[str, bytes], None]
"""Takes a log's name and all its content so far, which replaces the last."""

KEEP_SECONDS = 5.0
_START_BYTES = 100_000
_END_BYTES = 900_000


@contextlib.contextmanager
def transcript(path: Path, keep: Keep | None) -> Iterator[IO[bytes]]:
    """Appends to `path`. Without `keep`, what was added goes to standard error in the end."""
    ended = threading.Event()

    def keep_up(keep: Keep) -> None:
        size = 0
        while not ended.wait(KEEP_SECONDS):
            with contextlib.suppress(Exception):  # the last attempt, below, raises
                if size < (now := path.stat().st_size):
                    keep(path.name, excerpt(path))
                    size = now

    with path.open("ab", buffering=0) as log:
        start = log.tell()
        thread = threading.Thread(target=keep_up, args=[keep], daemon=True)
        if keep:
            thread.start()
        try:
            yield log
        finally:
            ended.set()
            if keep:
                thread.join()
                keep(path.name, excerpt(path))
            else:
                sys.stderr.write(excerpt(path, start).decode(errors="replace"))


def excerpt(path: Path, start: int = 0) -> bytes:
    """The file from `start` on; of a long one, the beginning and the end."""
    with path.open("rb") as file:
        left_out = file.seek(0, os.SEEK_END) - start - _START_BYTES - _END_BYTES
        file.seek(start)
        if left_out <= 0:
            return file.read(_START_BYTES + _END_BYTES)
        beginning = file.read(_START_BYTES)
        file.seek(left_out, os.SEEK_CUR)
        return beginning + f"\n[{left_out:,} bytes left out]\n".encode() + file.read(_END_BYTES)


@contextlib.contextmanager
def printing_to(log: IO[bytes]) -> Iterator[None]:
    """For the whole process, by file descriptor, since compiled libraries print past `sys`."""
    _flush()
    before = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        for descriptor in before:
            os.dup2(log.fileno(), descriptor)
        yield
    finally:
        _flush()
        for descriptor, copy in before.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()
