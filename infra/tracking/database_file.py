"""Keeps a store's own `mlflow.db` fit to open: makes it, upgrades it, or replaces a damaged one.

MLflow's migrations are no transaction, and it can never open a database in which they were cut
off. So they always run on a file elsewhere, which takes the store's place only once it is whole.
"""

import contextlib
import functools
import itertools
import logging
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..files import write_atomically
from ..store.locks import can_lock

_LOG = logging.getLogger("parsesweep")
_current_revisions: set[str | None] = set()
"""The schema revisions that this MLflow was seen to open as they are."""


class CannotUpgrade(Exception):
    pass


def make_fit(path: Path, mlflow: Any) -> None:
    if path.exists() and _is_damaged(path):
        kept = path.rename(_free_name(path, "damaged"))
        _LOG.warning("%s was damaged, so it is made anew. The old file is %s.", path, kept.name)
    if not path.exists():
        write_atomically(path, _empty_database(mlflow))
    elif _revision(path) not in _current_revisions:
        _upgrade_if_behind(path, mlflow)
    _current_revisions.add(_revision(path))


@functools.cache
def _empty_database(mlflow: Any) -> bytes:
    """Making one takes seconds."""
    with _scratch_file() as new:
        _open_in_mlflow(new, mlflow)
        return new.read_bytes()


def _upgrade_if_behind(path: Path, mlflow: Any) -> None:
    """MLflow has no call that tells whether a database is behind, so a copy is tried."""
    with _scratch_file() as copy:
        with _connection(path) as source, _connection(copy) as target:
            source.backup(target)
        try:
            _open_in_mlflow(copy, mlflow)  # which upgrades it if it lacks a table
        except mlflow.MlflowException:
            command = [sys.executable, "-m", "mlflow", "db", "upgrade", f"sqlite:///{copy}"]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise CannotUpgrade(
                    f"MLflow {mlflow.__version__} cannot upgrade {path} ({cause}). "
                    "If a later MLflow has written to it, install that version"
                ) from None
        if _revision(copy) != _revision(path):
            write_atomically(kept := _free_name(path, "backup"), path.read_bytes())
            write_atomically(path, copy.read_bytes())
            message = "%s was upgraded for MLflow %s. The old file is %s."
            _LOG.warning(message, path, mlflow.__version__, kept.name)


def _open_in_mlflow(path: Path, mlflow: Any) -> None:
    mlflow.MlflowClient(f"sqlite:///{path}").search_experiments(max_results=1)


def _is_damaged(path: Path) -> bool:
    """A database that is only busy or out of reach is not, and raises its error."""
    try:
        with _connection(path) as database:
            is_sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
        return not is_sound or _revision(path) is None
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        return True


def _revision(path: Path) -> str | None:
    """The revision of its schema, as `mlflow db upgrade` notes it; None if it has none."""
    with _connection(path) as database:
        if not database.execute("PRAGMA table_info(alembic_version)").fetchall():
            return None
        (revision,) = database.execute("SELECT MAX(version_num) FROM alembic_version").fetchone()
        return revision


def _connection(path: Path) -> contextlib.closing[sqlite3.Connection]:
    uri = path.as_uri() + ("" if can_lock(path.parent) else "?nolock=1")
    return contextlib.closing(sqlite3.connect(uri, uri=True))


@contextlib.contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder, "mlflow.db").absolute()


def _free_name(path: Path, kind: str) -> Path:
    names = (path.with_suffix(f".{kind}-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
