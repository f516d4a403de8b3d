"""The CPU time to a verdict with a search and stages, beside a plain Ray Tune grid.

    python -m benchmarks.search_cost FOLDER [--budget 16]

Two thresholds of `transition` are compared on a UD treebank. The grid trains the same
candidates with ten seeds each, and scores each model on the dev and the test set. It reuses its
workers, and saves, tracks and reports nothing. The study is run before it and again after it. CPU
time is that of all processes. A slot is busy while Tune has a trial running in it.
With `--side study`, FOLDER holds a study.toml of your own, whose busy slots are measured.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest import mock

import tomlkit

import parsesweep
from benchmarks.process_time import cpu_seconds
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.cluster.session import ray_session, restore_home
from parsesweep.infra.store.contents import Store
from parsesweep.sweeps.execution.progress import SweepProgress
from parsesweep.sweeps.plan.plan import Plan

CORES = 2


def study_side(folder: Path) -> None:
    """`parsesweep.run`, with a note of when each trial starts and ends."""
    starts, ends = [], []

    class Timed(SweepProgress):
        def started(self, trial: Any) -> None:
            starts.append(time.monotonic())
            super().started(trial)

        def ended(self, trial: Any) -> None:
            ends.append(time.monotonic())
            super().ended(trial)

    with mock.patch("parsesweep.sweeps.commands.run.SweepProgress", Timed):
        outcome = parsesweep.run(folder / "study.toml", tempfile.mkdtemp(dir=folder))
    (folder / "latest").write_text(outcome.out)
    busy = (sum(ends) - sum(starts)) / (CORES * (max(ends) - min(starts)))
    readings = ", ".join(outcome.report.findings.query("primary").reading)
    print(f"{outcome.trained} trials, of {outcome.status.cpu_seconds:.0f} CPU s: {readings}")
    print(f"slots are {busy:.1%} busy from the first trial to the last")


def grid_side(folder: Path) -> None:
    store = Store.open((folder / "latest").read_text())
    trials = Plan.load(store).tested
    first = trials[0]
    names = first.training["train"], first.training["dev"], first.evaluations[0].test
    sets = [unpack(store.get_data(name)) for name in names]

    def trainable(config: dict[str, Any], sets: list[Any]) -> dict[str, float]:
        restore_home()
        from parsesweep.parsers.registry import ARCHITECTURES
        from parsesweep.sweeps.tasks.fitting import fit
        from parsesweep.sweeps.tasks.kinds import TASKS
        from parsesweep.sweeps.tasks.preprocessing import Preprocessing

        parser, steps, (train, dev, test) = ARCHITECTURES["transition"], Preprocessing(), sets
        model, _ = fit(parser, parser.settings(**config["settings"]), steps, train, dev)
        return {
            name: TASKS[parser.kind].scores(gold, model.parse(gold).sentences, steps.trees)["las"]
            for name, gold in (("dev", dev), ("test", test))
        }

    with ray_session(None, CORES):
        from ray import tune

        results = tune.Tuner(
            tune.with_parameters(trainable, sets=sets),
            param_space={"settings": tune.grid_search([t.training["settings"] for t in trials])},
            tune_config=tune.TuneConfig(reuse_actors=True),
            run_config=tune.RunConfig(storage_path=str(folder / "grid"), verbose=0),
        ).fit()
    print(f"{len(results)} trials, {results.num_errors} errors")


def seconds_of(side: str, folder: str) -> float:
    return cpu_seconds([sys.executable, "-m", __spec__.name, folder, "--side", side])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", type=int, default=16)
    parser.add_argument("--side", choices=["study", "grid"])
    options = parser.parse_args()
    if options.side:
        return (study_side if options.side == "study" else grid_side)(options.folder)
    files = {
        part: f"{options.folder.absolute()}/*{part}.conllu" for part in ("train", "dev", "test")
    }
    study = {
        "margin": 1.0,
        "treebanks": {"t": files},
        "grid": {"architecture": "transition", "rare_threshold": [0, 1], "seed": "auto"},
        "parsers": {"transition": {"epochs": 5}},
        "comparison": {"budget": options.budget},
        "resources": {"cpus": CORES},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(tomlkit.dumps(study))
        for side in ("study", "grid", "study"):
            print(f"{side}: {seconds_of(side, folder):.0f} CPU s in all\n", flush=True)


if __name__ == "__main__":
    main()
