"""One sweep on real Ray through all that can stop it. Each run adds a seed, and so has work."""

import contextlib
import json
import os
import re
import shutil
import signal
import sqlite3

import psutil
import torch

import parsesweep
from parsesweep.infra.store.contents import Store
from parsesweep.infra.tracking.client import import_mlflow
from parsesweep.infra.tracking.database_file import make_fit
from tests.sweeps.processes import (
    PARSESWEEP,
    Command,
    finished_models_in,
    models_in,
    on_small_disk,
    run,
    runs_of,
    scores_in,
)
from tests.sweeps.support import STUDY, cli, filled_store, plan_of, train_without_ray, write_study

EPOCHS = 20
LONG = STUDY.replace("epochs = 2", f"epochs = {EPOCHS}") + "[resources]\ncheckpoint_seconds = 0\n"
LONG = LONG.replace('architecture = "transition"', 'architecture = ["transition", "pcfgla"]')
ONE_CORE = {"SLURM_CPUS_ON_NODE": "1"}


class Sweep:
    def __init__(self, folder):
        self.folder, self.out, self.study = folder, folder / "out", write_study(folder, LONG)
        self.seeds = []

    def command(self, *changes):
        self.seeds.append(len(self.seeds) + 1)
        changes = (f"--set={change}" for change in (self.grid, *changes))
        return [*PARSESWEEP, "run", self.study, "--out", self.out, *changes]

    @property
    def grid(self):
        return f"grid.seed={self.seeds}"

    def trials(self):
        """Their folders, by seed."""
        trials = plan_of(self.folder, self.grid, text=LONG).trials
        in_order = sorted(trials, key=lambda trial: trial.axes["seed"])
        return [Store(self.out).trial(trial.key) for trial in in_order]

    def trained(self):
        return len(list(self.out.glob("trials/*/trial.json")))

    def is_running_in_mlflow(self):
        address = f"{(self.out / 'mlflow.db').as_uri()}?mode=ro"
        with (
            contextlib.suppress(sqlite3.OperationalError),
            contextlib.closing(sqlite3.connect(address, uri=True)) as database,
        ):
            return database.execute("SELECT 1 FROM runs WHERE status = 'RUNNING'").fetchone()

    def statuses(self):
        return sorted(found.info.status for found in runs_of(self.out, "small")[2])


def fill_the_disk(sweep):
    small = on_small_disk(sweep.out, "300k")
    log = run(sweep.folder, *small, *sweep.command(), code=1, env=ONE_CORE)
    assert "The disk is full" in log and "Traceback" not in log
    shutil.copytree(sweep.folder / "out.kept", sweep.out, dirs_exist_ok=True)


def terminate(sweep):
    """As in an allocation of one core on a Mac, where Ray counts a GPU."""
    before, machine = sweep.trained(), ONE_CORE | {"RAY_OVERRIDE_RESOURCES": '{"GPU": 1}'}
    make_fit(sweep.out / "mlflow.db", import_mlflow())  # or the trials might end before it is made
    with Command(sweep.folder / "log", *sweep.command(), env=machine) as driver:
        driver.until(lambda: sweep.trained() > before and sweep.is_running_in_mlflow())
        words = " ".join(w for p in driver.alive() if p.name() == "raylet" for w in p.cmdline())
        (ray_folder,) = set(re.findall(r"--temp_dir=(\S+)", words))
        driver.process.terminate()
        log = driver.finish(130)
    assert "CPU,1," in words and not os.path.exists(ray_folder)
    assert "Traceback" not in log and "SIGTERM" not in log
    assert ("Torch cannot use the GPU" in log) != torch.cuda.is_available()
    assert "RUNNING" not in [runs_of(sweep.out, "small")[1].info.status, *sweep.statuses()]


def press_ctrl_c(sweep):
    before, command = sweep.trained(), sweep.command()
    with Command(sweep.folder / "log", *command, env=ONE_CORE) as driver:
        driver.until(lambda: len(driver.started) > 5)
        assert "another parsesweep" in cli(*command[3:]).err
        driver.until(lambda: sweep.trained() > before)
        os.killpg(driver.process.pid, signal.SIGINT)
        assert "Traceback" not in driver.finish(130)


def kill_the_driver(sweep):
    stale = set(sweep.out.glob("trials/*/checkpoint"))
    with Command(sweep.folder / "log", *sweep.command("resources.cpus=2")) as driver:
        driver.until(lambda: set(sweep.out.glob("trials/*/checkpoint")) - stale)
        driver.process.kill()
        assert not psutil.wait_procs(driver.alive(), timeout=120)[1] or not driver.alive()


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])


def finish_despite_cut_files_and_a_failing_trial(sweep):
    command = sweep.command()
    *others, failed_before, never_begun, failing = sweep.trials()
    interrupted = [trial for trial in others if trial.load_checkpoint() and not trial.record()]
    never_begun.save_checkpoint(b"the start of a checkpoint")
    cut(never_begun.path / "checkpoint")
    cut(next(sweep.out.glob("trials/*/evaluations/*.npy")))
    failed_before.fail("It failed in an earlier run.", "")
    failing.path.mkdir()
    failing.model.touch()

    assert "FileExistsError" in run(sweep.folder, *command, code=1, env=ONE_CORE)
    status = json.loads(cli("status", sweep.out, "--json").out)
    assert (status["planned"], status["done"], status["failed"]) == (20, 19, 1)
    assert "FileExistsError" in status["failures"][0]["cause"]
    assert sweep.statuses() == ["FAILED"] + ["FINISHED"] * 19
    assert all(trial.record()["resumed"] for trial in interrupted)
    assert not never_begun.record()["resumed"] and not failed_before.failure()
    failing.model.unlink()
    failing.clear_failure()


def test_whatever_stops_it_the_sweep_ends_as_an_undisturbed_one(tmp_path):
    sweep = Sweep(tmp_path)
    for event in (
        *(fill_the_disk, terminate, press_ctrl_c, kill_the_driver),
        finish_despite_cut_files_and_a_failing_trial,
    ):
        finished = finished_models_in(sweep.out)
        event(sweep)
        assert finished.items() <= models_in(sweep.out).items()

    train_without_ray(sweep.study, sweep.out, [sweep.grid])
    assert parsesweep.sync(sweep.out) is None
    assert sweep.statuses() == ["FINISHED"] * 20
    client, _, runs = runs_of(sweep.out, "small")
    for found in runs:
        is_grammar = found.data.params["architecture"] == "pcfgla"
        curve = client.get_metric_history(found.info.run_id, "dev_f1" if is_grammar else "dev_las")
        steps = sorted(point.step for point in curve)
        assert steps and steps == (sorted(set(steps)) if is_grammar else [*range(1, EPOCHS + 1)])
    (tmp_path / "calm").mkdir()
    _, calm = filled_store(tmp_path / "calm", sweep.grid, text=LONG)
    assert scores_in(sweep.out) == scores_in(calm.root)
