"""What a sweep costs besides training, and what a second core brings.

    python -m benchmarks.sweep overhead [--trials 200 2000]
    python -m benchmarks.sweep cores [--trials 16]
    python -m benchmarks.sweep room --store DIR

`overhead` trains plain grammars on 40 generated sentences; `cores` trains full-size transition
parsers on generated data. CPU time is that of all processes, Ray's and MLflow's work included.
`room` holds a finished store's size against that of its models, data and report.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

STUDY = """
[treebanks.generated]
generated = {{ sentences = {sentences}, authors = 40 }}
[grid]
architecture = "{architecture}"
train_on = "all"
balance = "none"
seed = {seeds}
[evaluation]
test_on = "all"
[parsers.pcfgla]
cycles = 0
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    driver_megabytes: float


def sweep(architecture: str, sentences: int, trials: int, cores: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        study, seeds = Path(folder, "study.toml"), list(range(trials))
        study.write_text(STUDY.format(sentences=sentences, architecture=architecture, seeds=seeds))
        command = [sys.executable, "-m", "parsesweep", "run", str(study), "--out", f"{folder}/out"]
        allowed = sorted(os.sched_getaffinity(0))[:cores]
        began, cpu, peak = time.monotonic(), {}, 0
        driver = psutil.Popen(
            [*command, f"--set=resources.cpus={cores}"],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        while driver.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, driver.memory_info().rss)
                for process in (driver, *driver.children(recursive=True)):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            time.sleep(0.25)
        if driver.returncode:
            sys.exit(driver.returncode)
        return Cost(time.monotonic() - began, sum(cpu.values()), peak / 2**20)


def megabytes(store: Path, *patterns: str) -> float:
    """A file with several names counts once, as on the disk."""
    files = [path.stat() for pattern in patterns for path in store.glob(pattern) if path.is_file()]
    return sum({facts.st_ino: facts.st_size for facts in files}.values()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["overhead", "cores", "room"])
    parser.add_argument("--store", type=Path)
    parser.add_argument("--trials", type=int, nargs="+")
    options = parser.parse_args()
    if options.what == "room":
        whole = megabytes(options.store, "**/*")
        needed = megabytes(options.store, "trials/*/model/*", "data/*", "report/**/*")
        print(f"{whole:.1f} MB, of which {needed:.1f} MB are needed: {whole / needed:.2f} times")
        return
    sweep("transition" if options.what == "cores" else "pcfgla", 40, 1, 1)  # compiles the kernels
    if options.what == "cores":
        trials = (options.trials or [16])[0]
        one, two = (sweep("transition", 4000, trials, cores).seconds for cores in (1, 2))
        print(
            f"{trials} trials: {one:.0f} s on one core, {two:.0f} s on two: {one / two:.2f} times"
        )
        return
    idle = sweep("pcfgla", 40, 2, 2)
    print(
        f"2 trials: {idle.seconds:.0f} s, {idle.cpu_seconds:.0f} CPU s; "
        f"driver {idle.driver_megabytes:.0f} MB"
    )
    for trials in options.trials or [200, 2000]:
        cost = sweep("pcfgla", 40, trials, 2)
        further = (cost.cpu_seconds - idle.cpu_seconds) / (trials - 2)
        print(
            f"{trials} trials: {cost.seconds / trials:.3f} s and {cost.cpu_seconds / trials:.3f} "
            f"CPU s each ({further:.3f} without start-up); driver {cost.driver_megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
