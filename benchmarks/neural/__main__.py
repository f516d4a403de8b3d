"""`biaffine` and `span`, with and without an encoder, beside spaCy and SuPar; CPU seconds.

    python -m benchmarks.neural DATA WORK [--peers-python PYTHON]

DATA is as for `python -m benchmarks`. Each measurement is a process of its own on one thread.
WORK keeps the encoder's vectors and each finished measurement, so a run that was stopped goes on
where it was. Use a new WORK after changing the code.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.dependency import THREAD_LIMITS, run_spacy
from benchmarks.neural.systems import ENCODER, SYSTEMS
from benchmarks.neural.turns import RATES, side_by_side

HERE = Path(__file__).resolve().parent
SUPAR = {"biaffine": "dependency", "span": "constituency"}


def measure(name: str, seed: int, options: argparse.Namespace) -> dict[str, Any]:
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1")

    def ours(step: str, seed: object) -> list[str]:
        arguments = step, seed, options.data, options.work, options.encoder
        return [sys.executable, "-m", "benchmarks.neural.ours", *map(str, arguments)]

    if name == "spacy":
        data, python = options.data / "dependency", options.peers_python
        return run_spacy(argparse.Namespace(data=data, spacy_python=python, spacy_epochs=3), seed)
    if name.startswith("supar"):
        kind = name.removeprefix("supar-")
        commands = {
            n: ours(n, "rates") for n, s in SYSTEMS.items() if SUPAR[s.architecture] == kind
        }
        commands[name] = [options.peers_python, HERE / "supar_side.py", options.data / kind]
        return side_by_side(commands, environment)
    output = subprocess.check_output(ours(name, seed), text=True, env=environment)
    return json.loads(output.splitlines()[-1])


def show(runs: dict[str, list[dict[str, Any]]]) -> None:
    once = {name: found[0] for name, found in runs.items() if found and name not in SYSTEMS}
    print(
        "| | Seeds | Dev | Test | Range | Tagging | Run s | Of spaCy's | Training words/s "
        "| × SuPar | Parsing words/s | × SuPar | Peak MB |\n" + "|---" * 13 + "|"
    )
    for name, system in SYSTEMS.items():
        if not runs.get(name):
            continue
        values = {key: [run[key] for run in runs[name]] for key in runs[name][0]}
        mean = {key: statistics.mean(found) for key, found in values.items()}
        cells = [system.title, str(len(runs[name])), f"{mean['dev']:.2f}", f"{mean['test']:.2f}"]
        cells.append(f"{min(values['test']):.2f} to {max(values['test']):.2f}")
        cells.append(f"{mean['tagging']:.2f}" if "tagging" in mean else "")
        seconds, spacy = statistics.median(values["seconds"]), once.get("spacy")
        cells += [f"{seconds:.0f}", f"{seconds / spacy['three_epochs']:.2f}" if spacy else ""]
        supar = f"supar-{SUPAR[system.architecture]}"
        for key in RATES:
            if supar in once:
                ours, theirs = (once[supar][side][key] for side in (name, supar))
                cells += [f"{ours:,.0f}", f"{ours / theirs:.1f}"]
            else:
                cells += ["", ""]
        print("|", " | ".join(cells), f"| {max(values['peak']):,.0f} |")
    print()
    for name, found in once.items():
        own = found.get(name, found)
        print(f"{name}:", ", ".join(f"{key} {value:,.2f}" for key, value in own.items()))


def main() -> None:
    peers = ["spacy", *(f"supar-{kind}" for kind in SUPAR.values())]
    steps = ["encoding", *SYSTEMS, *peers, "tenfold"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--peers-python", type=os.path.abspath, help="has spaCy 3.8, SuPar 1.1.4")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--only", nargs="*", choices=steps)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    runs: dict[str, list[Any]] = {name: [] for name in steps}
    for seed in options.seeds:
        for name in runs if seed == options.seeds[0] else SYSTEMS:
            path = options.work / (f"{name}-{seed}.json" if name in SYSTEMS else f"{name}.json")
            wanted = options.only is None or name in options.only
            if wanted and not path.exists() and (options.peers_python or name not in peers):
                path.write_text(json.dumps(measure(name, seed, options)))
                print(path.stem, path.read_text(), file=sys.stderr, flush=True)
            if path.exists():
                runs[name].append(json.loads(path.read_text()))
    show(runs)


if __name__ == "__main__":
    main()
