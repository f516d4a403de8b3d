"""Lines from users' files, however they were compressed, encoded or joined."""

import contextlib
import glob
import hashlib
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

from ..infra.errors import InputError

STANDARD_INPUT = "-"
MAX_LINE_CHARACTERS = 10_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
_CHUNK_BYTES = 1 << 20


class WrongEncoding(InputError):
    """Text, but not in the encoding that was expected."""


class NoSuchFile(InputError):
    pass


def user_path(path: str | Path) -> Path:
    """With `~` expanded; unlike `Path.expanduser`, a name such as `~draft.csv` stays as it is."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is no path", "Remove the NUL character.")
    return Path(os.path.expanduser(path))


def file_stem(file: str) -> str:
    """A sentence's `file` attribute: `wsj_0012` for `wsj_0012.conll`, packed or not."""
    return PurePath(re.sub(r"(?i)\.(gz|xz|bz2|zst)$", "", file)).stem


def find_files(patterns: Iterable[str | Path], base: Path = Path()) -> list[Path]:
    """The files that paths, folders and globs name, each once; a pattern's matches are sorted."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        if str(pattern) == STANDARD_INPUT:
            found[Path(pattern)] = Path(pattern)
            continue
        pattern = user_path(pattern)
        matches = [base / pattern]
        if not matches[0].exists():
            names = glob.glob(str(pattern), root_dir=base, recursive=True)
            matches = [base / name for name in sorted(names)]
        files = [file for match in matches for file in _files_under(match)]
        if not files:
            raise NoSuchFile("no such file", "Check the path or pattern.", base / pattern)
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def file_checksums(paths: Iterable[Path]) -> dict[str, str]:
    """SHA-256 by each file's path below their common folder, which says nothing of the machine."""
    files = [path.absolute() for path in paths if path.is_file()]
    common = os.path.commonpath([file.parent for file in files] or [Path()])
    checksums = {}
    for file in files:
        with file.open("rb") as stream:
            name = file.relative_to(common).as_posix()
            checksums[name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return checksums


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
    )


@contextlib.contextmanager
def open_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """The unpacked content of a file, or of standard input for `-`. The block may only read."""
    from xopen import xopen  # late: `parsers/` does without

    try:
        with contextlib.ExitStack() as stack:
            stream: Any = sys.stdin.buffer
            if str(path) != STANDARD_INPUT:
                # By number, or xopen would trust the name, and browsers unpack `.gz` files.
                number = stack.enter_context(open(path, "rb", buffering=0)).fileno()
                stream = stack.enter_context(open(number, "rb", closefd=False))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            unpacked = xopen(stream, "rb", threads=0)
            yield stream if unpacked is stream else stack.enter_context(unpacked)
    except InputError:
        raise
    except Exception as error:  # each decompressor has its own class for a damaged file
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({cause})", "Check or replace it.", path) from None


def is_packed(stream: IO[bytes]) -> bool:
    """Of a file that `open_bytes` has opened."""
    return not isinstance(getattr(stream, "raw", None), io.FileIO)


def _too_large(path: str | Path) -> InputError:
    cause = f"holds over {MAX_UNPACKED_BYTES:,} bytes when unpacked"
    return InputError(cause, "Check that it is the right file, and use a part of it.", path)


def _check_size(path: str | Path) -> None:
    """Unpacking alone is far quicker than reading lines, and takes no memory."""
    with open_bytes(path) as stream:
        size = Path(path).stat().st_size
        if is_packed(stream):
            size = 0
            while size <= MAX_UNPACKED_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
                size += len(chunk)
    if size > MAX_UNPACKED_BYTES:
        raise _too_large(path)


def encoding_of(start: bytes, named: str | None = None) -> str:
    """A byte-order mark's, else the `named` one, else an XML declaration's, else UTF-8.

    The library would go on to guess from the letters; a wrong guess changes words unnoticed.
    """
    from bs4.dammit import EncodingDetector  # late: `parsers/` does without

    stated = named or _declared_in_xml(start) or "utf-8"
    return next(EncodingDetector(start[:4].ljust(4), user_encodings=[stated]).encodings)


def _declared_in_xml(start: bytes) -> str | None:
    """Unless it is Unicode: a declaration that reads as ASCII is not in UTF-16, as some claim."""
    from bs4.dammit import EncodingDetector

    first_tag = b"".join(start[:256].partition(b">")[0].split()) + b">"
    declared = EncodingDetector.find_declared_encoding(first_tag)
    return declared if declared and not declared.startswith("utf") else None


def spreadsheet_encoding(path: str | Path) -> str:
    """Windows-1252, in which Excel saves Western languages, for a table that is not Unicode."""
    from bs4.dammit import UnicodeDammit

    content = read_bytes(path) + b"  "  # the library complains of a file without any text
    found = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).original_encoding
    return found if found and found.startswith("utf") else "cp1252"


def read_bytes(path: str | Path) -> bytes:
    """The whole unpacked content."""
    if os.path.isfile(path):
        _check_size(path)
    with open_bytes(path) as stream:
        return stream.read()


def first_lines(path: str | Path, encoding: str | None = None) -> list[str]:
    """Enough of a file to tell its format, whether or not its letters can be decoded."""
    with open_bytes(path) as stream:
        start = stream.read(_CHUNK_BYTES // 4)
    text = _as_text(io.BytesIO(start), encoding_of(start, encoding), "replace", path)
    try:
        return [line.strip("\ufeff\n") for line in text]
    except UnicodeError:  # "utf-16" is named, and there is no mark
        return []


def _as_text(stream: IO[bytes], encoding: str, errors: str, path: str | Path) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding, errors)
    except (LookupError, ValueError):
        raise InputError(
            f"unknown encoding '{encoding}'",
            "Give the name of a Python codec, such as latin-1 or cp1250.",
            path,
        ) from None


def read_lines(
    path: str | Path, encoding: str | None = None, *, any_size: bool = False
) -> Iterator[str]:
    """Lines without their ends or byte-order marks, decoded as `encoding_of` says.

    `any_size` is for readers that keep little of what they read.
    """
    if not any_size and str(path) != STANDARD_INPUT and os.path.isfile(path):
        _check_size(path)
    with open_bytes(path) as stream:
        encoding = encoding_of(stream.peek(256), encoding)  # type: ignore[attr-defined]
        text = _as_text(stream, encoding, "surrogateescape", path)
        number = characters = 0
        try:
            while line := text.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                characters += (length := len(line))  # a pipe cannot be measured beforehand
                if characters > MAX_UNPACKED_BYTES and not any_size:
                    raise _too_large(path)
                if length > MAX_LINE_CHARACTERS and line[-1] != "\n":
                    cause = f"the line has over {MAX_LINE_CHARACTERS:,} characters"
                    raise InputError(cause, "Check that this is a treebank.", path, number)
                if "\0" in line:
                    remedy = (
                        "Save it as plain text (a workbook as CSV). "
                        'UTF-16 needs a byte-order mark, or `encoding = "utf-16-le"`.'
                    )
                    raise InputError("not text: it holds a NUL byte", remedy, path, number)
                if not line.isascii():
                    line.encode()  # fails on the escaped bytes, so that the line is known
                    line = line.lstrip("\ufeff")
                yield line.rstrip("\n")
        except UnicodeError:
            remedy = "Name its encoding with the `encoding` setting, or save it as UTF-8."
            raise WrongEncoding(f"not {encoding} text", remedy, path, max(number, 1)) from None
        finally:
            if not text.closed:
                text.detach()


def read_utf8_lines(path: str | Path, *, any_size: bool = False) -> Iterator[str]:
    """For files that have no `encoding` setting."""
    try:
        yield from read_lines(path, any_size=any_size)
    except WrongEncoding as error:
        raise InputError(error.cause, "Save it as UTF-8.", path, error.line) from None
