"""Where MLflow's records lie, and the repairs to them for which MLflow has no call."""

import contextlib
import itertools
import logging
import os
import sqlite3
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..files import write_atomically
from ..store.contents import Store
from ..store.locks import can_lock

URI_VARIABLE = "MLFLOW_TRACKING_URI"
DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
_PATH_COLUMNS = (
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("logged_models", "artifact_location"),
)
_ENGINE_HOLDERS = (
    "mlflow.store.tracking.sqlalchemy_store",
    "mlflow.store.model_registry.sqlalchemy_store",
)
_LOG = logging.getLogger("parsesweep")


def records_folder(store: Store) -> Path:
    """The store's own, or one in the user's cache if the store is a URI or read-only."""
    read_only = store.root.exists() and not os.access(store.root, os.W_OK)
    return store.cache_folder if read_only else store.root


def tracking_uri(store: Store) -> str:
    if given := os.environ.get(URI_VARIABLE):
        return given
    from sqlalchemy import URL

    folder = records_folder(store)
    if can_lock(folder):
        return str(URL.create("sqlite", database=str(folder / DATABASE)))
    # The store's lease keeps other writers out. With a `/`, MLflow would make a folder `file:`.
    name = f"file:{quote(str(folder / DATABASE), safe='')}"
    return str(URL.create("sqlite", database=name, query={"nolock": "1", "uri": "true"}))


def is_served(uri: str) -> bool:
    return uri.startswith(("http", "databricks"))


def prepare_database(store: Store, mlflow: Any) -> None:
    """Leaves a sound database in the store's records folder, all of whose paths point there."""
    folder, uri = records_folder(store), tracking_uri(store)
    _forget_connections(uri)
    if (path := folder / DATABASE).exists() and _is_damaged(path):
        names = (path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        _LOG.warning("%s was damaged, so it is made anew. The old file is %s.", path, kept.name)
    if not path.exists():
        # Elsewhere first: MLflow can never open a database whose creation was cut off.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            mlflow.MlflowClient(f"sqlite:///{scratch}/{DATABASE}").search_experiments()
            write_atomically(path, Path(scratch, DATABASE).read_bytes())
    here = (folder / ARTIFACTS).as_uri()
    # MLflow puts the artifacts of its default experiment below the current folder.
    astray = (
        "artifact_location != :here "
        f"AND (artifact_location LIKE 'file:%/{ARTIFACTS}' OR experiment_id = 0)"
    )
    for (old,) in _execute(
        uri, f"SELECT DISTINCT artifact_location FROM experiments WHERE {astray}", here=here
    ):
        move_artifacts(uri, f"{old}/", f"{here}/")
    _execute(uri, f"UPDATE experiments SET artifact_location = :here WHERE {astray}", here=here)


def move_artifacts(uri: str, old: str, new: str) -> None:
    """Changes every path that begins with `old`. MLflow holds absolute ones, and no files move."""
    for table, column in _PATH_COLUMNS:
        change = f"UPDATE {table} SET {column} = REPLACE({column}, :old, :new)"
        where = f"WHERE SUBSTR({column}, 1, {len(old)}) = :old"
        _execute(uri, f"{change} {where}", old=old, new=new)


def _execute(uri: str, statement: str, **values: str) -> list[Any]:
    import sqlalchemy

    with sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).begin() as connection:
        result = connection.execute(sqlalchemy.text(statement), values)
        return list(result) if result.returns_rows else []


def _is_damaged(path: Path) -> bool:
    """A database that is only busy or out of reach is not, and raises its error."""
    uri = path.as_uri() + ("" if can_lock(path.parent) else "?nolock=1")
    try:
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
            has_runs = database.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'runs'"
            ).fetchone()
            return not has_runs or database.execute("PRAGMA quick_check").fetchone() != ("ok",)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        return True


def _forget_connections(uri: str) -> None:
    """MLflow keeps them open for good, and so would go on writing to a file that has moved."""
    for name in _ENGINE_HOLDERS:
        holder = getattr(sys.modules.get(name), "SqlAlchemyStore", None)
        if engine := getattr(holder, "_engine_map", {}).get(uri):
            engine.dispose()
