"""One sweep through a full disk, a killed driver, cut files and added seeds, on real Ray."""

import shutil

import psutil

from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.plan.plan import Plan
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
from tests.sweeps.support import STUDY, filled_store, write_study

LONG = (
    STUDY.replace("epochs = 2", "epochs = 10") + "[resources]\ncheckpoint_seconds = 0\ncpus = 2\n"
)


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])


def test_whatever_dies_the_sweep_ends_as_an_undisturbed_one(tmp_path):
    out, seeds = tmp_path / "out", "grid.seed=[1,2,3,4,5]"
    command = [*PARSESWEEP, "run", write_study(tmp_path, LONG), "--out", out]
    command += ["--set=grid.seed=[1,2,3,4]"]

    log = run(tmp_path, *on_small_disk(out, "800k"), *command, code=1)
    assert "The disk is full" in log and "Traceback" not in log
    shutil.copytree(tmp_path / "out.kept", out, dirs_exist_ok=True)
    finished = finished_models_in(out)

    def midway():
        fresh = [p for p in out.glob("trials/*/checkpoint") if p.parent not in stale]
        return fresh and len(finished_models_in(out)) > len(finished)

    stale = {path.parent for path in out.glob("trials/*/checkpoint")}
    with Command(tmp_path / "log", *command) as sweep:
        sweep.until(midway)
        sweep.process.kill()
        assert not psutil.wait_procs(sweep.alive(), timeout=120)[1] or not sweep.alive()
    assert finished.items() <= models_in(out).items()

    finished = finished_models_in(out)
    store = Store.open(out)
    folders = [store.trial(trial.key) for trial in Plan.load(store).trials]
    interrupted = [f for f in folders if f.load_checkpoint() and not f.record()]
    never_begun = next(f for f in reversed(folders) if not f.load_checkpoint() and not f.record())
    never_begun.save_checkpoint(b"the start of a checkpoint")
    cut(never_begun.path / "checkpoint")
    cut(next(out.glob("trials/*/evaluations/*.npy")))
    assert "planned 10, done 10, failed 0" in run(tmp_path, *command, f"--set={seeds}")

    assert finished.items() <= models_in(out).items()
    assert all(f.record()["resumed"] for f in interrupted) and not never_begun.record()["resumed"]
    client, _, runs = runs_of(out, "small")
    assert [found.info.status for found in runs] == ["FINISHED"] * 10
    for found in runs:
        curve = client.get_metric_history(found.info.run_id, "dev_las")
        assert sorted(point.step for point in curve) == list(range(1, 11))
    (tmp_path / "calm").mkdir()
    assert scores_in(out) == scores_in(filled_store(tmp_path / "calm", seeds, text=LONG)[1].root)
