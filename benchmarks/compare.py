"""Time and peak memory of `parsesweep compare` for 50 treebanks, 3 systems and 5 seeds.

    python -m benchmarks.compare [--keep DIR] [--treebanks N]

Each gold file has 1,000 generated sentences. A prediction is the gold file with a random share
of its words mislabelled, or attached to the root.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll

ERROR_RATES = {"old": 0.2, "new": 0.19, "best": 0.17}
SEEDS = range(1, 6)


def spoilt(line: str, number: int) -> str:
    row = line.split("\t")
    if len(row) == 10:
        row[6:8] = row[6] if number % 2 else "0", "dep"
    return "\t".join(row)


def fill(folder: Path, treebanks: int) -> None:
    rng = np.random.default_rng(0)
    for name in ("gold", *ERROR_RATES):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number in range(1, treebanks + 1):
        sentences = generate(GeneratedSettings(sentences=1000, mean_length=18, seed=number))
        text = "".join(map(format_conll, sentences))
        (folder / f"gold/t{number}.conllu").write_text(text, encoding="utf-8")
        right = np.array(text.split("\n"), dtype=object)
        wrong = np.array([spoilt(line, n) for n, line in enumerate(right)], dtype=object)
        for system, rate in ERROR_RATES.items():
            for seed in SEEDS:
                lines = np.where(rng.random(len(right)) < rate, wrong, right).tolist()
                path = folder / f"{system}/t{number}-seed{seed}.conllu"
                path.write_text("\n".join(lines), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, help="make the files here, or use those that are")
    parser.add_argument("--treebanks", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        if not (folder / "gold").exists():
            fill(folder, options.treebanks)
        systems = [f"--system={name}={folder / name}" for name in ERROR_RATES]
        command = [sys.executable, "-m", "parsesweep", "compare", str(folder / "gold"), *systems]
        started = time.monotonic()
        process = subprocess.Popen([*command, f"--out={folder / 'out'}"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(process.returncode)
        seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        print(f"{seconds:.1f} s, {cpu:.1f} CPU s, {usage.ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
