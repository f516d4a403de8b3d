"""Lines from users' files, however they were compressed, encoded or joined."""

import bz2
import contextlib
import glob
import gzip
import hashlib
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

from ..infra.errors import InputError

STANDARD_INPUT = "-"
MAX_LINE_CHARACTERS = 10_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
_CHUNK_BYTES = 1 << 20
_UNPACK: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh9": bz2.open}
_UNPACK.update({b"BZh%d" % level: bz2.open for level in range(1, 9)})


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
    return PurePath(re.sub(r"(?i)\.(gz|xz|bz2)$", "", file)).stem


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
    """The unpacked content of a file, or of standard input for `-`."""
    try:
        with contextlib.ExitStack() as stack:
            stream: Any = sys.stdin.buffer
            if str(path) != STANDARD_INPUT:
                stream = stack.enter_context(open(path, "rb"))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            for magic, unpack in _UNPACK.items():
                if stream.peek(8).startswith(magic):
                    stream = stack.enter_context(unpack(stream))
                    break
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({cause})", "Check or replace it.", path) from None


def _too_large(path: str | Path) -> InputError:
    cause = f"holds over {MAX_UNPACKED_BYTES:,} bytes when unpacked"
    return InputError(cause, "Check that it is the right file, and use a part of it.", path)


def _check_size(path: str | Path) -> None:
    """Unpacking alone is far quicker than reading lines, and takes no memory."""
    with open_bytes(path) as stream:
        size = Path(path).stat().st_size
        if not isinstance(stream, io.BufferedReader):
            size = 0
            while size <= MAX_UNPACKED_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
                size += len(chunk)
    if size > MAX_UNPACKED_BYTES:
        raise _too_large(path)


def encoding_of(content: bytes, named: str | None = None, *, spreadsheet: bool = False) -> str:
    """A byte-order mark's, else the `named` one, else an XML declaration's, else UTF-8.

    The start of a file is enough. Of a `spreadsheet`, which is Windows-1252 if it is not
    Unicode, it takes the whole.
    """
    from bs4.dammit import EncodingDetector, UnicodeDammit  # late: `parsers/` does without

    if spreadsheet and not named:
        # Two more bytes, as the library complains of a file without any text.
        found = UnicodeDammit(content + b"  ", user_encodings=["utf-8", "cp1252"]).original_encoding
        return found if found and found.startswith("utf") else "cp1252"
    marked = EncodingDetector.strip_byte_order_mark(content[:4].ljust(4))[1]
    first_tag = b"".join(content[:256].partition(b">")[0].split()) + b">"
    declared = EncodingDetector.find_declared_encoding(first_tag) or "utf"
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return marked or named or ("utf-8" if declared.startswith("utf") else declared)


def spreadsheet_encoding(path: str | Path) -> str:
    return encoding_of(read_bytes(path), spreadsheet=True)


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
        raise InputError(f"unknown encoding '{encoding}'", "Try 'latin-1'.", path) from None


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
