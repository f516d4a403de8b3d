"""The CPU time of the light commands: `--help`, and `score` on 50,000 sentences.

    python -m benchmarks.commands DATA

DATA is as for `python -m benchmarks`. Each test file is repeated, and scored against itself.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.sweeps.tasks.kinds import TASKS

SENTENCES = 50_000
REPEATS = 3


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def seconds_of(*arguments: str | Path) -> float:
    seconds = []
    for _ in range(REPEATS):
        began = _cpu_seconds()
        subprocess.check_output([sys.executable, "-m", "parsesweep", *arguments])
        seconds.append(_cpu_seconds() - began)
    return statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print(f"--help: {seconds_of('--help'):.2f} s")
    for kind, scorer in TASKS.items():
        test = read_sentences(data / kind / f"test{scorer.suffix}", TreeSettings(), Tally())
        sentences = list(itertools.islice(itertools.cycle(test), SENTENCES))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"gold{scorer.suffix}")
            path.write_text("".join(map(scorer.format, sentences)), encoding="utf-8")
            words = sum(map(len, sentences))
            for flags in ([], ["--set=align=true"])[: 1 + hasattr(scorer.settings, "align")]:
                seconds = seconds_of("score", path, path, *flags)
                print(f"{' '.join(['score', *flags])}, {kind}, {words:,} words: {seconds:.1f} s")


if __name__ == "__main__":
    main()
