"""A store of neural parsers under halves, with its encodings, opens whole; see README.md."""

import pytest

import parsesweep
from parsesweep.infra.tracking.tracker import import_mlflow
from tests.release.archive import unpack_store
from tests.release.test_store import assert_same_file, stored_parses

pytestmark = pytest.mark.slow


@pytest.fixture
def store(tmp_path):
    return unpack_store(tmp_path / "store", "neural")


def test_running_it_again_trains_and_encodes_nothing(store, tmp_path, few_figures):
    def written():
        files = [*store.glob("trials/**/*"), *store.glob("encodings/**/*")]
        return {path: path.stat().st_mtime_ns for path in files if path.is_file()}

    before = written()
    assert any(path.suffix == ".safetensors" and "encodings" in path.parts for path in before)
    outcome = parsesweep.run(store / "neural.toml", store)
    assert (outcome.trained, outcome.status.done, outcome.mlflow_error) == (0, 8, None)
    added = written().keys() - before.keys()
    assert written().items() >= before.items() and {path.suffix for path in added} == {".items"}
    assert_same_file(unpack_store(tmp_path / "released", "neural"), store, "results.csv")


@pytest.mark.parametrize("architecture", ["biaffine", "span"])
def test_its_models_parse_the_same_directly_and_through_mlflow(store, monkeypatch, architecture):
    key, task, gold, text = stored_parses(store, architecture)
    parses = parsesweep.load_model(store / "trials" / key / "model").parse(gold)
    assert "".join(map(task.format, parses.sentences)) == text

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{store / 'mlflow.db'}")
    mlflow = import_mlflow()
    client = mlflow.MlflowClient()
    (run,) = client.search_runs(["1"], f"params.trial = '{key}'")
    (version,) = client.search_model_versions(f"run_id = '{run.info.run_id}'")
    model = mlflow.pyfunc.load_model(f"models:/{version.name}/{version.version}")
    assert model.predict(["".join(map(task.format, gold))]) == [text]
