"""Where a store's files lie: in a folder, or under an s3:// or gs:// URI.

Arrow talks to the buckets. The rest is ours because neither Arrow nor fsspec promises that a file
appears whole or not at all, and a record's being there is what marks work as finished.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from ..errors import InputError
from ..files import partial_name, write_atomically

SCHEMES = ("s3", "gs")
_URI_OPTIONS = ("endpoint_override", "scheme", "region")
_GCS_RETRY_SECONDS = "60"  # or Arrow tries for a quarter of an hour


@dataclass(frozen=True)
class Listed:
    size: int | None
    """None for a folder."""
    modified: float


class Place(Protocol):
    """Names are relative, with `/`. A file appears whole or not at all."""

    location: str

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, content: bytes) -> None: ...

    def remove(self, name: str) -> None: ...

    def clear(self, folder: str) -> None: ...

    def listing(self, folder: str = "") -> dict[str, Listed]: ...


def place_at(location: str | Path) -> Place:
    return Bucket(str(location)) if "://" in str(location) else Folder(location)


def below(location: str | Path, name: str) -> str:
    if "://" not in str(location):
        return str(Path(location) / name)
    uri = urlsplit(str(location), allow_fragments=False)
    return uri._replace(path=f"{uri.path.rstrip('/')}/{name}").geturl()


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.expanduser(path)).resolve()
        self.location = str(self.path)

    def read(self, name: str) -> bytes | None:
        try:
            with open(os.path.join(self.location, name), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, name: str, content: bytes) -> None:
        write_atomically(self.path / name, content)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def clear(self, folder: str) -> None:
        shutil.rmtree(self.path / folder, ignore_errors=True)

    def listing(self, folder: str = "") -> dict[str, Listed]:
        found = {}
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            for entry in list(os.scandir(os.path.join(self.location, folder))):
                with contextlib.suppress(FileNotFoundError):  # renamed by a running trial
                    facts = entry.stat()
                    size = None if entry.is_dir() else facts.st_size
                    found[entry.name] = Listed(size, facts.st_mtime)
        return found


class Bucket:
    """Connects on first use. Credentials come from the environment, so no URI can leak them."""

    def __init__(self, uri: str) -> None:
        parts = urlsplit(uri, allow_fragments=False)
        if parts.scheme not in SCHEMES or not parts.netloc:
            remedy = "Give a folder, s3://BUCKET/PATH or gs://BUCKET/PATH."
            raise InputError("the output place is no known kind of URI", remedy)
        if "@" in uri or any(key not in _URI_OPTIONS for key, _ in parse_qsl(parts.query)):
            cause = (
                f"an output URI takes no credentials, and no option but {', '.join(_URI_OPTIONS)}"
            )
            remedy = "Give credentials in the environment, such as AWS_ACCESS_KEY_ID."
            raise InputError(cause, remedy)
        self.location = parts._replace(path=parts.path.rstrip("/")).geturl()
        self._root = parts.netloc + unquote(parts.path.rstrip("/"))
        self._system: Any = None

    def _connect(self) -> Any:
        from pyarrow import fs

        parts = urlsplit(self.location, allow_fragments=False)
        options, bucket = dict(parse_qsl(parts.query)), parts.netloc
        if parts.scheme == "gs":
            options["retry_limit_seconds"] = _GCS_RETRY_SECONDS
            # An emulator: credentials are neither looked for nor sent in the clear.
            bucket = f"anonymous@{bucket}" if options.get("scheme") == "http" else bucket
        # Without the path, in which Arrow takes neither spaces nor letters beyond ASCII.
        return fs.FileSystem.from_uri(f"{parts.scheme}://{bucket}?{urlencode(options)}")[0]

    @contextlib.contextmanager
    def _reaching(self, name: str) -> Iterator[tuple[Any, str]]:
        from pyarrow import ArrowException

        try:
            self._system = self._system or self._connect()
            yield self._system, f"{self._root}/{name}".rstrip("/")
        except (OSError, ArrowException) as error:
            remedy = "Check the bucket's name, the credentials and the network."
            raise InputError(f"cannot be reached ({error})", remedy, self.location) from None

    def read(self, name: str) -> bytes | None:
        with self._reaching(name) as (system, path), contextlib.suppress(FileNotFoundError):
            return bytes(system.open_input_stream(path, compression=None).read())
        return None

    def write(self, name: str, content: bytes) -> None:
        """Under another name first: after an error, Arrow publishes as much as it has sent."""
        with self._reaching(name) as (system, path):
            folder, _, last = path.rpartition("/")
            partial = f"{folder}/{partial_name(last)}"
            with system.open_output_stream(partial, compression=None) as stream:
                stream.write(content)
            system.move(partial, path)

    def remove(self, name: str) -> None:
        with self._reaching(name) as (system, path), contextlib.suppress(FileNotFoundError):
            system.delete_file(path)

    def clear(self, folder: str) -> None:
        for name in self.files_below(folder):
            self.remove(f"{folder}/{name}")

    def listing(self, folder: str = "") -> dict[str, Listed]:
        # On Google's storage, Arrow lists no subfolder: only the files in it reveal one.
        found = self._listed(folder, recursive=self.location.startswith("gs:"))
        subfolders = {name.partition("/")[0]: Listed(None, 0.0) for name in found if "/" in name}
        return subfolders | {name: listed for name, listed in found.items() if "/" not in name}

    def files_below(self, folder: str) -> list[str]:
        found = self._listed(folder, recursive=True)
        return [name for name, listed in found.items() if listed.size is not None]

    def _listed(self, folder: str, recursive: bool) -> dict[str, Listed]:
        from pyarrow import fs

        with self._reaching(folder) as (system, path):
            selector = fs.FileSelector(path, allow_not_found=True, recursive=recursive)
            found = system.get_file_info(selector)
        return {
            info.path.removeprefix(f"{path}/").rstrip("/"): Listed(
                info.size if info.is_file else None, (info.mtime_ns or 0) / 1e9
            )
            for info in found
        }
