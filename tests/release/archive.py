"""Packs a store into `stored/store.tar.xz`, and unpacks it anywhere; see README.md."""

import contextlib
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from pathlib import Path

STORED = Path(__file__).with_name("stored")
ARCHIVE = STORED / "store.tar.xz"
NOWHERE = "file:///STORE"
"""Stands for the store's folder in the MLflow database, which holds absolute paths."""


def unpack_store(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    _repoint(folder, NOWHERE, folder.as_uri())
    return folder


def pack_store(store):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(store, Path(scratch, "store")))
        _repoint(copy, store.resolve().as_uri(), NOWHERE)
        for folder in [*copy.glob("trials/*/logs"), *copy.glob("mlartifacts/*/artifacts/report")]:
            shutil.rmtree(folder)
        for path in copy.glob("report/*"):
            if path.suffix != ".csv":
                path.write_bytes(b"")
        files = [path for path in copy.rglob("*") if path.is_file() and path.name != ".lock"]
        with tarfile.open(ARCHIVE, "w:xz", format=tarfile.GNU_FORMAT, preset=9) as archive:
            for path in sorted(files, key=lambda path: (path.suffix, path.name, path)):
                member = tarfile.TarInfo(path.relative_to(copy).as_posix())  # no owner, no time
                member.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)


def _repoint(store, old, new):
    with contextlib.closing(sqlite3.connect(store / "mlflow.db", isolation_level=None)) as database:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, new))
        # MLflow's unused default experiment names the folder in which the command ran.
        default = f"{new}/mlruns/0"
        database.execute(
            "UPDATE experiments SET artifact_location = ? WHERE name = 'Default'", (default,)
        )
        database.execute("VACUUM")  # or the old text stays in free pages


if __name__ == "__main__":
    pack_store(Path(sys.argv[1]))
