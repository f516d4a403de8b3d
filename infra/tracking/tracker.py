"""Runs in MLflow. Every call may be repeated without doubling a run or a metric."""

import contextlib
import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..files import write_atomically
from ..processes import environment
from ..provenance import provenance
from ..quiet import forbid_outside_contact
from ..store.contents import Store
from ..store.locks import held
from ..store.places import Folder

_STORE_TAG = "parsesweep.store"
_KEY_TAG = "parsesweep.trial"
_STATE_TAG = "parsesweep.state"
_DATABASE = "mlflow.db"
_BATCH = 500
_MODEL_LIBRARIES = ("torch", "numpy", "numba", "safetensors", "conllu")


def tracking_uri(store: Store) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{store.root / _DATABASE}"


def without_credentials(text: str) -> str:
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"(?<=://)\S*@", "", text))


def mirroring(store: Store) -> contextlib.AbstractContextManager[None]:
    """Keeps out other writers of the same MLflow records. A URI's default ones are this user's."""
    private = store.is_remote and not os.environ.get("MLFLOW_TRACKING_URI")
    return held(Folder(store.root)) if private else store.driving()


def mlflow_name(name: str) -> str:
    return re.sub(r"[^\w.\- ]", "_", name)


def import_mlflow() -> Any:
    forbid_outside_contact()
    # MLflow would retry for a quarter of an hour, and a repeated request can double a run.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
    with environment({"MLFLOW_LOGGING_LEVEL": "ERROR"}):
        import mlflow
        import mlflow.pyfunc

    return mlflow


@dataclass
class _Run:
    id: str
    status: str
    state: str = ""
    steps: set[int] | None = field(default_factory=set)
    """The curve's steps that MLflow has; None until a run from before has been asked."""


class Tracker:
    """One store's runs in the experiment named after its study: a parent, and one per trial."""

    def __init__(self, store: Store, study: str) -> None:
        self._mlflow = import_mlflow()
        if not os.environ.get("MLFLOW_TRACKING_URI"):
            self._create_database(store.root / _DATABASE)
        self._client = self._mlflow.MlflowClient(tracking_uri(store), tracking_uri(store))
        self._store_id = store.identity()
        self._experiment = self._open_experiment(store, study)
        self._runs: dict[str, _Run] = {}
        page = None
        while True:
            query = f"tags.`{_STORE_TAG}` = '{self._store_id}'"
            found = self._client.search_runs([self._experiment], query, page_token=page)
            for run in found:
                tags = run.data.tags
                known = _Run(run.info.run_id, run.info.status, tags.get(_STATE_TAG, ""), None)
                self._runs[tags[_KEY_TAG]] = known
            if not (page := found.token):
                break
        self._parent = self._runs.get("study") or self._create("study", study, {})

    def _create_database(self, path: Path) -> None:
        """Elsewhere first: MLflow can never open a database whose creation was cut off."""
        if not path.exists():
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                self._mlflow.MlflowClient(f"sqlite:///{folder}/{_DATABASE}").search_experiments()
                write_atomically(path, Path(folder, _DATABASE).read_bytes())

    def _open_experiment(self, store: Store, study: str) -> str:
        experiment = self._client.get_experiment_by_name(study)
        if experiment is not None:
            return str(experiment.experiment_id)
        served = tracking_uri(store).startswith(("http", "databricks"))
        artifacts = None if served else (store.root / "mlartifacts").as_uri()
        kind = {"mlflow.experimentKind": "custom_model_development"}
        return str(self._client.create_experiment(study, artifacts, kind))

    def _create(self, key: str, name: str, tags: Mapping[str, str]) -> _Run:
        tags = {**tags, _STORE_TAG: self._store_id, _KEY_TAG: key}
        run = self._client.create_run(self._experiment, tags=tags, run_name=name)
        self._runs[key] = _Run(run.info.run_id, "RUNNING")
        return self._runs[key]

    def state(self, key: str) -> str:
        """What `close` was last told about this trial."""
        return self._runs[key].state if key in self._runs else ""

    def is_open(self, key: str) -> bool:
        return key in self._runs and self._runs[key].status == "RUNNING"

    def is_closed_with(self, key: str, state: str) -> bool:
        return self.state(key) == state and self._runs[key].status in ("FINISHED", "FAILED")

    def open(self, key: str, name: str, params: Mapping[str, object]) -> None:
        """Makes sure of a running run. Params cannot change in MLflow, so the first ones stay."""
        run = self._runs.get(key)
        known = {} if run is None else self._client.get_run(run.id).data.params
        run = run or self._create(key, name, {"mlflow.parentRunId": self._parent.id})
        if run.status != "RUNNING":
            self._client.update_run(run.id, status="RUNNING")
            run.status = "RUNNING"
        named = {mlflow_name(name): str(value) for name, value in params.items()}
        new = [self._mlflow.entities.Param(*item) for item in named.items() if item[0] not in known]
        if new:
            self._client.log_batch(run.id, params=new)

    def log_curve(self, key: str, points: Sequence[Mapping[str, float]]) -> None:
        run = self._runs[key]
        if run.steps is None and points:
            name = mlflow_name(next(name for name in points[-1] if name != "step"))
            run.steps = {metric.step for metric in self._client.get_metric_history(run.id, name)}
        new = [point for point in points if point["step"] not in (run.steps or ())]
        self._log(run, [(n, v, int(p["step"])) for p in new for n, v in p.items() if n != "step"])
        if run.steps is not None:
            run.steps.update(int(point["step"]) for point in new)

    def log_scores(self, key: str, scores: Mapping[str, float]) -> None:
        run = self._runs[key]
        known = self._client.get_run(run.id).data.metrics
        self._log(run, [(n, v, 0) for n, v in scores.items() if known.get(mlflow_name(n)) != v])

    def _log(self, run: _Run, values: Sequence[tuple[str, float, int]]) -> None:
        now = int(time.time() * 1000)
        metrics = [self._mlflow.entities.Metric(mlflow_name(n), v, now, s) for n, v, s in values]
        for start in range(0, len(metrics), _BATCH):
            self._client.log_batch(run.id, metrics=metrics[start : start + _BATCH])

    def log_model(self, key: str, model: Path, loader: str) -> None:
        """A pyfunc model at `runs:/<id>/model` that the module `loader` opens: it holds no code."""
        versions = provenance()["libraries"]
        requirements = [f"{name}=={versions[name].split('+')[0]}" for name in _MODEL_LIBRARIES]
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "model")
            self._mlflow.pyfunc.save_model(
                path, loader_module=loader, data_path=str(model), pip_requirements=requirements
            )
            self._client.log_artifacts(self._runs[key].id, path, "model")

    def register(self, key: str, name: str) -> None:
        """Points a registered model's alias `best` at this run's, as a new version if need be."""
        name, run = re.sub(r"[^\w.\-]", "_", name), self._runs[key]
        if not self._client.search_registered_models(f"name = '{name}'"):
            self._client.create_registered_model(name)
        versions = self._client.search_model_versions(f"name = '{name}' AND run_id = '{run.id}'")
        source = f"{self._client.get_run(run.id).info.artifact_uri}/model"
        version = (
            versions[0] if versions else self._client.create_model_version(name, source, run.id)
        )
        self._client.set_registered_model_alias(name, "best", version.version)

    def close(self, key: str, status: str, state: str, tags: Mapping[str, object]) -> None:
        run = self._runs[key]
        items = {**tags, _STATE_TAG: state}.items()
        entities = [self._mlflow.entities.RunTag(mlflow_name(n), str(v)[:4000]) for n, v in items]
        self._client.log_batch(run.id, tags=entities)
        self._client.set_terminated(run.id, status)
        run.status, run.state = status, state

    def close_study(self, status: str, report: Path) -> None:
        """Also ends the runs that a killed driver left running."""
        for run in self._runs.values():
            if run.status == "RUNNING" and run is not self._parent:
                self._client.set_terminated(run.id, "KILLED")
                run.status = "KILLED"
        if report.is_dir():
            self._client.log_artifacts(self._parent.id, str(report), "report")
        self._client.set_terminated(self._parent.id, status)
