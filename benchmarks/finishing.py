"""Whether the default training finishes learning: what three times as much of it gains.

    python -m benchmarks.finishing [--parsers NAME ...] [--treebanks NAME ...] [--seeds N ...]

The treebanks are the catalog's, and the default lengths were chosen on none of these four. Each is
shuffled once and cut into test, dev and training sentences; a smaller training set is part of the
larger. Models are trained and scored by the functions that a study's trials call. A network's
epochs are tripled, and so are `pcfgla`'s iterations of EM. The exit status is 1 if a gain, as the
mean over the seeds, is more than a point.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

from parsesweep.datasets.corpus.treebank import Treebank, load_treebank
from parsesweep.parsers.registry import ARCHITECTURES, Architecture
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.tasks.fitting import fit
from parsesweep.sweeps.tasks.kinds import TASKS
from parsesweep.sweeps.tasks.preprocessing import Preprocessing

TREEBANKS = "sl_rog", "da_cdt", "is_icepahc", "ja_keyaki"
LENGTHS = "epochs", "dev_every", "split_iterations", "merge_iterations", "smooth_iterations"
TEST, DEV = 1500, 200
MOST_GAIN = 1.0


def from_catalog(name: str) -> Treebank:
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(f'name = "finishing"\n[treebanks.{name}]\n', encoding="utf-8")
        return load_treebank(name, load_study(study).study.treebanks[name])


def run(
    architecture: Architecture, treebank: Treebank, size: int, values: dict[str, int]
) -> tuple[float, float, dict[str, int]]:
    """The test score, the CPU seconds of training, and the settings that gave its length."""
    task, steps = TASKS[architecture.kind], Preprocessing(treebank.spec.trees, False)
    sentences = random.Random(0).sample(treebank.sentences, len(treebank.sentences))
    test, dev, train = sentences[:TEST], sentences[TEST:][:DEV], sentences[TEST + DEV :][:size]
    if len(train) < size:
        sys.exit(f"{treebank.name} has too few sentences to train on {size:,}.")
    sets = task.training_trees(train, steps), task.training_trees(dev, steps)
    settings: Any = architecture.settings(**values)
    began = time.process_time()
    model, _ = fit(architecture, settings, steps, *sets)
    seconds = time.process_time() - began
    used = vars(architecture.capabilities.sized(settings, sum(map(len, train))))
    length = {name: used[name] or 1 for name in LENGTHS if name in used}
    return task.scores(test, model.parse(test).sentences, steps.trees)[task.metric], seconds, length


def gain(architecture: Architecture, treebank: Treebank, size: int, seeds: list[int]) -> float:
    """Prints a row of the table."""
    usual = [run(architecture, treebank, size, {"seed": seed}) for seed in seeds]
    scores, seconds, (length, *_) = zip(*usual, strict=True)
    tripled = {name: 3 * value for name, value in length.items()}
    longer = [run(architecture, treebank, size, tripled | {"seed": seed})[0] for seed in seeds]
    gains = [after - before for before, after in zip(scores, longer, strict=True)]
    cells = [f"`{architecture.name}`", treebank.name, f"{size:,}", str(length.get("epochs", ""))]
    cells += [f"{mean(seconds):.0f}", f"{mean(scores):.2f}", f"{mean(longer):.2f}"]
    cells += [f"{mean(gains):+.2f}", ", ".join(f"{one:+.2f}" for one in gains)]
    print(f"| {' | '.join(cells)} |", flush=True)
    return mean(gains)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("--parsers", nargs="+", choices=ARCHITECTURES, default=[*ARCHITECTURES])
    arguments.add_argument("--treebanks", nargs="+", default=TREEBANKS)
    arguments.add_argument("--sizes", nargs="+", type=int, default=[200, 500, 2000])
    arguments.add_argument("--seeds", nargs="+", type=int, default=[1, 2])
    options = arguments.parse_args()
    print("| Parser | Treebank | Sentences | Epochs | CPU s | Default | Tripled | Gain | By seed |")
    print("|---" * 9 + "|")
    gains = [
        gain(ARCHITECTURES[name], treebank, size, options.seeds)
        for treebank in map(from_catalog, options.treebanks)
        for name in options.parsers
        if ARCHITECTURES[name].kind in treebank.kinds
        for size in options.sizes
    ]
    sys.exit(max(gains, default=0) > MOST_GAIN)


if __name__ == "__main__":
    main()
