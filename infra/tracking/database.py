"""Where MLflow's records lie, and the repairs to them for which MLflow has no call."""

import contextlib
import functools
import logging
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..store.contents import Store
from ..store.locks import can_lock
from .database_file import make_fit

URI_VARIABLE = "MLFLOW_TRACKING_URI"
DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
_PATH_COLUMNS = (
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
    ("logged_models", "artifact_location"),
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
    make_fit(folder / DATABASE, mlflow)
    _reconnect(uri, mlflow)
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
    """MLflow's tables are its own affair. Should they change, only a moved store suffers."""
    import sqlalchemy

    try:
        with sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), values)
            return list(result) if result.returns_rows else []
    except sqlalchemy.exc.DBAPIError as error:
        # SQLite has no code for an unknown table or column; other databases call it this.
        is_unknown = isinstance(error, sqlalchemy.exc.ProgrammingError)
        if not (is_unknown or str(error.orig).startswith(("no such table", "no such column"))):
            raise
        _warn_of_other_tables(str(error.orig).partition("\n")[0])
        return []


@functools.cache
def _warn_of_other_tables(cause: str) -> None:
    _LOG.warning(
        "This MLflow keeps its paths in another way (%s). If the store has moved, MLflow may "
        "look for models in the old place; a later parsesweep may mend that.",
        cause,
    )


def _reconnect(uri: str, mlflow: Any) -> None:
    """MLflow keeps its connections for good, and would go on writing to a file that has moved.

    It has no call that closes them, so we ask it something and see which engines it uses.
    """
    from sqlalchemy import Engine, event, make_url

    engines = set()

    def note(connection: Any) -> None:
        engines.add(connection.engine)

    event.listen(Engine, "engine_connect", note)
    try:
        client = mlflow.MlflowClient(uri, uri)
        for search in (client.search_experiments, client.search_registered_models):
            with contextlib.suppress(mlflow.MlflowException):  # the old file may be damaged
                search(max_results=1)
    finally:
        event.remove(Engine, "engine_connect", note)
    for engine in engines:
        if engine.url == make_url(uri):
            engine.dispose()
