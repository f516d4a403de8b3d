"""The folder under `--out`: the one source of truth. docs/store.md gives its format."""

import contextlib
import gzip
import io
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from numpy.typing import NDArray

from .digests import digest
from .errors import InputError
from .files import read_json, write_atomically, write_json

STORE_FORMAT = 1
_MARKER = "store.json"


class Store:
    def __init__(self, root: str | Path) -> None:
        if "://" in str(root):
            raise InputError("the output place must be a folder, not a URI", "Name a folder.")
        self.root = Path(root).expanduser().resolve()
        self.plan_file = self.root / "plan.json"
        self.report_folder = self.root / "report"

    @classmethod
    def open(cls, root: str | Path) -> "Store":
        """A store that exists."""
        store = cls(root)
        store.identity()
        return store

    def identity(self) -> str:
        """Tells this store's MLflow runs from those of another run of the same study."""
        marker = read_json(self.root / _MARKER)
        if not isinstance(marker, dict) or not {"format", "id"} <= set(marker):
            remedy = "Give the folder that `parsesweep run` had as --out."
            raise InputError("no parsesweep output is here", remedy, self.root)
        if marker["format"] > STORE_FORMAT:
            cause = f"store format {marker['format']} is too new"
            raise InputError(cause, "Upgrade parsesweep.", self.root)
        return str(marker["id"])

    @contextlib.contextmanager
    def driving(self) -> Iterator[None]:
        """Creates the store if need be, and holds a lock that ends with this process."""
        lock = filelock.FileLock(self.root / ".lock")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            remedy = "Wait for it to end, or choose another --out."
            raise InputError("another parsesweep is writing here", remedy, self.root) from None
        except OSError as error:
            cause = f"cannot write here ({error.strerror})"
            raise InputError(cause, "Choose another --out.", self.root) from None
        try:
            if not (self.root / _MARKER).exists():
                ours = (self.plan_file, self.report_folder, self.root / "trials")
                if taken := [path.name for path in ours if path.exists()]:
                    cause = f"holds a '{taken[0]}' that parsesweep did not write"
                    raise InputError(cause, "Choose another --out.", self.root)
                write_json(self.root / _MARKER, {"format": STORE_FORMAT, "id": uuid.uuid4().hex})
            self.identity()
            yield
        finally:
            lock.release()

    def is_driven(self) -> bool:
        try:
            with filelock.FileLock(self.root / ".lock", blocking=False):
                return False
        except filelock.Timeout:
            return True

    def put_data(self, content: bytes) -> str:
        """Keeps prepared data under its digest, and returns that."""
        name = digest(content)
        if self._intact_data(name) is None:
            write_atomically(self._data_file(name), gzip.compress(content, 1, mtime=0))
        return name

    def get_data(self, name: str) -> bytes:
        content = self._intact_data(name)
        if content is None:
            remedy = "Run the study again; on a cluster, --out must be shared by all nodes."
            raise InputError("prepared data is missing or damaged", remedy, self._data_file(name))
        return content

    def trial(self, key: str) -> "TrialFolder":
        return TrialFolder(self.root / "trials" / key)

    def _data_file(self, name: str) -> Path:
        return self.root / "data" / f"{name}.gz"

    def _intact_data(self, name: str) -> bytes | None:
        try:
            content = gzip.decompress(self._data_file(name).read_bytes())
        except (OSError, EOFError, zlib.error):
            return None
        return content if digest(content) == name else None


class TrialFolder:
    """A trial's model, evaluations and checkpoint. Each record is its own completion mark."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = path / "model"
        self._record = path / "trial.json"
        self._failure = path / "failure.json"
        self._checkpoint = path / "checkpoint"

    def record(self) -> dict[str, Any] | None:
        """The record of a finished training whose model is all there."""
        record: dict[str, Any] | None = read_json(self._record)
        return record if record and record["model_files"] == self._model_files() else None

    def has_model(self) -> bool:
        return self.record() is not None

    @contextlib.contextmanager
    def local_model(self) -> Iterator[Path]:
        yield self.model

    def put_predictions(self, name: str, content: bytes) -> None:
        write_atomically(self.path / "predictions" / name, content)

    def finish_training(self, record: dict[str, Any], save: Callable[[Path], None]) -> None:
        self._record.unlink(missing_ok=True)
        # Whatever is here came from a model that is being replaced.
        for name in ("model", "evaluations", "predictions"):
            shutil.rmtree(self.path / name, ignore_errors=True)
        self.model.mkdir(parents=True)
        save(self.model)
        for path in self.model.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        write_json(self._record, record | {"model_files": self._model_files()})
        self._checkpoint.unlink(missing_ok=True)

    def evaluation(self, key: str) -> dict[str, Any] | None:
        """The record of a finished evaluation whose counts are all there."""
        record: dict[str, Any] | None = read_json(self._evaluation_file(key, "json"))
        counts = self._evaluation_file(key, "npy")
        whole = record and counts.exists() and counts.stat().st_size == record["counts_bytes"]
        return record if whole else None

    def counts(self, key: str) -> dict[str, NDArray[Any]]:
        table = np.load(self._evaluation_file(key, "npy"), allow_pickle=False)
        return {name: table[name] for name in table.dtype.names}

    def finish_evaluation(
        self, key: str, record: dict[str, Any], counts: Mapping[str, NDArray[Any]]
    ) -> None:
        table = np.rec.fromarrays(list(counts.values()), [(name, "<i4") for name in counts])
        content = io.BytesIO()
        np.save(content, table, allow_pickle=False)
        write_atomically(self._evaluation_file(key, "npy"), content.getvalue())
        write_json(self._evaluation_file(key, "json"), record | {"counts_bytes": content.tell()})

    def _evaluation_file(self, key: str, suffix: str) -> Path:
        return self.path / "evaluations" / f"{key}.{suffix}"

    def failure(self) -> dict[str, str] | None:
        record: dict[str, str] | None = read_json(self._failure)
        return record

    def fail(self, cause: str, details: str) -> None:
        write_json(self._failure, {"cause": cause, "details": details})

    def clear_failure(self) -> None:
        self._failure.unlink(missing_ok=True)

    def load_checkpoint(self) -> bytes | None:
        if not self._checkpoint.exists():
            return None
        name, _, state = self._checkpoint.read_bytes().partition(b"\n")
        return state if name == digest(state).encode() else None

    def save_checkpoint(self, state: bytes) -> None:
        write_atomically(self._checkpoint, digest(state).encode() + b"\n" + state)

    def _model_files(self) -> dict[str, int]:
        return {path.name: path.stat().st_size for path in sorted(self.model.glob("*"))}
