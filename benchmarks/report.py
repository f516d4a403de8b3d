"""Time and peak memory of `parsesweep report` for 1,008 trials with 5,000 sentences a test set.

    python -m benchmarks.report [--keep DIR]

The data is generated and the counts are drawn at random: no model is trained.
"""

import argparse
import dataclasses
import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.provenance import provenance
from parsesweep.infra.store.contents import Store
from parsesweep.stats.scoring.attachment import COLUMNS, AttachmentScoring
from parsesweep.stats.scoring.breakdown import arc_breakdown
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan

TEST_SENTENCES = 5000
TREEBANK = """
[treebanks.{name}]
generated = {{ language = "head-{name}", sentences = 32000, authors = 4000 }}
min_test_sentences = 5600
"""
GRID = f"""
[grid]
architecture = ["transition", "graph"]
balance = ["garimella", "length-matched"]
rare_threshold = [0, 1, 5]
seed = {list(range(1, 15))}
"""


def fill(folder: Path) -> None:
    study, store = folder / "study.toml", Store(folder / "out")
    study.write_text("".join(TREEBANK.format(name=name) for name in ("initial", "final")) + GRID)
    with store.driving():
        plan = make_plan(load_study(study), store.put_data)

    @functools.cache
    def test_set(name: str) -> tuple[str, np.ndarray, dict[str, Any]]:
        lines = store.get_data(name).splitlines(keepends=True)[:TEST_SENTENCES]
        gold = unpack(content := b"".join(lines))
        assert len(gold) == TEST_SENTENCES
        record = {"tally": {}, "breakdown": arc_breakdown(gold, gold, AttachmentScoring())}
        return store.put_data(content), np.array(list(map(len, gold))), record

    rng = np.random.default_rng(0)
    for trial in plan.trials:
        place = store.trial(trial.key)
        place.finish_training({"tally": {}, "provenance": provenance()}, lambda model: None)
        for number, evaluation in enumerate(trial.evaluations):
            digest, lengths, record = test_set(evaluation.test)
            trial.evaluations[number] = dataclasses.replace(evaluation, test=digest)
            counts = dict.fromkeys(COLUMNS, lengths)
            counts |= {
                n: rng.binomial(lengths, 0.8) for n in ("uas", "las", "las_universal", "clas")
            }
            place.finish_evaluation(evaluation.key, record, counts)
    plan.save(store)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, help="make the store here, or use the one that is")
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        fill(options.fill)
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        if not (folder / "out/plan.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            # In a process of its own, since a child's peak memory starts from its parent's.
            subprocess.run(
                [sys.executable, "-m", "benchmarks.report", "--fill", folder], check=True
            )
        started = time.monotonic()
        command = [sys.executable, "-m", "parsesweep", "report", str(folder / "out")]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(process.returncode)
        seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        figures = len(list(folder.glob("out/report/*.pdf")))
        print(
            f"{seconds:.1f} s, {cpu:.1f} CPU s, {usage.ru_maxrss / 1024:,.0f} MB, {figures} figures"
        )


if __name__ == "__main__":
    main()
