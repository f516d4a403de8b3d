"""Times both dependency parsers beside spaCy's and UDPipe 1, on one thread, in CPU seconds.

    python -m benchmarks.dependency DATA [--spacy-python PYTHON] [--udpipe]

DATA holds train.conllu, dev.conllu and test.conllu. Every run is a fresh process with an empty
Numba cache, so that start-up and compilation are measured too. Ours run once per seed. The
peers run once; spaCy's speeds are medians over its epochs.
"""

import argparse
import dataclasses
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from parsesweep.datasets.readers.conll import read_conll
from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import architecture_named
from parsesweep.stats.scoring.attachment import attachment_scores

HERE = Path(__file__).resolve().parent
OURS = ("transition", "graph")
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS")
COLUMNS = {
    "startup": ("Start-up s", ".1f"),
    "compilation": ("Compilation s", ".1f"),
    "training": ("Training s", ".1f"),
    "dev_scoring": ("Dev scoring s", ".1f"),
    "train_rate": ("Train words/s", ",.0f"),
    "parse_rate": ("Parse words/s", ",.0f"),
    "peak": ("Peak MB", ",.0f"),
    "dev_las": ("Dev LAS", ".2f"),
    "test_las": ("Test LAS", ".2f"),
}


class Stopwatch:
    """Adds up the CPU time of the functions that it wraps."""

    seconds = 0.0

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            self.seconds += time.process_time() - start
            return result

        return timed


def read(data: Path, part: str) -> list[Sentence]:
    return list(read_conll(data / f"{part}.conllu"))


def measure_ours(name: str, data: Path, seed: int) -> dict[str, float]:
    architecture = architecture_named(name)
    module = architecture.implementation
    startup = time.process_time()
    train, dev, test = (read(data, part) for part in ("train", "dev", "test"))
    compilation, whole, scoring, parsing = Stopwatch(), Stopwatch(), Stopwatch(), Stopwatch()
    tiny = architecture.settings(epochs=1, word_dim=8, hidden_dim=8)
    warm = compilation.wrap(module.train)(tiny, Training(train[:5], dev[:5], attachment_scores))
    settings, kind = architecture.settings(seed=seed), type(warm.parser)
    with mock.patch.object(kind, "parse", scoring.wrap(kind.parse)):
        training = Training(train, dev, scoring.wrap(attachment_scores))
        trained = whole.wrap(module.train)(settings, training)
    parses = parsing.wrap(trained.parser.parse)([sentence.without_tree() for sentence in test])
    seconds = whole.seconds - scoring.seconds
    return {
        "startup": startup,
        "compilation": compilation.seconds,
        "training": seconds,
        "dev_scoring": scoring.seconds,
        "train_rate": trained.curve[-1]["step"] * trained.facts["training_words"] / seconds,
        "parse_rate": sum(map(len, test)) / parsing.seconds,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "dev_las": max(point["dev_las"] for point in trained.curve),
        "test_las": attachment_scores(test, parses.sentences)["las"],
    }


def in_new_process(command: list[str], message: Any = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"NUMBA_CACHE_DIR": cache}
        output = subprocess.check_output(
            command, input=json.dumps(message), text=True, env=environment, cwd=HERE.parent
        )
    return json.loads(output.splitlines()[-1])


def run_spacy(options: argparse.Namespace, seed: int) -> dict[str, float]:
    train, test = read(options.data, "train"), read(options.data, "test")
    message = {
        "seed": seed,
        "epochs": options.spacy_epochs,
        "train": [[s.words, s.tags, s.heads, s.relations] for s in train],
        "test": [[s.words, s.tags] for s in test],
    }
    result = in_new_process(
        [options.spacy_python, str(HERE / "steps/dependency_spacy.py")], message
    )
    scores = [
        attachment_scores(
            test,
            [
                dataclasses.replace(sentence, heads=tuple(heads), relations=tuple(relations))
                for sentence, (heads, relations) in zip(test, trees, strict=True)
            ],
        )["las"]
        for trees in result.pop("trees")
    ]
    print("spaCy's test LAS by epoch:", ", ".join(f"{las:.2f}" for las in scores), end="\n\n")
    return result | {"test_las": scores[-1]}


def run(name: str, options: argparse.Namespace, seed: int) -> dict[str, float]:
    if name == "spacy":
        return run_spacy(options, seed)
    command = [sys.executable, "-m", "benchmarks.dependency", str(options.data)]
    return in_new_process([*command, "--measure", name, "--seeds", str(seed)])


def summary(runs: list[dict[str, float]]) -> dict[str, float]:
    """Medians of the timings, and means of the scores."""
    return {
        key: (statistics.mean if key.endswith("las") else statistics.median)(r[key] for r in runs)
        for key in runs[0]
    }


def show(results: dict[str, dict[str, float]]) -> None:
    print("| System |", " | ".join(title for title, _ in COLUMNS.values()), "|")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for name, row in results.items():
        cells = (format(row[key], form) if key in row else "" for key, (_, form) in COLUMNS.items())
        print(f"| {name} |", " | ".join(cells), "|")
    if peer := results.get("spacy"):
        for name, row in ((name, results[name]) for name in OURS if name in results):
            train, parse = (row[key] / peer[key] for key in ("train_rate", "parse_rate"))
            share = (row["training"] + row["dev_scoring"]) / peer["three_epochs"]
            print(
                f"\n{name}: trains {train:.2f} and parses {parse:.2f} times as fast as spaCy;"
                f" a whole run takes {share:.2f} of the time of spaCy's first three epochs."
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("--systems", nargs="*", choices=OURS, default=OURS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3], help="one run per seed")
    parser.add_argument("--spacy-python", type=os.path.abspath, help="a Python with spaCy 3.8")
    parser.add_argument("--spacy-epochs", type=int, choices=range(3, 31), default=4, metavar="N")
    parser.add_argument("--udpipe", action="store_true", help="run UDPipe 1 too")
    parser.add_argument("--measure", choices=[*OURS, "udpipe"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure == "udpipe":
        from benchmarks.steps.dependency_udpipe import measure_udpipe

        print(json.dumps(measure_udpipe(options.data)))
        return
    if options.measure:
        print(json.dumps(measure_ours(options.measure, options.data, options.seeds[0])))
        return
    peers = ["spacy"] * bool(options.spacy_python) + ["udpipe"] * options.udpipe
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in (*options.systems, *peers)}
    for seed in options.seeds:
        for name in runs if seed == options.seeds[0] else options.systems:
            runs[name].append(run(name, options, seed))
            print(name, "seed", seed, json.dumps(runs[name][-1]), file=sys.stderr, flush=True)
    show({name: summary(results) for name, results in runs.items()})


if __name__ == "__main__":
    main()
