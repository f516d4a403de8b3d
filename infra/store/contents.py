"""What lies under `--out`: the one source of truth. docs/reference/commands.md gives its format."""

import contextlib
import gzip
import io
import json
import os
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..digests import digest
from ..errors import InputError
from ..files import is_partial, parse_json, remove_path
from .locks import held
from .places import Bucket, Folder, Place, place_at
from .records import EvaluationRecord, FailureRecord, Spent, TrialRecord

STORE_FORMAT = 1
PLAN = "plan.json"
_MARKER = "store.json"
_OWN_FOLDERS = ("data", "encodings", "trials", "report", "mlartifacts")
_REQUESTS_AT_ONCE = 16

T = TypeVar("T")
R = TypeVar("R")


class Store:
    def __init__(self, location: str | Path) -> None:
        self.place = place_at(location)
        self.location = self.place.location
        self.is_remote = not isinstance(self.place, Folder)

    @property
    def root(self) -> Path:
        """The folder itself; for a URI, one in the user's cache for MLflow and the report."""
        return self.cache_folder if self.is_remote else Path(self.location)

    @property
    def cache_folder(self) -> Path:
        """The user's own, for what cannot be kept with the store."""
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cache / "parsesweep" / "stores" / digest(self.location.encode())

    @property
    def report_folder(self) -> Path:
        return self.root / "report"

    @classmethod
    def open(cls, root: str | Path) -> "Store":
        """A store that exists."""
        store = cls(root)
        store.identity()
        return store

    def exists(self) -> bool:
        return self.place.read(_MARKER) is not None

    def identity(self) -> str:
        """Tells this store's MLflow runs from those of another run of the same study."""
        marker = self.get_json(_MARKER)
        if not isinstance(marker, dict) or not {"format", "id"} <= set(marker):
            remedy = "Give the folder that `parsesweep run` had as --out."
            raise InputError("no parsesweep output is here", remedy, self.location)
        if marker["format"] > STORE_FORMAT:
            cause = f"store format {marker['format']} is too new"
            raise InputError(cause, "Upgrade parsesweep.", self.location)
        return str(marker["id"])

    @contextlib.contextmanager
    def driving(self) -> Iterator[None]:
        """Creates the store if need be, and keeps other drivers out."""
        with (
            held(self.place),
            held(Folder(self.root)) if self.is_remote else contextlib.nullcontext(),
        ):
            if not self.exists():
                if taken := {PLAN, "report", "trials"} & set(self.place.listing()):
                    cause = f"holds a '{min(taken)}' that parsesweep did not write"
                    raise InputError(cause, "Choose another --out.", self.location)
                self.put_json(_MARKER, {"format": STORE_FORMAT, "id": uuid.uuid4().hex})
            self.identity()
            yield

    def clear_partial_files(self) -> None:
        """Those that a killed run left half written. Only for the driver, before its trials."""
        below = (path for name in _OWN_FOLDERS for path in (self.root / name).rglob(".*"))
        for path in [*self.root.glob(".*"), *below]:
            if is_partial(path.name):
                remove_path(path)
        if isinstance(self.place, Bucket):
            names = [
                f"{top}/{name}" for top in _OWN_FOLDERS for name in self.place.files_below(top)
            ]
            for name in [*self.place.listing(), *names]:
                if is_partial(name.rpartition("/")[2]):
                    self.place.remove(name)

    def get_json(self, name: str) -> Any:
        """None for a file that is missing or cut short."""
        return parse_json(self.place.read(name))

    def put_json(self, name: str, value: Any) -> None:
        self.place.write(name, json.dumps(value, ensure_ascii=False).encode())

    def put_data(self, content: bytes) -> str:
        """Keeps prepared data under its digest, and returns that."""
        name = digest(content)
        if self._intact_data(name) is None:
            self.place.write(f"data/{name}.gz", gzip.compress(content, 1, mtime=0))
        return name

    def get_data(self, name: str) -> bytes:
        content = self._intact_data(name)
        if content is None:
            remedy = "Run the study again; on a cluster, --out must be shared by all nodes."
            raise InputError(f"data/{name}.gz is missing or damaged", remedy, self.location)
        return content

    def spent_on_encoder(self, key: str) -> Spent | None:
        spent: Spent | None = self.get_json(f"encodings/{key}.json")
        return spent

    def put_spent_on_encoder(self, key: str, spent: Spent) -> None:
        self.put_json(f"encodings/{key}.json", spent)

    def trial(self, key: str) -> "TrialFolder":
        return TrialFolder(self, f"trials/{key}")

    def each(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """`map`, side by side where every read waits for the network."""
        if not self.is_remote:
            return list(map(function, items))
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(function, items))

    def _intact_data(self, name: str) -> bytes | None:
        try:
            content = gzip.decompress(self.place.read(f"data/{name}.gz") or b"")
        except (gzip.BadGzipFile, EOFError, zlib.error):
            return None
        return content if content and digest(content) == name else None


class TrialFolder:
    """A trial's model, evaluations and checkpoint. Each record is its own completion mark."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name
        self._place: Place = store.place

    @property
    def path(self) -> Path:
        """In a store that is a folder."""
        return self._store.root / self._name

    @property
    def model(self) -> Path:
        return self.path / "model"

    def get_file(self, name: str) -> bytes | None:
        return self._place.read(f"{self._name}/{name}")

    def put_file(self, name: str, content: bytes) -> None:
        self._place.write(f"{self._name}/{name}", content)

    def record(self) -> TrialRecord | None:
        """The record of a finished training whose model is all there, or was dropped on purpose."""
        record: TrialRecord | None = parse_json(self.get_file("trial.json"))
        files = record["model_files"] if record else None
        changed = (
            {name for name, _ in files.items() - self._sizes("model").items()} if files else ()
        )
        # Users edit `model.json` where an encoder's folder has moved.
        if changed == {"model.json"} and parse_json(self.get_file("model/model.json")):
            return record
        return None if changed else record

    def has_model(self) -> bool:
        record = self.record()
        return record is not None and record["model_files"] is not None

    @contextlib.contextmanager
    def local_model(self) -> Iterator[Path]:
        if not self._store.is_remote:
            yield self.model
            return
        with tempfile.TemporaryDirectory() as folder:
            (model := Path(folder) / "model").mkdir()
            for name in self._sizes("model"):
                (model / name).write_bytes(self.get_file(f"model/{name}") or b"")
            yield model

    def drop_model(self) -> None:
        """The trial stays finished, with its scores and predictions."""
        if record := self.record():
            self._put_json("trial.json", {**record, "model_files": None})
            self._place.clear(f"{self._name}/model")

    def finish_training(self, record: TrialRecord, save: Callable[[Path], None]) -> None:
        self._remove("trial.json")
        # Whatever is here came from a model that is being replaced.
        for name in ("model", "evaluations", "predictions"):
            self._place.clear(f"{self._name}/{name}")
        with tempfile.TemporaryDirectory() as folder:
            save(Path(folder))
            for path in Path(folder).iterdir():
                self.put_file(f"model/{path.name}", path.read_bytes())
        self._put_json("trial.json", record | {"model_files": self._sizes("model")})
        self._remove("checkpoint")

    def put_predictions(self, name: str, content: bytes) -> None:
        self.put_file(f"predictions/{name}", content)

    def evaluation(self, key: str) -> EvaluationRecord | None:
        """The record of a finished evaluation whose counts are all there."""
        return self.evaluations([key])[0]

    def evaluations(self, keys: Iterable[str]) -> list[EvaluationRecord | None]:
        sizes = self._sizes("evaluations")

        def whole(key: str) -> EvaluationRecord | None:
            size = sizes.get(f"{key}.npy")
            record = size and parse_json(self.get_file(f"evaluations/{key}.json"))
            return record if record and record["counts_bytes"] == size else None

        return list(map(whole, keys))

    def counts(self, key: str) -> dict[str, NDArray[Any]]:
        """Views of the file's bytes: `np.load` would copy them, at three times the cost."""
        header = io.BytesIO(content := self.get_file(f"evaluations/{key}.npy") or b"")
        np.lib.format.read_magic(header)
        (size,), _, columns = np.lib.format.read_array_header_1_0(header)
        table = np.frombuffer(content, columns, size, header.tell())
        return {name: table[name] for name in columns.names or ()}

    def items(self, key: str) -> bytes | None:
        """An evaluation's record per word or bracket. Earlier releases wrote none."""
        return self.get_file(f"evaluations/{key}.items")

    def put_items(self, key: str, content: bytes) -> None:
        self.put_file(f"evaluations/{key}.items", content)

    def finish_evaluation(
        self, key: str, record: EvaluationRecord, counts: Mapping[str, NDArray[Any]]
    ) -> None:
        table = np.rec.fromarrays(list(counts.values()), [(name, "<i4") for name in counts])
        content = io.BytesIO()
        np.save(content, table, allow_pickle=False)
        self.put_file(f"evaluations/{key}.npy", content.getvalue())
        self._put_json(f"evaluations/{key}.json", record | {"counts_bytes": content.tell()})

    def spent(self) -> Spent | None:
        """On all attempts to train and evaluate. Earlier versions timed only the last training."""
        spent: Spent | None = parse_json(self.get_file("time.json"))
        if spent is None and (
            seconds := (parse_json(self.get_file("trial.json")) or {}).get("cpu_seconds")
        ):
            return {"cpu_seconds": seconds, "gpu_seconds": 0.0}
        return spent

    def put_spent(self, spent: Spent) -> None:
        self._put_json("time.json", spent)

    def failure(self) -> FailureRecord | None:
        record: FailureRecord | None = parse_json(self.get_file("failure.json"))
        return record

    def fail(self, cause: str, details: str) -> None:
        self._put_json("failure.json", {"cause": cause, "details": details})

    def clear_failure(self) -> None:
        self._remove("failure.json")

    def load_checkpoint(self) -> bytes | None:
        name, _, state = (self.get_file("checkpoint") or b"").partition(b"\n")
        return state if name == digest(state).encode() else None

    def save_checkpoint(self, state: bytes) -> None:
        self.put_file("checkpoint", digest(state).encode() + b"\n" + state)

    def _put_json(self, name: str, value: Any) -> None:
        self._store.put_json(f"{self._name}/{name}", value)

    def _remove(self, name: str) -> None:
        self._place.remove(f"{self._name}/{name}")

    def _sizes(self, folder: str) -> dict[str, int | None]:
        listing = self._place.listing(f"{self._name}/{folder}")
        return {name: listing[name].size for name in sorted(listing) if not is_partial(name)}
