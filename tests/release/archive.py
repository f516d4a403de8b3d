"""Packs a store into `stored/`, and unpacks it anywhere; see README.md."""

import contextlib
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from pathlib import Path

STORED = Path(__file__).with_name("stored")
NOWHERE = "/STORE"
"""Stands for the store's folder, where its files and its MLflow database hold absolute paths."""
_LEFT_OUT = ("trials/*/logs", "mlartifacts/*/artifacts/report")


def unpack_store(folder, name="store"):
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    _repoint(folder, NOWHERE, str(folder))
    return folder


def pack_store(store, name):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(store, Path(scratch, "store")))
        _repoint(copy, str(store.resolve()), NOWHERE)
        for folder in [path for pattern in _LEFT_OUT for path in copy.glob(pattern)]:
            shutil.rmtree(folder)
        for path in [*copy.rglob("*.whl"), *copy.rglob(".lock")]:
            path.unlink()
        files = [path for path in copy.rglob("*") if path.is_file()]
        for path in files:
            if path.suffix == ".png" or (copy / "report" in path.parents and path.suffix != ".csv"):
                path.write_bytes(b"")
        packed = STORED / f"{name}.tar.xz"
        with tarfile.open(packed, "w:xz", format=tarfile.GNU_FORMAT, preset=9) as archive:
            for path in sorted(files, key=lambda path: (path.suffix, path.name, path)):
                member = tarfile.TarInfo(path.relative_to(copy).as_posix())  # no owner, no time
                member.size = path.stat().st_size
                with path.open("rb") as content:
                    archive.addfile(member, content)


def _repoint(store, old, new):
    for path in store.rglob("*.json"):
        if old.encode() in (content := path.read_bytes()):
            path.write_bytes(content.replace(old.encode(), new.encode()))
    with contextlib.closing(sqlite3.connect(store / "mlflow.db", isolation_level=None)) as database:
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND (c.type LIKE 'VARCHAR%' OR c.type = 'TEXT')"
        )
        for table, column in columns.fetchall():
            replaced = f'"{column}" = replace("{column}", :old, :new)'
            query = f'UPDATE {table} SET {replaced} WHERE instr("{column}", :old)'
            database.execute(query, {"old": old, "new": new})
        # MLflow's unused default experiment names the folder in which the command ran.
        default = f"file://{new}/mlruns/0"
        database.execute(
            "UPDATE experiments SET artifact_location = ? WHERE name = 'Default'", (default,)
        )
        database.execute("VACUUM")  # or the old text stays in free pages


if __name__ == "__main__":
    pack_store(Path(sys.argv[1]), sys.argv[2])
