"""Reaching MLflow quietly, as its one writer, and finding a study's experiment there."""

import contextlib
import os
import re
from typing import Any

from ..processes import environment
from ..quiet import forbid_outside_contact
from ..store.contents import Store
from ..store.locks import held
from ..store.places import Folder
from .database import ARTIFACTS, URI_VARIABLE, is_served, records_folder, tracking_uri
from .names import shortened

_LONGEST_IN_SQLITE, _LONGEST_ELSEWHERE = 500, 256


def without_credentials(text: str) -> str:
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"(?<=://)\S*@", "", text))


def mirroring(store: Store) -> contextlib.AbstractContextManager[None]:
    """Keeps out other writers of the same MLflow records. Those in the cache are this user's."""
    folder = records_folder(store)
    is_shared = bool(os.environ.get(URI_VARIABLE)) if store.is_remote else folder == store.root
    return store.driving() if is_shared else held(Folder(folder))


def import_mlflow() -> Any:
    forbid_outside_contact()
    # MLflow would retry for a quarter of an hour, and a repeated request can double a run.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
    with environment({"MLFLOW_LOGGING_LEVEL": "ERROR"}):
        import mlflow
        import mlflow.pyfunc

    return mlflow


def experiment_name(study: str, uri: str) -> str:
    if uri.startswith("databricks") and not study.startswith("/"):
        study = f"/Shared/{study.replace('/', '_')}"  # a path in the workspace
    return shortened(study, _LONGEST_IN_SQLITE if uri.startswith("sqlite") else _LONGEST_ELSEWHERE)


def open_experiment(client: Any, store: Store, study: str) -> str:
    """Its id. It is made if it is missing, and restored if it was deleted."""
    uri = tracking_uri(store)
    name = experiment_name(study, uri)
    if (experiment := client.get_experiment_by_name(name)) is None:
        artifacts = None if is_served(uri) else (records_folder(store) / ARTIFACTS).as_uri()
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return str(client.create_experiment(name, artifacts, kind))
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)
