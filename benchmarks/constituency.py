"""CPU time, peak memory and F1 of pcfgla, and of the Berkeley parser if its jar is given.

    python -m benchmarks.constituency DATA [--jar BerkeleyParser-1.7.jar]

DATA holds train.mrg, dev.mrg and test.mrg. Function labels are stripped, and scores follow the
preset `pen`. Every training and parsing run is a process of its own, on one thread. Ours runs once
per seed, and then the Berkeley parser once.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.steps.constituency_steps import read
from parsesweep.datasets.labels import strip_functions
from parsesweep.datasets.readers.trees import read_trees
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.brackets import bracket_scores

Figures = dict[str, Any]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
COLUMNS = {
    "train_seconds": "training s",
    "dev_seconds": "dev scoring s",
    "train_megabytes": "training MB",
    "load_seconds": "loading s",
    "parse_seconds": "parsing s",
    "parse_megabytes": "parsing MB",
    "f1": "F1",
    "tagging_accuracy": "tagging",
    "gold_f1": "F1, gold tags",
    "gold_tagging_accuracy": "tagging, gold tags",
}


def measure(
    command: Sequence[object], work: Path, text: str = "", variables: Mapping[str, str] = ONE_THREAD
) -> tuple[Path, float, float]:
    """Runs a command on `text`: the file with its output, its CPU seconds and its peak MB."""
    given, output = work / "input", work / "output"
    given.write_text(text, encoding="utf-8")
    with given.open("rb") as stdin, output.open("wb") as stdout:
        environment = {**os.environ, **variables}
        process = subprocess.Popen(
            list(map(str, command)), stdin=stdin, stdout=stdout, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed with status {process.returncode}: {' '.join(map(str, command))}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, usage.ru_utime + usage.ru_stime, megabytes


def step(work: Path, name: str, **arguments: object) -> Figures:
    """One function of `constituency_steps`, with a Numba cache that only this benchmark fills."""
    script = Path(__file__).parent / "steps/constituency_steps.py"
    variables = {**ONE_THREAD, "NUMBA_CACHE_DIR": str(work / "numba")}
    request = json.dumps(arguments, default=str)
    output, seconds, megabytes = measure([sys.executable, script, name], work, request, variables)
    figures = json.loads(output.read_text(encoding="utf-8"))
    return {**figures, f"{name}_process_seconds": seconds, f"{name}_megabytes": megabytes}


def run_pcfgla(options: argparse.Namespace, work: Path, seed: int) -> Figures:
    model = work / "model"
    trained = step(work, "train", data=options.data, model=model, seed=seed, cycles=options.cycles)
    return trained | step(work, "parse", trees=options.data / f"{options.on}.mrg", model=model)


def run_berkeley(options: argparse.Namespace, work: Path) -> Figures:
    """Its times are those of the whole process, the start of the JVM included."""
    java = ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp", options.jar]
    package = "edu.berkeley.nlp.PCFGLA"
    figures: Figures = {}
    grammar = options.berkeley_grammar or work / "berkeley"
    if not options.berkeley_grammar:
        command = [*java, f"{package}.GrammarTrainer", "-treebank", "SINGLEFILE"]
        command += ["-path", options.data / "train.mrg", "-out", grammar]
        command += ["-SMcycles", options.cycles, "-randSeed", options.seeds[0]]
        _, figures["train_seconds"], figures["train_megabytes"] = measure(command, work)
    gold = read(options.data / f"{options.on}.mrg")
    escapes = str.maketrans({"(": "-LRB-", ")": "-RRB-"})
    text = "".join(" ".join(sentence.words).translate(escapes) + "\n" for sentence in gold)
    output, figures["parse_seconds"], figures["parse_megabytes"] = measure(
        [*java, f"{package}.BerkeleyParser", "-gr", grammar], work, text
    )
    scores = bracket_scores(gold, [strip_functions(s, TreeSettings()) for s in read_trees(output)])
    return figures | {key: scores[key] for key in ("f1", "tagging_accuracy")}


def show(name: str, figures: Figures) -> None:
    cells = (
        f"{figures[key]:.{0 if 'megabytes' in key else 1 if 'seconds' in key else 2}f}"
        if key in figures
        else ""
        for key in COLUMNS
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def run(options: argparse.Namespace, work: Path) -> None:
    words = sum(map(len, read(options.data / f"{options.on}.mrg")))
    cold, warm = (step(work, "warm_up")["warm_up_process_seconds"] for _ in range(2))
    print(f"Compilation {cold - warm:.1f} s; start-up and a tiny trial {warm:.1f} s.\n")
    print(f"| | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")
    runs = []
    for seed in options.seeds:
        runs.append(run_pcfgla(options, work, seed))
        show(f"pcfgla, seed {seed}", runs[-1])
    mean = {
        key: (statistics.median if key.endswith(("seconds", "bytes")) else statistics.mean)(
            figures[key] for figures in runs
        )
        for key in COLUMNS
    }
    show("pcfgla: median time, mean score", mean)
    peer = run_berkeley(options, work) if options.jar else {}
    if peer:
        show("Berkeley", peer)

    print(f"\npcfgla parses {words / mean['parse_seconds']:.0f} words a second.")
    ours = {"train": mean["train_seconds"], "parse": mean["load_seconds"] + mean["parse_seconds"]}
    for key, task in (("train", "train"), ("parse", "load and parse")):
        if f"{key}_seconds" in peer:
            print(
                f"Berkeley takes {peer[f'{key}_seconds'] / ours[key]:.1f} times as long to {task}."
            )
    for seed, figures in zip(options.seeds, runs, strict=True):
        for phrase, count in figures["tally"].items():
            print(f"Seed {seed}, {phrase}: {count}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--on", choices=["dev", "test"], default="test", help="the trees to parse")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    parser.add_argument("--cycles", type=int, choices=range(8), default=5)
    parser.add_argument("--jar", type=Path, help="BerkeleyParser-1.7.jar; run with the first seed")
    parser.add_argument("--berkeley-grammar", type=Path, help="parse with this; do not train it")
    options = parser.parse_args()
    if options.berkeley_grammar and not options.jar:
        parser.error("--berkeley-grammar needs --jar")
    files = [options.data / f"{name}.mrg" for name in ("train", "dev", options.on)]
    for path in (*files, options.jar, options.berkeley_grammar):
        if path and not path.is_file():
            parser.error(f"{path} is not a file")
    try:
        with tempfile.TemporaryDirectory() as work:
            run(options, Path(work))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
