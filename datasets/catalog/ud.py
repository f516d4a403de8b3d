"""Any treebank of Universal Dependencies, downloaded once at a release and then pinned."""

import fnmatch
import json
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

from ...infra.errors import InputError
from ...infra.files import read_json, replacing
from ..text import MAX_UNPACKED_BYTES, file_checksums
from . import DATA_VARIABLE, CatalogEntry, _folders, _missing, _writable

RELEASE = "2.17"
"""The default. Changing it would change the data of every study that names no release."""
URL_VARIABLE = "PARSESWEEP_UD_URL"
NAME = re.compile(r"(?:UD_)?([A-Za-z][A-Za-z_]*-[A-Za-z0-9]+)")
_URL = "https://github.com/UniversalDependencies"
_RECORD = "download.json"
_DATA_FILE = re.compile(r"(?P<treebank>\w+)-ud-(?P<part>train|dev|test)(-[\w-]+)?\.conllu(\.\w+)?")
_ALSO_KEPT = ("LICENSE*", "README*", "stats.xml")


def treebank_and_part(file_name: str) -> tuple[str, str] | None:
    """`("wo_wtb", "dev")` for `wo_wtb-ud-dev.conllu`; None for a name that is not of UD's form."""
    found = _DATA_FILE.fullmatch(file_name)
    return (found["treebank"], found["part"]) if found else None


def fetch_ud(name: str, release: str = RELEASE) -> tuple[CatalogEntry, Path]:
    """The treebank and its folder. After the first download, the files are only checked."""
    found = NAME.fullmatch(name)
    if not found or not re.fullmatch(r"[0-9]+\.[0-9]+", release):
        cause = f"'{name}' at release '{release}' is no treebank of Universal Dependencies"
        raise InputError(cause, f"Write a name like Wolof-WTB, and a release like {RELEASE}.")
    repository = f"UD_{found[1]}"
    place = f"ud-{release}/{repository}"
    folders = _folders(place)
    for folder in folders:
        if (entry := _recorded(place, folder)) and not _missing(entry, folder):
            return entry, folder
    folder = next(filter(_writable, folders), folders[-1])
    _download(repository, release, folder, _recorded(place, folder))
    entry = _recorded(place, folder)
    assert entry is not None
    return entry, folder


def _recorded(place: str, folder: Path) -> CatalogEntry | None:
    """None until a download has ended well."""
    record = read_json(folder / _RECORD)
    if record is None:
        return None
    try:
        return CatalogEntry(place, **record)
    except TypeError:
        remedy = "Remove the folder to download it again."
        raise InputError("this record of a download is damaged", remedy, folder / _RECORD) from None


def _download(repository: str, release: str, folder: Path, earlier: CatalogEntry | None) -> None:
    import pooch

    server = (os.environ.get(URL_VARIABLE) or _URL).rstrip("/")
    url = f"{server}/{repository}/archive/refs/tags/r{release}.zip"
    with tempfile.TemporaryFile() as archive:
        try:
            pooch.HTTPDownloader(chunk_size=1 << 16)(url, archive, None)
        except OSError as error:
            raise _not_downloaded(url, error, release, folder) from None
        with replacing(folder) as partial:
            partial.mkdir()
            try:
                with zipfile.ZipFile(archive) as packed:
                    _unpack(packed, partial, url)
            except (zipfile.BadZipFile, zlib.error, EOFError):
                remedy = f"Try again, or check {URL_VARIABLE} and your proxy."
                raise InputError(f"{url} gave no whole zip archive", remedy) from None
            record = _record(f"{repository}, release {release}", url, partial)
            if earlier and earlier.sha256 != record["sha256"]:
                cause = f"{url} no longer holds the files that were first downloaded from it"
                raise InputError(cause, "Remove the folder to accept the new ones.", folder)
            for name, checksum in file_checksums(folder / n for n in record["sha256"]).items():
                if checksum != record["sha256"][name]:
                    cause = f"differs from release {release}"
                    remedy = "Move it away, or name it in `files` as your own treebank."
                    raise InputError(cause, remedy, folder / name)
            (partial / _RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")


def _not_downloaded(url: str, error: OSError, release: str, folder: Path) -> InputError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status == 404:
        remedy = (
            "Check the name against the list at universaldependencies.org. "
            f"A treebank that is not in release {release} needs `ud_release`."
        )
        return InputError(f"there is no {url}", remedy)
    remedy = (
        f"Without a connection, run `parsesweep data fetch` on another machine and copy its folder "
        f"to {folder} ({DATA_VARIABLE} moves that), or name the files in `train`, `dev` and `test`."
    )
    return InputError(f"cannot download {url} ({status or type(error).__name__})", remedy)


def _unpack(archive: zipfile.ZipFile, folder: Path, url: str) -> None:
    """Only what a release consists of, which lies at the top of the repository."""
    wanted = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        kept = any(fnmatch.fnmatch(path.name, pattern) for pattern in _ALSO_KEPT)
        if len(path.parts) == 2 and not member.is_dir() and (kept or treebank_and_part(path.name)):
            wanted[path.name] = member
    if sum(member.file_size for member in wanted.values()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{url} holds over {MAX_UNPACKED_BYTES:,} bytes", "Use a part of it.")
    for name, member in wanted.items():
        with archive.open(member) as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)


def _record(title: str, url: str, folder: Path) -> dict[str, Any]:
    """The fields of a `CatalogEntry`, from the files and the README's metadata."""
    named = {file: treebank_and_part(file.name) for file in sorted(folder.iterdir())}
    data = {file: found for file, found in named.items() if found}
    parts: dict[str, list[str]] = {}
    for file, (_, part) in data.items():
        parts.setdefault(part, []).append(file.name)
    if "test" not in parts:
        raise InputError(f"{url} holds no *-ud-test.conllu", "Check the name and the release.")
    if "train" not in parts:
        parts.pop("dev", None)
    readme = "\n".join(f.read_text("utf-8", "replace") for f in sorted(folder.glob("README*")))
    metadata = dict(re.findall(r"(?m)^(License|Contributors):[ \t]*(.*\S)", readme))
    return {
        "title": title,
        "licence": metadata.get("License", "see its LICENSE.txt"),
        "citation": f"{title}, by {metadata.get('Contributors', 'those whom its README names')}.",
        "url": url,
        "treebank": {"language": language_of(next(iter(data.values()))[0]), **parts},
        "sha256": file_checksums(data),
    }


def language_of(treebank: str) -> str:
    """`wo` for `wo_wtb`."""
    return treebank.partition("_")[0]
