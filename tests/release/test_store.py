"""A store that the release made opens whole; README.md says how it was made."""

import contextlib
import csv
import gzip
import json
import math
import sqlite3

import pytest

import parsesweep
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.tracking.tracker import import_mlflow
from parsesweep.sweeps.tasks.kinds import TASKS
from tests.conftest import drawing_one_figure
from tests.release.archive import STORED, unpack_store

STUDY = STORED / "study.toml"
ARCHITECTURES = ["transition", "graph", "pcfgla", "chain", "flat"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Never written to."""
    return unpack_store(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    store = unpack_store(tmp_path_factory.mktemp("reported"))
    for path in (store / "report").iterdir():
        path.unlink()
    with drawing_one_figure():
        parsesweep.report(store)
    return store


def rows_of(store, name):
    with (store / "report" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def same(a, b):
    """The last digits of a float depend on the processor."""
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-12)
    except (TypeError, ValueError):
        return False


def changes(old, new, but=()):
    return {c: (old[c], new.get(c)) for c in old if c not in but and not same(old[c], new.get(c))}


def assert_same_file(released, store, name):
    before, now = rows_of(released, name), rows_of(store, name)
    assert list(now[0]) == list(before[0])
    for old, new in zip(before, now, strict=True):
        assert not changes(old, new), old


def test_it_reports_the_same_scores(released, reported):
    assert_same_file(released, reported, "results.csv")


def mlflow_records(store):
    """Each trial's run, with its params and metrics."""
    with contextlib.closing(sqlite3.connect(store / "mlflow.db")) as database:
        trials = "run_uuid NOT IN (SELECT run_uuid FROM tags WHERE value = 'study')"
        return [
            set(database.execute(query))
            for query in (
                "SELECT run_uuid, name, status FROM runs",
                f"SELECT run_uuid, key, value FROM params WHERE {trials}",
                f"SELECT run_uuid, key, value, step, timestamp FROM metrics WHERE {trials}",
            )
        ]


def test_running_it_again_trains_evaluates_and_records_nothing(released, tmp_path, few_figures):
    def written():
        files = store.glob("trials/**/*")
        return {path: path.stat().st_mtime_ns for path in files if path.is_file()}

    store = unpack_store(tmp_path / "store")
    before = written()
    outcome = parsesweep.run(STUDY, store)
    assert (outcome.trained, outcome.status.planned, outcome.status.done) == (0, 18, 18)
    assert outcome.mlflow_error is None
    added = written().keys() - before.keys()
    assert written().items() >= before.items() and {path.suffix for path in added} == {".items"}
    assert "no slices" not in str(outcome.report.screen)
    assert {"relation", "label", "training frequency"} <= {*outcome.report.where.by}
    assert_same_file(released, store, "results.csv")

    (runs, params, metrics), now = mlflow_records(released), mlflow_records(store)
    assert now[0] == runs and now[1] >= params and now[2] >= metrics
    names = {row[:2] for row in metrics}
    assert not [row for row in now[2] - metrics if row[:2] in names], "logged twice"


def stored_parses(store, architecture):
    """A trial's key, the kind and sentences of a test set, and the text that the release gave."""
    trials = json.loads((store / "plan.json").read_bytes())["trials"]
    kept = (trial for trial in trials if (store / "trials" / trial["key"] / "model").exists())
    trial = next(trial for trial in kept if trial["axes"]["architecture"] == architecture)
    folder, evaluation = store / "trials" / trial["key"], trial["evaluations"][0]
    record = json.loads((folder / f"evaluations/{evaluation['key']}.json").read_bytes())
    gold = unpack(gzip.decompress((store / f"data/{evaluation['test']}.gz").read_bytes()))
    text = gzip.decompress((folder / "predictions" / record["predictions"]).read_bytes()).decode()
    task = TASKS["constituency" if "trees" in trial["training"] else "dependency"]
    return trial["key"], task, gold, text


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_its_models_parse_the_same(released, architecture):
    key, task, gold, text = stored_parses(released, architecture)
    study = STUDY if architecture in ("chain", "flat") else None
    model = parsesweep.load_model(released / "trials" / key / "model", study=study)
    parses = model.parse(gold)
    assert "".join(map(task.format, parses.sentences)) == text
    assert not model.notes


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_its_models_parse_the_same_through_mlflow(tmp_path, monkeypatch, architecture):
    store = unpack_store(tmp_path)
    key, task, gold, text = stored_parses(store, architecture)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{store / 'mlflow.db'}")
    if architecture in ("chain", "flat"):
        monkeypatch.setenv("PARSESWEEP_PARSER_STUDY", str(STUDY))
    mlflow = import_mlflow()
    (run,) = mlflow.MlflowClient().search_runs(["1"], f"params.trial = '{key}'")
    model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    assert model.predict(["".join(map(task.format, gold))]) == [text]
