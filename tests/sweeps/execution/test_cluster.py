"""Jobs on a real Ray cluster on loopback: a head that does not train, and two worker nodes."""

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
import torch
import yaml

from parsesweep.infra.provenance import provenance
from parsesweep.infra.store.contents import Store
from parsesweep.infra.store.places import below
from parsesweep.sweeps.plan.plan import Plan
from tests.conftest import ROOT
from tests.infra.buckets import gs_bucket
from tests.sweeps.own_parsers import CLASS
from tests.sweeps.processes import (
    PARSESWEEP,
    Command,
    answer_from,
    finished_models_in,
    free_port,
    models_in,
    on_small_disk,
    run,
    runs_of,
    scores_in,
)
from tests.sweeps.support import STUDY, cli, filled_store, write_study

# `ray start --address` refuses a cluster that is bound to loopback; this is what it would do.
NODE = """
import os, signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams
from parsesweep.infra.cluster.patience import LONGER_WAITS, agents_on_chosen_ports
params = RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", num_cpus=1, num_gpus=1,
                   object_store_memory=100_000_000, dashboard_agent_listen_port=0,
                   runtime_env_dir_name=f"code_of_{os.getpid()}", include_log_monitor=False)
os.environ.update(LONGER_WAITS)
with agents_on_chosen_ports():
    node = Node(params, head=False)
print("ready", flush=True)
signal.pause()
"""
RAY = [sys.executable, "-m", "ray.scripts.scripts"]
SMALL = STUDY.replace('["female", "male"]', '["female"]')
SMALL += "[evaluation]\ntest_on = 'female'\n[resources]\ngpus = 'never'\ncheckpoint_seconds = 0\n"
# Where the parser does not matter: this one spares each worker the loading of torch.
LIGHT = """name = "small"
treebanks.toy.generated = { sentences = 300, authors = 40 }
architectures.chain.python_class = "chains.py:Chain"
architectures.network.python_class = "chains.py:Network"
grid = { architecture = ["network", "chain"], train_on = "generic", seed = 1 }
evaluation.test_on = "generic"
"""


def write_light_study(folder, text=LIGHT):
    (folder / "chains.py").write_text(f"{CLASS}\n\nclass Network(Chain):\n    uses_gpu = True\n")
    return write_study(folder, text)


@dataclass
class Cluster:
    folder: Path
    checkout: Path
    address: str
    jobs: str
    nodes: list

    def submit(self, *arguments, variables=None):
        options = ["--address", self.jobs]
        options += ["--runtime-env-json", json.dumps({"env_vars": variables})] if variables else []
        command = [*RAY, "job", "submit", *options, *arguments]
        return Command(self.folder / "job", *command, cwd=self.checkout)

    def run(self, study, out, *changes):
        return [*PARSESWEEP, "run", study, "--out", out, "--address", self.address, *changes]


def training_on(node):
    found = []
    for process in node.process.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] if "ImplicitFunc.train" in " ".join(process.cmdline()) else []
    return found


def records_in(out):
    store = Store.open(out)
    return [store.trial(trial.key).record() for trial in Plan.load(store).trials]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The head starts in a copy of the checkout, which differs from it by a comment."""
    folder = tmp_path_factory.mktemp("cluster")
    checkout = folder / "checkout"
    for name in ("infra", "datasets", "parsers", "stats", "sweeps"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("parsesweep.py", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "sweeps/__init__.py").write_text("# the copy")
    (checkout / "small.toml").write_text(SMALL)
    write_light_study(checkout)
    port, jobs = free_port(), free_port()
    head = ["head", "--cpus=0", f"--port={port}", f"--jobs-port={jobs}"]
    head += ["--out", folder / "bare", "--study", "study.toml"]
    with contextlib.ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        env = {"HOME": home}
        head = stack.enter_context(
            Command(folder / "head", *PARSESWEEP, *head, cwd=checkout, env=env)
        )
        head.until(lambda: "Ray runtime started" in head.log.read_text())
        assert answer_from(jobs, "/api/jobs/") is None
        variables = stack.enter_context(pytest.MonkeyPatch.context())
        variables.setenv("RAY_AUTH_TOKEN", Path(home, ".ray/auth_token").read_text().strip())
        nodes = []
        for name in ("a", "b"):
            command = Command(
                folder / name, sys.executable, "-c", NODE, f"127.0.0.1:{port}", env=env
            )
            nodes.append(stack.enter_context(command))
            command.until(lambda log=command.log: "ready" in log.read_text())
        yield Cluster(folder, checkout, f"127.0.0.1:{port}", f"http://127.0.0.1:{jobs}", nodes)
        listening = [c for p in head.alive() for c in p.net_connections() if c.status == "LISTEN"]
        assert {c.laddr.ip.removeprefix("::ffff:") for c in listening} <= {"127.0.0.1", "::1"}
        head.process.terminate()
        head.finish(0)


@pytest.fixture(scope="module")
def bare_job(cluster):
    """Its log. The head knows the study and the output."""
    with cluster.submit("sweeps/full.py") as job:
        return job.finish(0)


def test_the_bare_command_runs_on_a_head_started_in_the_checkout(cluster, bare_job):
    assert "2/2 trials" in bare_job and "planned 2, done 2, failed 0" in bare_job
    assert [r.info.status for r in runs_of(cluster.folder / "bare", "small")[2]] == ["FINISHED"] * 2


def test_declared_gpus_go_to_the_networks_only_if_torch_can_use_them(cluster, bare_job):
    real = torch.cuda.is_available()
    network, other = records_in(cluster.folder / "bare")
    assert other["provenance"]["device"] == "cpu"
    assert network["provenance"]["device"] == ("cuda" if real else "cpu")
    assert ("Torch cannot use the GPU" in bare_job) != real


@pytest.mark.parametrize("flags", [["--port=16379"], ["--jobs-port=10001"]])
def test_a_port_that_ray_keeps_for_itself_is_refused(flags):
    done = cli("head", *flags)
    assert done.code == 2 and "Ray keeps the ports 10001 to 19999" in done.err


def test_an_output_in_the_jobs_own_folder_is_refused_and_the_job_fails(cluster):
    with cluster.submit("--working-dir", ".", "--", "python", "sweeps/full.py", "--out=x") as job:
        assert "temporary folder" in job.finish(1)


def test_an_output_that_the_nodes_cannot_see_is_refused(cluster, tmp_path):
    command = cluster.run(write_study(tmp_path, SMALL), tmp_path / "out")
    log = run(tmp_path, *on_small_disk(tmp_path / "out", "9m"), *command, code=2)
    assert "cannot read and write" in log and "all nodes share" in log


def test_nodes_with_other_code_are_refused(cluster, tmp_path):
    command = cluster.run(write_study(tmp_path, SMALL), tmp_path / "out")[3:]
    path = f"import sys; sys.path.insert(0, {str(cluster.checkout)!r})"
    starter = sys.executable, "-c", f"{path}; from parsesweep.sweeps.cli import main; main()"
    with Command(tmp_path / "log", *starter, *command, cwd=tmp_path) as sweep:
        assert "runs other code" in sweep.finish(2)


def test_a_request_that_no_node_can_meet_ends_with_a_message(cluster, tmp_path):
    changes = "--set=resources.threads=2", "--set=resources.wait_minutes=0.03"
    command = cluster.run(write_study(tmp_path, SMALL), tmp_path / "out", *changes)
    assert "No node has offered 2 CPU(s)" in run(tmp_path, *command, code=1)


def as_kuberay_submits(job, address):
    """The script of its submitter pod, into which it pastes the entrypoint as it stands."""
    submit = f"ray job submit --address {address} --no-wait"
    return (
        f"if ! ray job status --address {address} weekly >/dev/null 2>&1 ; then "
        f"{submit} --submission-id weekly -- {job['entrypoint'].strip()} ; fi ; "
        f"ray job logs --address {address} --follow weekly"
    )


def test_the_schedules_own_commands_replicate_on_googles_storage(cluster, tmp_path):
    deploy = ROOT / "infra/deploy"
    study = write_light_study(tmp_path, LIGHT.replace('["network", "chain"]', '"chain"'))
    cron = (deploy / "weekly.crontab").read_text().splitlines()[-1].split(maxsplit=5)[5]
    image = dict(
        re.findall(r'(?m)^(?:ENV)? +([A-Z_]+)="?([^" \n]*)', (deploy / "Dockerfile").read_text())
    )
    image |= {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "HOME": tmp_path}
    image |= {name: os.environ.get(name, "") for name in ("RAY_AUTH_TOKEN", "PYTHONPATH")}
    bare = ["env", "-i", *(f"{name}={value}" for name, value in image.items())]
    with gs_bucket(tmp_path) as bucket:
        out = below(bucket, "weekly")
        variables = {"PARSESWEEP_STUDY": str(study), "PARSESWEEP_OUT": out}
        given = [f"{name}={value}" for name, value in variables.items()]
        given += [f"RAY_ADDRESS={cluster.address}", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0"]
        assert "no earlier run" in run(tmp_path, *bare, *given, "sh", "-c", cron)

        text = (deploy / "rayjob.yaml").read_text().replace("s3://BUCKET/weekly", out)
        # In the image, a job does not start in a checkout with other code, as this head's do.
        text = text.replace(" parsesweep run full", f" env -C {tmp_path} parsesweep run {study}")
        text = text.replace("=always", "=never")
        script = as_kuberay_submits(yaml.safe_load(text)["spec"], cluster.jobs)
        log = run(tmp_path, *bare, "bash", "-ce", script)
        assert "Trained 1 model" in log and "The rerun is identical." in log, log
        _, rerun = sorted(Store(out).place.listing())
        assert Store(out).place.read(f"{rerun}/diff.txt").startswith(b"The rerun is identical.")


def test_both_nodes_run_the_uploaded_code_and_no_killed_worker_or_node_loses_anything(
    cluster, tmp_path
):
    """It kills a node, so it comes last."""
    changes, out = ["grid.seed=[1,2,3,4,5,6]", "parsers.transition.epochs=25"], tmp_path / "out"
    script = "sweeps/full.py", *(f"--set={change}" for change in changes)
    variables = {"PARSESWEEP_OUT": str(out), "PARSESWEEP_STUDY": "small.toml"}
    first, second = cluster.nodes

    def both_are_midway():
        return len(list(out.glob("trials/*/checkpoint"))) >= 2 and all(
            map(training_on, cluster.nodes)
        )

    with cluster.submit("--working-dir", ".", "--", *script, variables=variables) as job:
        job.until(both_are_midway)
        job.until(lambda: [worker.kill() for worker in training_on(first)])
        job.until(lambda: len(list(out.glob("trials/*/trial.json"))) >= 2 and training_on(second))
        finished = finished_models_in(out)
        second.kill()
        assert "planned 6, done 6, failed 0" in job.finish(0)
    assert finished.items() <= models_in(out).items()
    assert any(record["resumed"] for record in records_in(out))
    (code,) = {record["provenance"]["code"] for record in records_in(out)}
    assert code != provenance()["code"]
    assert [r.info.status for r in runs_of(out, "small")[2]] == ["FINISHED"] * 6
    (tmp_path / "calm").mkdir()
    assert scores_in(out) == scores_in(
        filled_store(tmp_path / "calm", *changes, text=SMALL)[1].root
    )
