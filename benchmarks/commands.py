"""How long the light commands take by the clock: `--help`, and `score` on 50,000 sentences.

    python -m benchmarks.commands DATA

DATA is as for `python -m benchmarks`. Each test file is repeated, and scored against itself.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Tally
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.sweeps.tasks.kinds import TASKS

SENTENCES = 50_000
REPEATS = 5


def seconds_of(*arguments: str | Path) -> float:
    seconds = []
    for _ in range(REPEATS):
        began = time.monotonic()
        subprocess.check_output([sys.executable, "-m", "parsesweep", *arguments])
        seconds.append(time.monotonic() - began)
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
            seconds = seconds_of("score", path, path)
        print(f"score, {kind}, {sum(map(len, sentences)):,} words: {seconds:.1f} s")


if __name__ == "__main__":
    main()
