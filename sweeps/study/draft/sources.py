"""Which of the user's files hold trees, whether they are a given split, and patterns for them."""

import contextlib
import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ....datasets.corpus.spec import PARTS
from ....datasets.readers.formats import sniff
from ....datasets.text import STANDARD_INPUT, WrongEncoding, find_files, read_lines
from ....infra.errors import InputError

_PART_NAMES = {"train": "train(ing|5k)?", "dev": "dev(el|elopment)?|valid(ation)?", "test": "test"}
_CONLL_COLUMNS = 10
_FILES_NAMED = 3


def choose_files(
    given: Sequence[str | Path], table: Path | None, encoding: str | None, notes: list[str]
) -> dict[str, list[Path]]:
    """The files of trees, under `files` or under the parts of a given split."""
    if not given or STANDARD_INPUT in map(str, given):
        raise InputError("a study needs files to name", "Give files, folders or globs.")
    found = [path for path in find_files(given) if not (table and path.samefile(table))]
    holds_trees = {path: _holds_trees(path, encoding) for path in found}
    files = [path for path in found if holds_trees[path]]
    others = [path for path in found if not holds_trees[path]]
    if not files:
        remedy = "Give CoNLL, Penn brackets, TIGER-XML or NEGRA export."
        raise InputError(f"no trees in {_named(others) or 'the table'}", remedy)
    if others:
        notes.append(f"Not used, as they hold no trees: {_named(others)}.")

    common = _common_folder(files)
    part_of = {path: _part(path.absolute().relative_to(common)) for path in files}
    parts = {part: [path for path in files if part_of[path] == part] for part in PARTS}
    rest = [path for path in files if part_of[path] is None]
    if 2 * len(rest) >= len(files):
        return {"files": files}
    if lacking := [part for part in PARTS if not parts[part]]:
        notes.append(f"No file is named {' or '.join(lacking)}, so the sentences are split anew.")
        return {"files": files}
    if rest:
        notes.append(f"Not used, as they are neither train, dev nor test: {_named(rest)}.")
    return parts


def _holds_trees(path: Path, encoding: str | None) -> bool:
    """Trees in another encoding count, so that reading them says what is wrong."""
    for attempt in (encoding, "latin-1"):
        try:
            with contextlib.closing(read_lines(path, attempt)) as lines:  # type: ignore[type-var]
                found, again = sniff(lines)
                row = next((line for line in again if line.strip() and line[0] != "#"), None)
        except WrongEncoding:
            continue
        except InputError as error:
            if error.line is None:  # unreadable or too large, as opposed to not text
                raise
            return False
        if found == "conll" and row is not None and path.suffix.lower() in (".tsv", ".csv"):
            return row.count("\t") + 1 >= _CONLL_COLUMNS
        return found != "text" and row is not None
    return True


def _part(path: Path) -> str | None:
    words = re.findall(r"[a-z0-9]+", str(path).lower())
    named = [p for p, name in _PART_NAMES.items() if any(re.fullmatch(name, w) for w in words)]
    return named[0] if len(named) == 1 else None


def _named(files: Sequence[Path]) -> str:
    more = f" and {len(files) - _FILES_NAMED:,} more" if files[_FILES_NAMED:] else ""
    return ", ".join(path.name for path in files[:_FILES_NAMED]) + more


def _common_folder(files: Sequence[Path]) -> Path:
    return Path(os.path.commonpath([path.absolute().parent for path in files]))


def corpus_name(files: Sequence[Path]) -> str:
    """Of the one file or the common folder, and fit for a bare TOML key."""
    name = _common_folder(files).resolve().name if files[1:] else files[0].name.partition(".")[0]
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-") or "corpus"


def relative_path(path: Path, base: Path) -> str:
    """As a study in `base` names it: absolute only where the two have no folder in common."""
    path, base = path.parent.resolve() / path.name, base.resolve()
    near = path.parts[:2] == base.parts[:2]
    return Path(os.path.relpath(path, base) if near else path).as_posix()


def patterns_for(files: Sequence[Path], base: Path) -> list[str]:
    """Few patterns that match exactly these files: one in all, one a folder, or one a file."""
    if files[1:]:
        folder = _common_folder(files).resolve()
        suffixes = {path.suffix for path in files}
        name = "*" + glob.escape(suffixes.pop() if len(suffixes) == 1 else "")
        start = Path(glob.escape(relative_path(folder, base)))
        for pattern in (name, f"**/{name}"):
            with contextlib.suppress(InputError):
                matched = find_files([pattern], folder)
                if {p.resolve() for p in matched} == {p.resolve() for p in files}:
                    return [(start / pattern).as_posix()]
    folders: dict[Path, list[Path]] = {}
    for path in files:
        folders.setdefault(path.parent, []).append(path)
    if len(folders) > 1:
        return [pattern for own in folders.values() for pattern in patterns_for(own, base)]
    return [relative_path(path, base) for path in files]
