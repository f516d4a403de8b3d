"""Artifacts as hard links to the store's files, so that MLflow takes no room of its own."""

import filecmp
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from ..files import remove_path, replacing


def files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    """By their names below `folder`. Hidden ones, such as half-written files, are left out."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    shown = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return {prefix + name.as_posix(): folder / name for name in shown}


def link_files(files: Mapping[str, Path], folder: Path) -> None:
    """Makes `folder` hold these files and no others."""
    wanted = {folder / name: source for name, source in files.items()}
    for path in list(folder.rglob("*")):
        if path not in wanted and not path.is_dir():
            path.unlink()
    for path, source in wanted.items():
        link_file(source, path)
    if not files:
        remove_path(folder)


def link_file(source: Path, path: Path) -> None:
    """A copy where the file system has no links. The store never changes a file in place."""
    if path.exists() and path.samefile(source):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with replacing(path) as partial:
            os.link(source, partial)
    except OSError:
        if not (path.exists() and filecmp.cmp(source, path)):
            with replacing(path) as partial:
                shutil.copy2(source, partial)
