"""Files and folders that appear whole or not at all."""

import contextlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PARTIAL = re.compile(r"\..+\.[0-9a-f]{32}", re.DOTALL)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A free name beside `path`; what the block makes there then takes the place of `path`.

    A folder that exists keeps the files that the new one has no namesake for.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(partial_name(path.name))
    try:
        yield partial
        if partial.is_dir() and path.is_dir():
            for file in partial.iterdir():
                file.replace(path / file.name)
        else:
            partial.replace(path)
    finally:
        remove_path(partial)


def partial_name(name: str) -> str:
    """For a file while it is written."""
    return f".{name}.{uuid.uuid4().hex}"


def is_partial(name: str) -> bool:
    """Whether `partial_name` made this one. A killed process leaves such files behind."""
    return _PARTIAL.fullmatch(name) is not None


def remove_path(path: Path) -> None:
    """A file, a link or a whole folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read_json(path: Path) -> Any:
    """None for a file that is missing or cut short."""
    try:
        return parse_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None


def parse_json(content: bytes | None) -> Any:
    try:
        return json.loads(content or b"")
    except ValueError:
        return None
