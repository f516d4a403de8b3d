"""Which treebanks the user's files make, whether they are a given split, and patterns for them."""

import contextlib
import glob
import itertools
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ....datasets.catalog.ud import treebank_and_part
from ....datasets.corpus.spec import PARTS
from ....datasets.readers.folders import NO_TREES, data_files
from ....datasets.readers.formats import FileFormat
from ....datasets.text import STANDARD_INPUT, find_files, user_path
from ....infra.errors import InputError

Sources = dict[str, list[Path]]
"""The files of one treebank, under `files` or under the parts of a given split."""

_PART_NAMES = {"train": "train(ing|5k)?", "dev": "dev(el|elopment)?|valid(ation)?", "test": "test"}
_FILES_NAMED = 3


def choose_files(
    given: Sequence[str | Path], tables: Sequence[Path], encoding: str | None, notes: list[str]
) -> Sources:
    """All the files of trees, as one treebank."""
    return _as_one(tree_files(given, tables, notes, encoding=encoding), notes)


def tree_files(
    given: Sequence[str | Path],
    tables: Sequence[Path],
    notes: list[str],
    *,
    encoding: str | None = None,
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
) -> list[Path]:
    """The data among what was given; `notes` gets the names of the rest."""
    if not given or STANDARD_INPUT in map(str, given):
        raise InputError(
            "a study needs files, and cannot read standard input", "Give files, folders or globs."
        )
    found = data_files(given, encoding=encoding, format=format, columns=columns)
    files = [path for path in found.files if not any(map(path.samefile, tables))]
    others = [path for path in found.passed_over if not any(map(path.samefile, tables))]
    if not files:
        remedy = "Give CoNLL, Penn brackets, TIGER-XML or NEGRA export."
        raise InputError(f"no trees in {_named(others) or 'the table'}", remedy)
    if without_trees := [path for path in others if found.passed_over[path] == NO_TREES]:
        notes.append(f"Not used, as they hold no trees: {_named(without_trees)}.")
    if unreleased := [path for path in others if found.passed_over[path] != NO_TREES]:
        unreleased.sort(key=lambda path: path.suffix != ".conllu")
        notes.append(
            f"Not used, as they are not UD's *-ud-* files: {_named(unreleased, files, 1)}."
        )
    return files


def choose_treebanks(
    given: Sequence[str | Path], files: Sequence[Path], notes: list[str]
) -> dict[str, Sources]:
    """One treebank for each folder with a split of its own, and for each other folder given.

    Where no folder has its own split, or just one has, all the files are one treebank.
    """
    common = _common_folder(files)
    homes: dict[tuple[Path, str], list[Path]] = {}
    for path in files:
        homes.setdefault(_home(path, common), []).append(path)
    split = {home: own for home, own in homes.items() if home[1] or "test" in _as_one(own, [])}
    rest = [path for home, own in homes.items() if home not in split for path in own]
    folders = [_absolute(user_path(p)) for p in given if user_path(p).is_dir()]
    chosen = dict(split)
    for folder in folders if split else ():
        inside = [path for path in rest if _absolute(path).is_relative_to(folder)]
        if inside and not any(home.is_relative_to(folder) for home, _ in split):
            chosen[folder, ""] = inside
            rest = [path for path in rest if path not in set(inside)]
    if len(chosen) < 2:
        if folders[1:]:
            notes.append(f"The {len(folders)} folders are one treebank: none has its own split.")
        sources = _as_one(files, notes)
        return {corpus_name([path for paths in sources.values() for path in paths]): sources}
    if rest:
        notes.append(f"Not used, as they belong to no folder's split: {_named(rest, files)}.")
    names = _names(list(chosen), common)
    return {name: _as_one(own, notes) for name, own in zip(names, chosen.values(), strict=True)}


def _home(path: Path, common: Path) -> tuple[Path, str]:
    """The folder whose split the file may be part of, and UD's code for its treebank."""
    folder = _absolute(path).parent
    if of_ud := treebank_and_part(path.name):
        return folder, of_ud[0]
    steps = folder.relative_to(common).parts
    names_its_part = _part(Path(path.name)) is not None

    def holds_one_part(step: str) -> bool:
        if names_its_part:  # so `test-corpus/train.conllu` is at home in `test-corpus`
            return any(re.fullmatch(name, step.lower()) for name in _PART_NAMES.values())
        return _part(Path(step)) is not None

    return common.joinpath(*itertools.takewhile(lambda step: not holds_one_part(step), steps)), ""


def _names(homes: Sequence[tuple[Path, str]], common: Path) -> list[str]:
    """Each folder's name; where two would be alike, UD's code or else the folder's path."""
    shared = Counter(folder.name for folder, _ in homes)
    names: list[str] = []
    for folder, code in homes:
        longer = code or str(folder.relative_to(common))
        name = _bare(folder.name if shared[folder.name] == 1 else longer)
        numbered = (f"{name}-{number}" for number in itertools.count(2))
        names.append(next(n for n in itertools.chain([name], numbered) if n not in names))
    return names


def _as_one(files: Sequence[Path], notes: list[str]) -> Sources:
    common = _common_folder(files)
    part_of = {path: _part(_absolute(path).relative_to(common)) for path in files}
    parts = {part: own for part in PARTS if (own := [p for p in files if part_of[p] == part])}
    rest = [path for path in files if part_of[path] is None]
    if 2 * len(rest) >= len(files):
        return {"files": list(files)}
    if parts.keys() == {"test"} and all(treebank_and_part(path.name) for path in files):
        return parts
    if lacking := [part for part in ("train", "test") if part not in parts]:
        named = f"Of {_named(files)}, none is named {' or '.join(lacking)}"
        notes.append(f"{named}, so the sentences are split anew.")
        return {"files": list(files)}
    if rest:
        notes.append(f"Not used, as they are neither train, dev nor test: {_named(rest, files)}.")
    return parts


def _part(path: Path) -> str | None:
    if of_ud := treebank_and_part(path.name):
        return of_ud[1]
    words = re.findall(r"[a-z0-9]+", str(path).lower())
    named = [p for p, name in _PART_NAMES.items() if any(re.fullmatch(name, w) for w in words)]
    return named[0] if len(named) == 1 else None


def _named(files: Sequence[Path], beside: Sequence[Path] = (), most: int = _FILES_NAMED) -> str:
    """The first few, by their paths below the folder that they share with those `beside`."""
    more = f" and {len(files) - most:,} more" if files[most:] else ""
    start = _common_folder([*files, *beside]) if files else Path()
    shown = (_absolute(path).relative_to(start).as_posix() for path in files[:most])
    return ", ".join(shown) + more


def _absolute(path: Path) -> Path:
    """Without `..`, but with its links, whose names are what the user knows."""
    return Path(os.path.abspath(path))


def _common_folder(files: Sequence[Path]) -> Path:
    return Path(os.path.commonpath([_absolute(path).parent for path in files]))


def corpus_name(files: Sequence[Path]) -> str:
    """Of the one file or the common folder, and fit for a bare TOML key."""
    name = _common_folder(files).resolve().name if files[1:] else files[0].name.partition(".")[0]
    return _bare(name)


def _bare(name: str) -> str:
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
