"""The one rule for which of the files that a user names are data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...infra.errors import InputError
from ..sentence import Tally
from ..text import STANDARD_INPUT, find_files, first_lines, user_path
from .conll_rows import names_columns
from .formats import KNOWN_FORMATS, FileFormat, family_of, sniff

NO_TREES = "no trees"
NOT_RELEASED = "not the treebank's released *-ud-* files"

_PACKED = r"(\.(gz|xz|bz2|zst))?"
_UD_RELEASE = re.compile(rf".+-ud-(train(-\w+)?|dev|test)\.conllu{_PACKED}")
_TREEBANK = re.compile(rf"(?i).*\.(conll\w*|cupt|mrg|psd|ptb|export|discbracket){_PACKED}")
_ABOUT_THE_DATA = re.compile(r"(?i)(readme|licen[cs]e|copying|contributing|changelog)\b.*")
_SENTENCE_ELEMENT = re.compile(r"<(s|corpus|subcorpus)[\s>]")
_FILES_NAMED = 5


@dataclass(frozen=True)
class DataFiles:
    files: list[Path]
    passed_over: dict[Path, str]
    """Each with the reason."""

    def at_least_one(self) -> list[Path]:
        if not self.files:
            first = next(iter(self.passed_over))
            others = len(self.passed_over) - 1
            cause = "holds no trees" + f", nor do the {others} other files" * bool(others)
            raise InputError(cause, KNOWN_FORMATS, first)
        return self.files

    def notes(self) -> Tally:
        """The files that were passed over, by name, for each reason."""
        tally = Tally()
        for reason in dict.fromkeys(self.passed_over.values()):
            names = [path.name for path, why in self.passed_over.items() if why == reason]
            listed = ", ".join(names[:_FILES_NAMED] + ["…"] * (len(names) > _FILES_NAMED))
            tally[f"files passed over, {reason} ({listed})"] = len(names)
        return tally


def data_files(
    patterns: Iterable[str | Path],
    base: Path = Path(),
    *,
    encoding: str | None = None,
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
    text: bool = False,
) -> DataFiles:
    """The data among the files that paths, folders and globs name.

    In a folder with the `*-ud-train`, `-dev` or `-test` files of Universal Dependencies, only those
    are. Otherwise a file is data if it stands alone, holds trees, or is named as a treebank is, so
    that a damaged one is reported. Where no file holds trees, `text` makes tokenised text data.
    """
    patterns = list(patterns)
    found = find_files(patterns, base)
    folders = [path for pattern in patterns if (path := base / user_path(pattern)).is_dir()]
    if len(found) == 1 and not folders:
        return DataFiles(found, {})
    named = {base / user_path(pattern) for pattern in patterns}
    released = {path for path in found if _UD_RELEASE.fullmatch(path.name)}
    # A clone keeps earlier versions, under the same names, in a folder beside the released files.
    kept_back = {path.parent / "not-to-release" for path in released}
    released = {path for path in released if kept_back.isdisjoint(path.parents)}
    clones = {path.parent for path in released if any(map(path.is_relative_to, folders))}
    free_layout = family_of(format, columns) == "conll"
    passed_over = {}
    for path in found:
        if not _holds_trees(path, encoding, free_layout):
            passed_over[path] = NO_TREES
        elif path not in released and path not in named and not clones.isdisjoint(path.parents):
            passed_over[path] = NOT_RELEASED
    if text and (format == "text" or len(passed_over) == len(found)):
        passed_over = {path: "no sentences" for path in found if not _holds_text(path, encoding)}
    return DataFiles([path for path in found if path not in passed_over], passed_over)


def _holds_trees(path: Path, encoding: str | None, free_layout: bool) -> bool:
    if str(path) == STANDARD_INPUT or not path.is_file() or _TREEBANK.fullmatch(path.name):
        return True
    lines = first_lines(path, encoding)
    row = next((line for line in lines if line.strip() and not line.startswith("#")), None)
    if row is None or "\0" in row:
        return False
    family = sniff(lines)[0]
    if family == "trees":
        return not row.lstrip().startswith("<") or _is_tiger_or_brackets(lines)
    if names_columns(lines):
        return True
    if free_layout:
        return "\t" in row and not _ABOUT_THE_DATA.fullmatch(path.name)
    # A table of authors may begin with a number and a tab too.
    is_table = path.suffix.lower() in (".tsv", ".csv") and row.count("\t") < 9
    return family == "conll" and not is_table


def _is_tiger_or_brackets(lines: Sequence[str]) -> bool:
    return any(_SENTENCE_ELEMENT.search(line) or line.lstrip().startswith("(") for line in lines)


def _holds_text(path: Path, encoding: str | None) -> bool:
    if _ABOUT_THE_DATA.fullmatch(path.name):
        return False
    return not any("\0" in line for line in first_lines(path, encoding))
