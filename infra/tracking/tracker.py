"""Runs in MLflow. Every call may be repeated without doubling a run or a metric."""

import ast
import contextlib
import json
import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ..digests import digest
from ..store.contents import Store
from .artifacts import files_in, link_file, link_files
from .client import import_mlflow, open_experiment
from .database import (
    ARTIFACTS,
    URI_VARIABLE,
    is_served,
    move_artifacts,
    prepare_database,
    records_folder,
    tracking_uri,
)
from .entries import Entry
from .packaging import MODEL_DATA, Wrappers
from .runs import (
    CELL_TAG,
    COLUMNS_TAG,
    IN_PLAN_TAG,
    KEY_TAG,
    Curve,
    Run,
    Runs,
    as_text,
    is_same,
    points_of,
)
from .views import deal_pages

MAIN_SCORE = "score"
_PARENT = "study"
_PARENT_TAG = "mlflow.parentRunId"
_NOTE_TAG = "mlflow.note.content"
_OUR_NOTE_TAG = "parsesweep.note"
_STATE_TAG = "parsesweep.state"
_UPLOAD_TAG = "parsesweep.model"
_ALIAS = "best"


class Tracker:
    """One store's runs in the experiment named after its study: a parent, and one per trial.

    MLflow can change no param and remove no metric, so a run that has a wrong one is replaced.
    """

    def __init__(self, store: Store, study: str) -> None:
        self._mlflow, self._store, self._uri = import_mlflow(), store, tracking_uri(store)
        if not os.environ.get(URI_VARIABLE):
            prepare_database(store, self._mlflow)
        self._client = self._mlflow.MlflowClient(self._uri, self._uri)
        self._artifacts = records_folder(store) / ARTIFACTS
        self._wrappers = Wrappers(self._mlflow, self._artifacts / "shared")
        experiment = open_experiment(self._client, store, study)
        self._runs = Runs(self._mlflow, self._client, experiment, store.identity())
        self._parent = self._runs.hold(_PARENT) or self._runs.create(_PARENT, study, {})
        self._runs.set_deleted(self._parent, False)

    @property
    def changes(self) -> int:
        """How many writes it has taken to make MLflow show what it was told."""
        return self._runs.changes

    def record(self, entry: Entry) -> None:
        """Makes one run show the entry, and nothing that is at odds with it."""
        run = self._runs.hold(entry.key, lambda run: self._can_show(run, entry))
        if entry.status is None and (run is None or run.is_deleted):
            return
        run = self._named(run, entry.key, entry.name)
        main = {MAIN_SCORE: entry.scores[entry.main_score]} if entry.main_score else {}
        tags = {**entry.tags, "score_of": entry.main_score or "", IN_PLAN_TAG: "true"}
        tags |= {CELL_TAG: entry.cell, COLUMNS_TAG: "\n".join(entry.columns)}
        tags[_STATE_TAG] = entry.state
        curve = () if run.tags.get(_STATE_TAG) == entry.state else entry.curve
        self._runs.log(run, entry.params, {**entry.costs, **entry.scores, **main}, curve, tags)
        self._runs.set_status(run, entry.status or "KILLED")

    def _can_show(self, run: Run, entry: Entry) -> bool:
        if not _has_params(run, entry.params, entry.other_params):
            return False
        if MAIN_SCORE in run.metrics and not entry.main_score:
            return False
        for name, kept in run.metrics.items():
            score = entry.scores.get(name)
            if entry.is_untrue(name) if score is None else not is_same(kept, score):
                return False
        return run.tags.get(_STATE_TAG) == entry.state or all(
            is_same(self._runs.history(run, name).get(step, value), value)
            for name, value, step in points_of(entry.curve)
        )

    def _named(self, run: Run | None, key: str, name: str) -> Run:
        parent = {_PARENT_TAG: self._parent.id}
        run = run or self._runs.create(key, name, parent | {IN_PLAN_TAG: "true"})
        self._runs.set_deleted(run, False)
        self._runs.set_name(run, name)
        self._runs.log(run, tags=parent)
        return run

    def set_aside_the_rest(self, planned: Collection[str], loader: str) -> None:
        """After the last entry. Runs of `planned` trials that show none have been replaced.

        The others show trials that the store keeps from earlier plans, and are marked as such.
        """
        for run in self._runs.free():
            key = run.tags[KEY_TAG]
            if not run.is_deleted:
                self._runs.log(run, tags={IN_PLAN_TAG: "false"})
                self._runs.set_status(run, "KILLED" if run.status == "RUNNING" else run.status)
                self._runs.set_deleted(run, key in planned or key == _PARENT)
            folder, trial = self._folder_of(run), self._store.trial(key)
            if folder is None or self._store.is_remote:
                continue
            if trial.has_model():
                own = files_in(folder / "model") or self._wrappers.files(loader, {}, ())
                own = {name: path for name, path in own.items() if not name.startswith(MODEL_DATA)}
                link_files(own | files_in(trial.model, f"{MODEL_DATA}/"), folder / "model")
            elif trial.record():
                self._drop_model(run)

    def update_pages(self) -> None:
        """After the rest is set aside, so that a view that is open shows the new runs too."""
        deal_pages(self._runs)

    def is_open(self, key: str) -> bool:
        return key in self._runs.held and self._runs.held[key].status == "RUNNING"

    def open(
        self, key: str, name: str, params: Mapping[str, object], other_params: Collection[str] = ()
    ) -> None:
        """Makes sure of a running run with these params."""
        run = self._runs.hold(key, lambda run: _has_params(run, params, other_params))
        run = self._named(None if run is None or run.is_deleted else run, key, name)
        self._runs.set_status(run, "RUNNING")
        self._runs.log(run, params)

    def log_curve(self, key: str, points: Curve) -> None:
        self._runs.log(self._runs.held[key], curve=points)

    def log_model(
        self,
        key: str,
        model: Path,
        loader: str,
        params: Mapping[str, object] | None = None,
        libraries: Sequence[str] = (),
    ) -> None:
        """A pyfunc model at `runs:/<id>/model` that the module `loader` opens.

        `params` are those that `predict` takes, with their defaults.
        """
        run = self._runs.held[key]
        files = self._wrappers.files(loader, params or {}, libraries)
        self._put(run, "model", files | files_in(model, f"{MODEL_DATA}/"))
        self._runs.log(run, tags={_UPLOAD_TAG: run.tags.get(_STATE_TAG, "")})

    def has_uploaded(self, key: str, sizes: Mapping[str, int | None]) -> bool:
        """Whether the run has a copy of its present model. Never for links, which cost nothing."""
        run = self._runs.held[key]
        if self._folder_of(run) and not self._store.is_remote:
            return False
        listed = self._client.list_artifacts(run.id, f"model/{MODEL_DATA}")
        kept = {Path(file.path).name: file.file_size for file in listed}
        is_present = run.tags.get(_UPLOAD_TAG) == run.tags.get(_STATE_TAG)
        return is_present and sizes.items() <= kept.items()

    def drop_model(self, key: str) -> None:
        """Frees the room of a model that the store has dropped, unless it was registered."""
        self._drop_model(self._runs.held[key])

    def _drop_model(self, run: Run) -> None:
        folder = self._folder_of(run)
        if folder is None or not (folder / "model").exists():
            return
        if not self._client.search_model_versions(f"run_id = '{run.id}'"):
            link_files({}, folder / "model")

    def _folder_of(self, run: Run) -> Path | None:
        """Of its artifacts, if they lie with a store: then they lie with this one from now on."""
        if is_served(self._uri) or not run.artifact_uri.startswith("file:"):
            return None
        if not run.artifact_uri.endswith(f"/{ARTIFACTS}/{run.id}/artifacts"):
            return None
        folder = self._artifacts / run.id / "artifacts"
        if run.artifact_uri != folder.as_uri():
            move_artifacts(self._uri, run.artifact_uri, folder.as_uri())
            run.artifact_uri = folder.as_uri()
        return folder

    def _put(self, run: Run, name: str, files: Mapping[str, Path]) -> None:
        if folder := self._folder_of(run):
            link_files(files, folder / name)
        elif files:
            with _gathered(files) as gathered:
                self._client.log_artifacts(run.id, gathered, name)

    def register(self, key: str, name: str) -> None:
        """Points a registered model's alias `best` at this run's, as a new version if need be."""
        name, run = re.sub(r"[^\w.\-]", "_", name), self._runs.held[key]
        if not self._client.search_registered_models(f"name = '{name}'"):
            self._client.create_registered_model(name)
        versions = self._client.search_model_versions(f"name = '{name}' AND run_id = '{run.id}'")
        source = f"runs:/{run.id}/model"  # a path would not move with the store
        version = (
            versions[0] if versions else self._client.create_model_version(name, source, run.id)
        )
        self._client.set_registered_model_alias(name, _ALIAS, version.version)

    def unregister(self, name: str) -> None:
        """Takes the alias `best` from a name that stands for several models."""
        if self._client.search_registered_models(f"name = '{name}'"):
            self._client.delete_registered_model_alias(name, _ALIAS)

    def present_study(self, note: str, files: Mapping[str, Path]) -> None:
        """Gives the parent a description, unless it has the user's own, and top-level files."""
        parent, note = self._parent, as_text({_NOTE_TAG: note})[_NOTE_TAG]
        there = parent.tags.get(_NOTE_TAG, "")
        if not there or digest(there.encode()) == parent.tags.get(_OUR_NOTE_TAG):
            self._runs.log(parent, tags={_NOTE_TAG: note, _OUR_NOTE_TAG: digest(note.encode())})
        folder = self._folder_of(parent)
        for name, path in files.items():
            if folder and path.exists():
                link_file(path, folder / name)
            elif folder:
                (folder / name).unlink(missing_ok=True)
            elif path.exists():
                with _gathered({name: path}) as gathered:
                    self._client.log_artifacts(parent.id, gathered)

    def log_study(self, metrics: Mapping[str, float]) -> None:
        self._runs.log(self._parent, scores=metrics)

    def close_study(self, status: str, report: Path) -> None:
        """Also ends the runs that a killed driver left running."""
        for run in (*self._runs.held.values(), *self._runs.free()):
            if run.status == "RUNNING" and not run.is_deleted and run is not self._parent:
                self._runs.set_status(run, "KILLED")
        self._runs.set_status(self._parent, status)
        if report.is_dir():
            self._put(self._parent, "report", files_in(report))


def _has_params(run: Run, params: Mapping[str, object], others: Collection[str]) -> bool:
    """Or can still be given them."""
    wanted = as_text(params)
    return all(
        _listed(wanted[name]) == _listed(value) if name in wanted else name not in others
        for name, value in run.params.items()
    )


def _listed(text: str) -> str:
    """A setting that was a tuple when it was planned is a list once the plan has been stored."""
    if text.startswith(("(", "[", "{")):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            return json.dumps(ast.literal_eval(text))
    return text


@contextlib.contextmanager
def _gathered(files: Mapping[str, Path]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        link_files(files, Path(folder))
        yield folder
