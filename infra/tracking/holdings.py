"""Which of a store's models MLflow holds, and which of them are registered. Nothing is written."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..store.contents import Store
from .client import import_mlflow, without_credentials
from .database import ARTIFACTS, DATABASE, URI_VARIABLE, records_folder, tracking_uri
from .runs import KEY_TAG, STORE_TAG

WRAPPER = re.compile(
    r"MLmodel|conda\.yaml|python_env\.yaml|requirements\.txt|parsesweep-.*-py3-none-any\.whl"
)
"""The files that `packaging` puts beside a model's own."""


@dataclass(frozen=True)
class Holdings:
    runs: dict[str, list[str]] = field(default_factory=dict)
    """The ids of each trial's runs, by its key."""
    sources: str = ""
    """The run and the path of every version of a registered model."""

    def models(self, key: str) -> list[str]:
        """Where a trial's runs have its model, if that is below the folder of MLflow's records."""
        return [f"{ARTIFACTS}/{run}/artifacts/model" for run in self.runs.get(key, ())]

    def is_registered(self, key: str) -> bool:
        """Through one of its runs, or by the path of its folder."""
        return any(name in self.sources for name in (key, *self.runs.get(key, ())))


def holdings_of(store: Store) -> Holdings:
    if not os.environ.get(URI_VARIABLE) and not (records_folder(store) / DATABASE).exists():
        return Holdings()
    mlflow, uri = import_mlflow(), tracking_uri(store)
    runs: dict[str, list[str]] = {}
    try:
        client, view = mlflow.MlflowClient(uri, uri), mlflow.entities.ViewType.ALL
        query = f"tags.`{STORE_TAG}` = '{store.identity()}'"
        experiments = [one.experiment_id for one in _all(client.search_experiments, view)]
        for run in _all(client.search_runs, experiments, query, view):
            runs.setdefault(run.data.tags[KEY_TAG], []).append(run.info.run_id)
        versions = [f"{one.run_id} {one.source}" for one in _all(client.search_model_versions)]
    except Exception as error:
        reason = without_credentials(f"{type(error).__name__}: {error}").partition("\n")[0]
        cause = f"MLflow cannot say which models are registered ({reason.rstrip('. ')})"
        remedy = f"Nothing was removed. Check {URI_VARIABLE}, or run `parsesweep sync` first."
        raise InputError(cause, remedy, store.location) from None
    return Holdings(runs, "\n".join(versions))


def _all(search: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    found = search(*arguments)
    yield from found
    while found.token:
        found = search(*arguments, page_token=found.token)
        yield from found
