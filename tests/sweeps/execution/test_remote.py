"""A store on moto's S3 server, and a real MLflow server, both on loopback."""

import json
import signal
import sys
import time

import mlflow
import pytest

import parsesweep
from parsesweep.infra.errors import InputError
from parsesweep.infra.store import locks
from parsesweep.infra.store.contents import Store
from parsesweep.infra.store.places import below
from parsesweep.infra.tracking.database_file import make_fit
from parsesweep.sweeps.execution.reruns import baseline_store
from parsesweep.sweeps.plan.plan import Plan
from tests.conftest import ROOT
from tests.infra.buckets import s3_bucket
from tests.sweeps.processes import (
    PARSESWEEP,
    Command,
    answer_from,
    free_port,
    runs_of,
    scores_in,
)
from tests.sweeps.support import STUDY, cli, filled_store, write_study


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with s3_bucket(tmp_path_factory.mktemp("moto")) as uri:
        yield uri


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def mlflow_port(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}"]
    command += ["--workers=1", f"--backend-store-uri=sqlite:///{tmp_path}/mlflow.db"]
    make_fit(tmp_path / "mlflow.db", mlflow)
    variables = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with Command(tmp_path / "server", *command, env=variables, cwd=tmp_path) as server:
        server.until(lambda: answer_from(port, "/health"))
        yield port


def test_a_sweep_on_s3_outlasts_its_mlflow_server_and_registers_the_best_model(
    bucket, mlflow_port, tmp_path, monkeypatch, few_figures
):
    """The sweep reaches the server through a relay, whose end is the outage."""
    out, port = below(bucket, "weekly/study"), free_port()
    uri = f"http://me:hush@127.0.0.1:{mlflow_port}"
    text = "register = true\n" + STUDY.replace("epochs = 2", "epochs = 8")
    text += "[resources]\ncpus = 1\n"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    command = [*PARSESWEEP, "run", write_study(tmp_path, text), "--out", out]

    def has_a_curve():
        client = mlflow.MlflowClient(uri)
        found = client.get_experiment_by_name("small")
        return found and client.search_runs([found.experiment_id], "metrics.dev_las > 0")

    program = ROOT / "tests/infra/refusing_proxy.py"
    with Command(tmp_path / "relay", sys.executable, program, port, mlflow_port) as relay:
        relay.until(lambda: answer_from(port, "/health"))
        relayed = {"MLFLOW_TRACKING_URI": f"http://me:hush@127.0.0.1:{port}"}
        with Command(tmp_path / "log", *command, env=relayed) as sweep:
            sweep.until(has_a_curve)
            relay.kill()
            assert "lease ends in" in cli(*command[3:]).err
            log = sweep.finish(0)
    assert "planned 4, done 4, failed 0" in log and "MLflow is behind" in log
    assert "hush" not in log

    store = Store.open(out)
    assert "Trained 0 model(s)" in cli(*command[3:]).out
    assert parsesweep.sync(out) is None
    client, parent, runs = runs_of(None, "small", uri)
    assert [found.info.status for found in runs] == ["FINISHED"] * 4
    assert client.list_artifacts(parent.info.run_id, "report")

    name = "small.toy.transition.length-matched.male.rare_threshold-0.data_seed-1"
    (version,) = client.search_model_versions(f"name = '{name}'")
    dev = {
        found.info.run_id: max(
            m.value for m in client.get_metric_history(found.info.run_id, "dev_las")
        )
        for found in runs
        if found.data.params["train_on"] == "male"
    }
    assert dev[version.run_id] == max(dev.values())
    model = mlflow.pyfunc.load_model(f"models:/{name}@best")
    assert model.predict(["a b c ."])[0].count("\troot\t") == 1

    assert json.loads(cli("status", out, "--json").out)["done"] == 4
    assert b"hush" not in (page := store.place.read("report/index.html")) and b"Findings" in page
    calm = filled_store(tmp_path, text=text)[1]
    assert scores_in(out) == scores_in(calm.root)
    assert parsesweep.diff(calm.root, out).verdict == "identical"
    assert baseline_store(out, calm, fresh=False).identity() == store.identity()

    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert cli("sync", out).code == 0
    assert store.root.is_relative_to(tmp_path / "cache")
    assert len(runs_of(store.root, "small")[2]) == len(Plan.load(store).trials)


def test_a_silent_drivers_lease_blocks_only_until_it_runs_out(bucket, tmp_path):
    out = below(bucket, "leased")
    holder = f"""
import time
from parsesweep.infra.store import contents, locks
locks.LEASE_SECONDS = 4
with contents.Store({out!r}).driving():
    print("held", flush=True)
    while True:
        time.sleep(0.1)
"""
    elsewhere = {"XDG_CACHE_HOME": str(tmp_path / "other-machine")}
    with Command(tmp_path / "log", sys.executable, "-c", holder, env=elsewhere) as driver:
        driver.until(lambda: "held" in driver.log.read_text())
        time.sleep(5)  # only its renewals hold it now
        with pytest.raises(locks.Taken), Store(out).driving():
            pass
        driver.process.suspend()
        time.sleep(5)
        with Store(out).driving():
            assert len(Store(out).place.listing(".leases")) == 1
            driver.process.resume()
            assert "lease ran out" in driver.finish(-signal.SIGINT)


def test_a_bucket_gets_the_checks_that_a_folder_gets(bucket):
    store = Store(below(bucket, "checked"))
    for command in ("status", "report", "sync", "ui"):
        assert "no parsesweep output is here" in cli(command, store.location).err
    store.place.write("report/mine.txt", b"mine")
    with pytest.raises(InputError, match="did not write"), store.driving():
        pass
    folder = store.trial("key")
    folder.finish_training({}, lambda model: (model / "weights").write_bytes(b"12345678"))
    with folder.local_model() as model:
        assert (model / "weights").read_bytes() == b"12345678"
    folder.put_file("model/weights", b"1234")
    assert folder.record() is None
    store.put_json("store.json", {"format": 99, "id": "x"})
    assert "too new" in cli("status", store.location).err
    with pytest.raises(InputError, match="cannot be reached"):
        Store(bucket.replace("runs", "no-such-bucket/x")).put_data(b"sentences")


@pytest.mark.parametrize(
    "uri", ["s3://key:hush@runs/x", "s3://runs/x?secret_key=hush", "ftp://hush"]
)
def test_credentials_and_unknown_uris_are_refused_without_being_shown(uri):
    with pytest.raises(InputError) as caught:
        Store(uri)
    assert "hush" not in str(caught.value)
