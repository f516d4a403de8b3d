"""Checks each neural parser on a GPU against the CPU, and finds the best `gpu_share`.

    python -m benchmarks.gpu [--device cuda] [--shares 1 0.5 0.25 0.125]

It needs no Ray, no data and no download: the treebank is generated, and so is an encoder of the
size of BERT base, with random weights, unless `--encoder` names a real one. It ends within
`--minutes`, and says what it had no time for. It exits with 1 if a check fails.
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

import numpy as np
import torch

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.sentence import Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.cluster.machine import usable_cpus
from parsesweep.parsers.devices import card, device_fault
from parsesweep.parsers.encoders.pretrained.shards import portions
from parsesweep.parsers.encoders.pretrained.source import folder_of, identify
from parsesweep.parsers.encoders.pretrained.transformer import Transformer
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.protocol import Parser, Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS

NEURAL = [name for name, architecture in ARCHITECTURES.items() if architecture.uses_gpu]
SAME_MODEL_POINTS = 0.3
"""How far rounding may move the score of one model that parses on both devices."""
SAME_SETTINGS_POINTS = 3.0
"""The same for two trainings, which rounding sends apart as two seeds are."""
SAME_VECTORS = 0.01
"""How far an encoder's vectors may differ between the devices, as a share of the largest."""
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


def write_encoder(folder: Path, sentences: int) -> str:
    """It knows the generated words by their first three letters, and their other letters singly."""
    import transformers

    words = sorted({word.lower() for tree in treebank(sentences)[0] for word in tree.words})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word[:3] for word in words)]
    pieces += [f"##{letter}" for word in words for letter in word[3:]]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig()).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def check_encoder(encoder: str | None, device: str, sentences: int) -> tuple[bool, list[str]]:
    """Whether the device's vectors are the CPU's, and the cells of the encoder's row."""
    with tempfile.TemporaryDirectory() as scratch:
        name = encoder or write_encoder(Path(scratch), sentences)
        identity, trees = identify(name), treebank(sentences)[0]
        on_cpu, moved = (
            Transformer(folder_of(name), identity.layer, Hardware.named(one), identity.spaced)
            for one in ("cpu", device)
        )
        text = [tree.words for tree in trees]
        expected, found = (one.encode(text[:20]).astype(np.float32) for one in (on_cpu, moved))
        good = bool(np.abs(found - expected).max() <= SAME_VECTORS * np.abs(expected).max())
        shards, began = list(portions(text)), time.time()
        words = sum(len(moved.encode(shard)) for shard in shards)
        frozen = words / (time.time() - began)
        windows = [moved.subwords.windows(shard)[0] for shard in shards]
        subwords = sum(len(window.ids) for own in windows for window in own)
        passes = sum(len(list(moved.passes(own))) for own in windows)
        del on_cpu, moved

        architecture, part, began = ARCHITECTURES["biaffine"], trees[: sentences // 5], time.time()
        settings = architecture.settings(epochs=1, encoder=name, finetune=True)
        architecture.implementation.train(
            settings, Training(part, [], lambda *_: {}, device=device)
        )
        tuned = sum(map(len, part)) / (time.time() - began)
    peak = "" if device == "cpu" else f"{torch.cuda.max_memory_reserved() / 2**30:.1f}"
    figures = [f"{figure:,.0f}" for figure in (frozen, subwords / passes, tuned)]
    return good, [encoder or "generated", *figures, peak, "agrees" if good else "DIFFERS"]


def run_encoder(pool: Pool, encoder: str | None, job: Job, deadline: float) -> bool:
    pending = pool.apply_async(check_encoder, [encoder, job.device, job.sentences])
    good, cells = pending.get(max(0, deadline - time.time()))
    print()
    header("Encoder", "Words/s", "Subwords a pass", "Words/s fine-tuning", "Peak GB", "")
    print("|", " | ".join(cells), "|", flush=True)
    return good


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
    return (
        3600 * rate / (USUAL_WORDS * ARCHITECTURES[job.name].settings().sized(USUAL_WORDS).epochs)
    )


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
    parser.add_argument("--encoder", help="a name on the hub or a folder; none leaves it out")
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
    if options.device != "cpu":
        print(f"{card().name}, {card().memory / 2**30:.0f} GB\n")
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
            agree = run_checks(pool, checks, deadline)
            if options.encoder != "none":
                agree &= run_encoder(pool, options.encoder, checks[0], deadline)
            passed = agree
            warming = [(timed, manager.Barrier(crowds[-1]))] * crowds[-1]
            pool.starmap_async(warm_up, warming, chunksize=1).get(max(0, deadline - time.time()))
            run_shares(pool, timed, crowds, options.seconds, deadline)
        except multiprocessing.TimeoutError:
            print(f"\nThe {options.minutes:g} minutes are over; the rest was not measured.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
