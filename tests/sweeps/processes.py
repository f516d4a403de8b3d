"""Commands in processes of their own, and what they leave in a store and in MLflow."""

import contextlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request

import psutil

from parsesweep.infra.store.contents import Store
from parsesweep.infra.tracking.client import import_mlflow
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import read_results
from tests.conftest import unavailable

PARSESWEEP = [sys.executable, "-m", "parsesweep"]
PATIENCE_SECONDS = 600


class Command:
    """A command in its own session, as under a terminal, with all the processes that it starts."""

    def __init__(self, log, *arguments, env=None, cwd=None):
        self.log = log
        with log.open("w") as output:
            self.process = psutil.Popen(
                [str(argument) for argument in arguments],
                stdout=output,
                stderr=subprocess.STDOUT,
                env=os.environ | (env or {}),
                cwd=cwd,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.started = {psutil.Process(self.process.pid)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self._note_children()
        for process in self.alive():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def alive(self):
        found = []
        for process in self.started:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        for turn in itertools.count():
            if condition():
                return
            if turn % 5 == 0:  # not each time, as it reads about every process of the machine
                self._note_children()
            assert time.monotonic() < deadline, self.log.read_text()
            assert self.process.poll() is None or condition(), self.log.read_text()
            time.sleep(0.1)

    def _note_children(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            self.started |= set(self.process.children(recursive=True))

    def finish(self, code):
        self.until(lambda: self.process.poll() is not None)
        assert self.process.returncode == code, self.log.read_text()
        assert not self.alive()
        return self.log.read_text()


def run(tmp_path, *arguments, code=0, env=None):
    with Command(tmp_path / "log", *arguments, env=env) as command:
        return command.finish(code)


def runs_of(out, study, uri=None):
    client = import_mlflow().MlflowClient(uri or f"sqlite:///{out / 'mlflow.db'}")
    runs = client.search_runs([client.get_experiment_by_name(study).experiment_id])
    (parent,) = (run for run in runs if "mlflow.parentRunId" not in run.data.tags)
    return client, parent, [run for run in runs if run is not parent]


def models_in(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("trials/*/model/*")}


def scores_in(out):
    store = Store.open(out)
    return [(r.axes, r.metrics) for r in read_results(Plan.load(store), store)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answer_from(port, path="/"):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        contextlib.suppress(OSError),
        opener.open(f"http://127.0.0.1:{port}{path}", timeout=5) as reply,
    ):
        return reply.read() or b" "


def finished_models_in(out):
    return {p: t for p, t in models_in(out).items() if (p.parents[1] / "trial.json").exists()}


def on_small_disk(folder, size):
    """A prefix for a command that alone sees `folder` as a disk of this size.

    What the disk holds at the end is copied to a folder whose name ends in `.kept`.
    """
    folder.mkdir()
    script = 'mount -t tmpfs -o size=$1 tmpfs "$0" || exit 99; shift; '
    script += '"$@"; status=$?; cp -a "$0" "$0.kept"; exit $status'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder, size]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        unavailable("needs a mount namespace")
    shutil.rmtree(f"{folder}.kept")
    return prefix
