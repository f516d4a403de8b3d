"""Checks each neural parser on a GPU against the CPU, and finds the best `gpu_share`.

    python -m benchmarks.gpu [--device cuda] [--shares 1 0.5 0.25 0.125]

It needs no Ray, no data and no download: the treebank is generated, and no encoder is used. It
ends within `--minutes`, and says what it had no time for. It exits with 1 if a check fails.
"""

import argparse
import functools
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.pool import Pool
from pathlib import Path
from threading import Barrier

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.sentence import Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.cluster.machine import usable_cpus
from parsesweep.parsers.devices import device_fault
from parsesweep.parsers.protocol import Parser, Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS

NEURAL = [name for name, architecture in ARCHITECTURES.items() if architecture.uses_gpu]
SAME_MODEL_POINTS = 0.3
"""How far rounding may move the score of one model that parses on both devices."""
SAME_SETTINGS_POINTS = 3.0
"""The same for two trainings, which rounding sends apart as two seeds are."""
USUAL_WORDS = 90_000
"""Trials per hour are for default settings on this many words, about 5,000 sentences."""
WORTH_SHARING = 1.1


@dataclass(frozen=True)
class Job:
    name: str
    device: str
    sentences: int
    epochs: int


@functools.cache
def treebank(sentences: int) -> tuple[list[Sentence], list[Sentence]]:
    trees = generate(GeneratedSettings(sentences=sentences * 3 // 2, authors=12))
    return [tree for number, tree in enumerate(trees) if number % 3], trees[::3]


def trained(job: Job) -> Parser:
    architecture = ARCHITECTURES[job.name]
    training = Training(treebank(job.sentences)[0], [], lambda *_: {}, device=job.device)
    settings = architecture.settings(epochs=job.epochs)
    return architecture.implementation.train(settings, training).parser


def check(job: Job) -> tuple[float, float, float]:
    """The scores of the CPU's model there and on the device, and of the device's own model."""
    architecture, test = ARCHITECTURES[job.name], treebank(job.sentences)[1]
    task = TASKS[architecture.kind]

    def score(parser: Parser) -> float:
        found = parser.parse([sentence.without_tree() for sentence in test]).sentences
        return task.scores(test, found, TreeSettings())[task.metric]

    on_cpu = trained(Job(job.name, "cpu", job.sentences, job.epochs))
    with tempfile.TemporaryDirectory() as folder:
        on_cpu.save(Path(folder))
        moved = architecture.implementation.load(Path(folder), job.device)
    return score(on_cpu), score(moved), score(trained(job))


def words_per_second(job: Job, start: float, seconds: float) -> float:
    """Trains again and again from `start`, so that all workers are busy at the same time."""
    words, runs = job.epochs * sum(map(len, treebank(job.sentences)[0])), 0
    time.sleep(max(0, start - time.time()))
    began = time.time()
    while not runs or time.time() < start + seconds:
        trained(job)
        runs += 1
    return runs * words / (time.time() - began)


def warm_up(jobs: Sequence[Job], all_workers: Barrier) -> None:
    """Waits for the other workers, so that each gets one of these calls."""
    all_workers.wait()
    for job in jobs:
        treebank(job.sentences)
        trained(Job(job.name, job.device, 24, 1))


def header(*titles: str) -> None:
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")


def run_checks(pool: Pool, jobs: Sequence[Job], deadline: float) -> bool:
    header("Parser", "CPU", "Its model on the device", "Trained on the device", "")
    passed = True
    for job, pending in [(job, pool.apply_async(check, [job])) for job in jobs]:
        cpu, moved, own = pending.get(max(0, deadline - time.time()))
        good = abs(moved - cpu) <= SAME_MODEL_POINTS and abs(own - cpu) <= SAME_SETTINGS_POINTS
        passed &= good
        verdict = "agrees" if good else "DIFFERS"
        print(f"| {job.name} | {cpu:.2f} | {moved:.2f} | {own:.2f} | {verdict} |", flush=True)
    return passed


def trials_per_hour(pool: Pool, job: Job, at_once: int, seconds: float, deadline: float) -> float:
    arguments = job, time.time() + 0.2, seconds
    pending = pool.starmap_async(words_per_second, [arguments] * at_once, chunksize=1)
    rate = sum(pending.get(max(0, deadline - time.time())))
    return 3600 * rate / (USUAL_WORDS * ARCHITECTURES[job.name].settings().epochs)


def run_shares(
    pool: Pool, jobs: Sequence[Job], crowds: Sequence[int], seconds: float, deadline: float
) -> None:
    print(f"\nTrials per hour, at default settings on {USUAL_WORDS:,} words:\n")
    header("gpu_share", *(job.name for job in jobs))
    best, least_hours = 1, float("inf")
    for at_once in crowds:
        rates = [trials_per_hour(pool, job, at_once, seconds, deadline) for job in jobs]
        print(f"| {1 / at_once:.3g} |", " | ".join(f"{r:,.0f}" for r in rates), "|", flush=True)
        if (hours := sum(1 / rate for rate in rates)) * WORTH_SHARING < least_hours:
            best, least_hours = at_once, hours
    print(f"\nUnder [resources], set gpu_share = {1 / best:.3g}.")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cuda", help="cpu tries out the benchmark itself")
    parser.add_argument("--parsers", nargs="+", choices=NEURAL, default=NEURAL)
    parser.add_argument("--shares", nargs="+", type=float, default=[1, 0.5, 0.25, 0.125])
    parser.add_argument("--sentences", type=int, default=1500, help="to train on")
    parser.add_argument("--seconds", type=float, default=8, help="for each parser and share")
    parser.add_argument("--minutes", type=float, default=7.5)
    options = parser.parse_args(arguments)
    deadline = time.time() + 60 * options.minutes
    if not all(0 < share <= 1 for share in options.shares):
        parser.error("a share is above 0 and at most 1")
    if fault := device_fault(options.device):
        parser.error(f"the device {options.device} is not available ({fault})")
    asked = sorted({int(1 / share) for share in options.shares})
    crowds = [at_once for at_once in asked if at_once <= usable_cpus()] or [1]
    if crowds != asked:
        print(f"Each trial needs a core too, so at most {usable_cpus()} run at once.\n")
    context = multiprocessing.get_context("spawn")
    with context.Pool(crowds[-1]) as pool, context.Manager() as manager:
        checks, timed = (
            [Job(name, options.device, options.sentences, epochs) for name in options.parsers]
            for epochs in (3, 1)
        )
        passed = False
        try:
            passed = run_checks(pool, checks, deadline)
            warming = [(timed, manager.Barrier(crowds[-1]))] * crowds[-1]
            pool.starmap_async(warm_up, warming, chunksize=1).get(max(0, deadline - time.time()))
            run_shares(pool, timed, crowds, options.seconds, deadline)
        except multiprocessing.TimeoutError:
            print(f"\nThe {options.minutes:g} minutes are over; the rest was not measured.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
