"""Whole sweeps in processes of their own, on real Ray and real MLflow."""

import os
import re
import shutil
import socket
import sys

import mlflow
import pandas as pd
import pytest

import parsesweep
from parsesweep.datasets.readers.conll import conll_sentences, format_conll
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.store.contents import Store
from parsesweep.stats.scoring.attachment import attachment_scores
from parsesweep.sweeps.plan.plan import Plan
from tests.conftest import ROOT, unavailable
from tests.sweeps.execution.linked_views import assert_means_agree
from tests.sweeps.processes import (
    PARSESWEEP,
    Command,
    answer_from,
    models_in,
    run,
    runs_of,
)
from tests.sweeps.support import NETWORK, cli, filled_store, train_without_ray


@pytest.fixture(scope="module")
def gender(shared, tmp_path_factory):
    """A cut of the gender study, run through sweeps/full.py with its network calls traced."""
    folder = tmp_path_factory.mktemp("gender")
    changes = ["grid.seed=[1,2]", "grid.train_on=[female,male]", "grid.rare_threshold=0"]
    changes += ["grid.treebank=sl_rog", "treebanks.sl_rog.train_sentences=200"]
    changes += [f"parsers.{a}.{s}" for a in ("transition", "graph") for s in NETWORK.splitlines()]
    changes += ["parsers.transition.batch_transitions=64"]
    arguments = ["--out", folder / "out", *(f"--set={change}" for change in changes)]
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", "-o", folder / "trace"]
    trace += ["-e", "signal=none", "-e", "trace=connect,bind,sendto,sendmsg,sendmmsg"]
    (folder / "home").mkdir()
    env = {
        "PARSESWEEP_DATA": str(shared / "treebanks"),
        "PARSESWEEP_STUDY": "gender",
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "HOME": str(folder / "home"),
    }
    command = [*(trace if shutil.which("strace") else []), ROOT / "sweeps/full.py", *arguments]
    return folder, run(folder, *command, env=env), changes


def test_the_user_sees_progress_and_findings_but_not_rays_logs(gender):
    folder, output, *_ = gender
    assert "8/8 trials" in output and "planned 8, done 8, failed 0" in output
    assert "Is one group's text parsed better?" in output
    assert not re.search(
        r"INFO|WARN|Warning|Traceback|pid=|Trial \w+|Configuration|View det", output
    ), output
    results = pd.read_csv(folder / "out/report/results.csv")
    assert len(results) == 8 * 3 * 4 and set(results.language) == {"sl"}
    assert results.query("metric == 'las'").value.between(10, 90).all()


def test_nothing_is_contacted_or_opened_beyond_loopback(gender):
    folder = gender[0]
    if not (folder / "trace").exists():
        unavailable("needs strace")
    trace = (folder / "trace").read_text()
    addresses = set(re.findall(r'inet_(?:addr|pton)\([^"]*"([^"]+)"', trace))
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in trace
    assert not list((folder / "home").glob("*ray*")) + list((folder / "home").glob(".ray*"))


def test_mlflow_has_a_run_per_trial_with_params_curves_scores_and_the_report(gender):
    out = gender[0] / "out"
    client, parent, runs = runs_of(out, "gender")
    store = Store.open(out)
    trials = {trial.key: trial for trial in Plan.load(store).trials}
    assert sorted(found.data.params["trial"] for found in runs) == sorted(trials)
    results = pd.read_csv(out / "report/results.csv", dtype={"trial": str})
    for found in runs:
        trial = trials[found.data.params["trial"]]
        assert (found.info.status, found.data.tags["mlflow.parentRunId"]) == (
            "FINISHED",
            parent.info.run_id,
        )
        assert {
            name: str(value) for name, value in trial.axes.items()
        }.items() <= found.data.params.items()
        assert found.data.params["train_digest"] == trial.training["train"]
        assert "random" in found.data.tags["word_vectors"]
        history = client.get_metric_history(found.info.run_id, "dev_las")
        curve = store.trial(trial.key).record()["curve"]
        assert [(m.step, m.value) for m in history] == [(p["step"], p["dev_las"]) for p in curve]
        for row in results[results.trial == trial.key].itertuples():
            assert found.data.metrics[f"test_{row.test_on}_{row.metric}"] == pytest.approx(
                row.value
            )
    assert "report/index.html" in [
        a.path for a in client.list_artifacts(parent.info.run_id, "report")
    ]


def test_the_linked_view_shows_the_means_of_results_csv(gender):
    assert_means_agree(gender[0] / "out")


def test_a_model_from_mlflow_parses_to_its_recorded_score(gender, monkeypatch):
    out = gender[0] / "out"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{out / 'mlflow.db'}")
    store = Store.open(out)
    trials = {trial.key: trial for trial in Plan.load(store).trials}
    for found in {
        found.data.params["architecture"]: found for found in runs_of(out, "gender")[2]
    }.values():
        gold = unpack(store.get_data(trials[found.data.params["trial"]].evaluations[0].test))
        model = mlflow.pyfunc.load_model(f"runs:/{found.info.run_id}/model")
        (text,) = model.predict(["".join(map(format_conll, gold))])
        scores = attachment_scores(gold, conll_sentences(text.split("\n"), "parsed"))
        assert scores["las"] == found.data.metrics["test_female_las"]


def test_running_again_or_changing_test_set_and_scorer_trains_nothing(
    gender, tmp_path, catalog_data, few_figures
):
    """Ray's part in an evaluation without training is in test_failures.py."""
    folder, _, changes = gender
    shutil.copytree(folder / "out", out := tmp_path / "out")
    before = models_in(out)

    def run_with(changes, *flags):
        return cli("run", "gender", "--out", out, *(f"--set={c}" for c in changes), *flags).out

    assert "Trained 0 model(s)" in run_with(changes)
    changes = [*changes, "evaluation.test_on=all", "evaluation.punctuation=false"]
    assert "0 to train, 8 only to evaluate" in run_with(changes, "--dry-run")
    train_without_ray("gender", out, changes)
    assert parsesweep.sync(out) is None
    assert models_in(out) == before
    runs = runs_of(out, "gender")[2]
    assert len(runs) == 8
    assert all(
        {"test_male_las", "test_all_las.punctuation-False"} < set(r.data.metrics) for r in runs
    )


def test_ui_rebuilds_mlflow_from_the_store_and_serves_it_on_loopback(tmp_path):
    _, store = filled_store(tmp_path, "grid.architecture=pcfgla", "grid.seed=1")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        assert "is not free" in cli("ui", store.root, "--port", port).err
    path = "/api/2.0/mlflow/experiments/get-by-name?experiment_name=small"
    with Command(tmp_path / "log", *PARSESWEEP, "ui", store.root, "--port", port) as ui:
        ui.until(lambda: answer_from(port, path))
        assert {c.laddr.ip for p in ui.alive() for c in p.net_connections()} == {"127.0.0.1"}
        ui.process.terminate()
        assert f"127.0.0.1:{port}/#/experiments/1/runs?" in ui.finish(0)
    first, _ = runs_of(store.root, "small")[2]
    model = mlflow.pyfunc.load_model(f"{first.info.artifact_uri}/model")
    assert model.predict(["a b c ."])[0].startswith("(ROOT")
