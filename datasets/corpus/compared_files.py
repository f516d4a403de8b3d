"""Which gold files `compare` was given, and which of a system's files belong to each."""

import contextlib
import glob
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ..catalog.ud import treebank_and_part
from ..readers.folders import DataFiles, data_files
from ..sentence import Tally
from ..text import NoSuchFile, file_checksums, file_stem, find_files, user_path

PLACEHOLDER = "{treebank}"


def gold_files(
    given: Sequence[str | Path], reading: Mapping[str, Any], tally: Tally
) -> dict[str, Path]:
    """Each treebank's file, by its name. Of a folder of Universal Dependencies, the test file."""
    if not given:
        raise InputError("there is no gold file", "Name one for each treebank.")
    found = data_files(given, **reading)
    tally.update(found.notes())
    folders = [user_path(path) for path in given if user_path(path).is_dir()]
    paths = [
        path
        for path in found.files
        if _ud_part(path) in (None, "test") or not any(map(path.is_relative_to, folders))
    ]
    others = {path: "no test set" for path in found.files if path not in paths}
    tally.update(DataFiles(paths, others).notes())
    if not paths:
        raise InputError("holds no gold trees", "Name a file for each treebank.", given[0])
    for path in paths:
        if not path.is_file():
            raise InputError("is not a file", "Save the gold trees first.", path)
    if not paths[1:]:
        return {paths[0].stem: paths[0]}
    for name_of in (_ud_code, _stem, _folder):
        if len(named := {name_of(path): path for path in paths}) == len(paths):
            return named
    remedy = "Give each treebank's gold file a name, or a folder, of its own."
    raise InputError("the gold files cannot be told apart by name", remedy)


def prediction_files(
    pattern: str | Path, gold: Mapping[str, Path], reading: Mapping[str, Any], tally: Tally
) -> dict[str, list[Path]]:
    """One system's files for each treebank that it has any for: one per seed, in natural order.

    `{treebank}` in the pattern stands for each name. Without it, a file belongs to the treebank
    whose name, or whose gold file's name or folder, stands in its path.
    """
    files: dict[str, list[Path]] = {}
    if PLACEHOLDER in str(pattern):
        for name in gold:
            own = str(pattern).replace(PLACEHOLDER, glob.escape(name))
            with contextlib.suppress(NoSuchFile):
                files[name] = _seed_files(own, gold, reading, tally)
        if not files:
            raise NoSuchFile("no such file", f"{PLACEHOLDER} stands for {_listed(gold)}.", pattern)
        return files
    marks = _marks(gold)
    for path in _seed_files(pattern, gold, reading, tally):
        files.setdefault(_owner(path, marks, gold), []).append(path)
    return files


def each_file_once(
    matched: Mapping[str, Mapping[str, Sequence[Path]]], tally: Tally
) -> dict[str, dict[str, list[Path]]]:
    """By system and treebank. A copy of a system's other file is no further run."""
    files: dict[str, dict[str, list[Path]]] = {system: {} for system in matched}
    for treebank in dict.fromkeys(name for own in matched.values() for name in own):
        claims = {system: own[treebank] for system, own in matched.items() if treebank in own}
        for system, paths in claims.items():
            kept: dict[tuple[str, ...], Path] = {}
            for path in paths:
                if (owner := _narrowest(path, claims)) != system:
                    tally[f"files left out of {system}: they are those of {owner}"] += 1
                elif kept.setdefault(tuple(file_checksums([path]).values()), path) is not path:
                    tally[f"files left out of {system}: they are copies of another"] += 1
            if not kept:
                cause = f"every file of {system} for {treebank} belongs to another system"
                raise InputError(cause, "Correct its pattern.")
            files[system][treebank] = list(kept.values())
    return files


def _narrowest(path: Path, claims: Mapping[str, Sequence[Path]]) -> str:
    """Of the systems whose patterns match a file, the one whose files the others match too."""
    matching = {
        system: {own.resolve() for own in paths}
        for system, paths in claims.items()
        if any(map(path.samefile, paths))
    }
    for system, own in matching.items():
        if all(own < other for name, other in matching.items() if name != system):
            return system
    cause = f"the file is matched by {' and '.join(matching)}, and can belong to one system only"
    raise InputError(cause, "Narrow their patterns.", path)


def _seed_files(
    pattern: str | Path, gold: Mapping[str, Path], reading: Mapping[str, Any], tally: Tally
) -> list[Path]:
    """In natural order, so that seed10 follows seed9."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"([0-9]+)", str(path))
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    # What a glob matches is meant, so that a seed's empty or damaged file is an error.
    if user_path(pattern).is_dir():
        found = data_files([pattern], **reading)
        tally.update(found.notes())
        paths = found.at_least_one()
    else:
        paths = find_files([pattern])
    for path in paths:
        if not path.is_file():
            raise InputError("is not a file", "Save the predictions first.", path)
        if any(map(path.samefile, gold.values())):
            raise InputError(
                "the gold file is among the predictions",
                "Narrow the --system pattern, so that it matches only the parser's output.",
                path,
            )
    return sorted(paths, key=natural)


def _marks(gold: Mapping[str, Path]) -> dict[str, str]:
    """From each word that could stand for one treebank alone, to that treebank."""
    words = {
        name: {word.casefold() for word in (name, _stem(path), _folder(path)) if word}
        for name, path in gold.items()
    }
    uses = Counter(word for own in words.values() for word in own)
    marks = {word: name for name, own in words.items() for word in own if uses[word] == 1}
    return marks | {name.casefold(): name for name in gold}


def _owner(path: Path, marks: Mapping[str, str], gold: Mapping[str, Path]) -> str:
    """By the last step of the path that names any; `en_ewt` there does not also name `en`."""
    if len(gold) == 1:
        return next(iter(gold))
    for step in map(str.casefold, reversed(path.parts)):
        found = [m for m in marks if re.search(rf"(?<![^\W_]){re.escape(m)}(?![^\W_])", step)]
        owners = {marks[m] for m in found if not any(m in other != m for other in found)}
        if len(owners) == 1:
            return owners.pop()
        if owners:
            break
    remedy = (
        f"Its path must hold one of {_listed(gold)}. "
        f"Rename it, narrow the pattern, or write {PLACEHOLDER} where the name stands."
    )
    raise InputError("it is not clear which treebank this file is for", remedy, path)


def _ud_part(path: Path) -> str | None:
    found = treebank_and_part(path.name)
    return found[1] if found else None


def _ud_code(path: Path) -> str:
    found = treebank_and_part(path.name)
    return found[0] if found else _stem(path)


def _stem(path: Path) -> str:
    return file_stem(path.name)


def _folder(path: Path) -> str:
    return path.resolve().parent.name


def _listed(gold: Mapping[str, Path]) -> str:
    return ", ".join(list(gold)[:5]) + ", …" * (len(gold) > 5)
