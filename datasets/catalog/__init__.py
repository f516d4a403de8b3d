"""Open treebanks by name. Each TOML file here pins one: its URL, checksums, licence and layout."""

import fnmatch
import functools
import hashlib
import os
import tomllib
import urllib.parse
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...infra.errors import InputError
from ...infra.settings import suggestion

DATA_VARIABLE = "PARSESWEEP_DATA"


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    title: str
    licence: str
    citation: str
    url: str
    treebank: dict[str, Any]
    """The defaults of a study's `[treebanks.NAME]` table."""
    sha256: dict[str, str]

    @property
    def credit(self) -> str:
        return f"{self.citation} Licence: {self.licence}."

    def matching(self, patterns: Iterable[str], folder: Path) -> list[Path]:
        """Only pinned files match, so that a stray file in the folder changes no result."""
        names: dict[str, None] = {}
        for pattern in patterns:
            found = fnmatch.filter(sorted(self.sha256), pattern)
            if not found:
                remedy = f"One of its files is {next(iter(self.sha256))}."
                raise InputError(f"'{pattern}' matches no file of {self.name}", remedy)
            names |= dict.fromkeys(found)
        return [folder / name for name in names]


def catalog_names() -> list[str]:
    return sorted(path.stem for path in Path(__file__).parent.glob("*.toml"))


@functools.cache
def catalog_entry(name: str) -> CatalogEntry:
    if name not in catalog_names():
        raise InputError(f"'{name}' is not in the catalog", suggestion(name, catalog_names()))
    text = (Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8")
    return CatalogEntry(name, **tomllib.loads(text))


def fetch(entry: CatalogEntry) -> Path:
    """The folder with the entry's files, all checked; those that it lacks are downloaded.

    Where `PARSESWEEP_DATA` lacks them and is read-only, they go to the user's cache.
    """
    import pooch

    folders = _folders(entry.name)
    folder, cache = folders[0], folders[-1]
    missing = _missing(entry, folder)
    if missing and not _writable(folder):
        folder, missing = cache, _missing(entry, cache)
    pooch.get_logger().setLevel("WARNING")
    for name in missing:
        url = entry.url + urllib.parse.quote(name)
        target = folder / name
        try:
            pooch.retrieve(url, f"sha256:{entry.sha256[name]}", target.name, target.parent)
        except (OSError, ValueError) as error:
            reason = "wrong checksum" if isinstance(error, ValueError) else type(error).__name__
            raise InputError(
                f"cannot download {url} ({reason})",
                f"Without a connection, put the {len(entry.sha256)} files of {entry.name} from "
                f"{entry.url} under {folder}, keeping their paths (such as {name}), or set "
                f"{DATA_VARIABLE} to a folder that holds them under {entry.name}/.",
            ) from None
    return folder


def _folders(name: str) -> list[Path]:
    """Where a treebank may be kept: under `PARSESWEEP_DATA` if that is set, then in the cache."""
    import pooch

    cache = Path(pooch.os_cache("parsesweep")) / "treebanks" / name
    root = os.environ.get(DATA_VARIABLE)
    return [Path(root).expanduser() / name, cache] if root else [cache]


def _missing(entry: CatalogEntry, folder: Path) -> list[str]:
    missing = []
    for name, checksum in entry.sha256.items():
        path = folder / name
        if not path.is_file():
            missing.append(name)
        elif hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            remedy = "Remove it to download it again, or name it in `files` as your own treebank."
            raise InputError("differs from the catalog's version", remedy, path)
    return missing


def _writable(folder: Path) -> bool:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    return os.access(existing, os.W_OK)
