"""How far each kernel is from this machine's matrix-multiply rate, on one thread.

    python -m benchmarks.kernels DATA

DATA is as for `python -m benchmarks`. For the networks, the operations are those of the matrix
products that were really run, and the time is that of the whole step. For the grammar they are
counted from the shapes of its rules.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch

from benchmarks.steps.kernels_grammar import grammar_steps
from parsesweep.datasets.readers.conll import read_conll
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.stats.scoring.attachment import attachment_scores

SENTENCES = 1500


def seconds_of(work: Callable[[], Any]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def matrix_rate() -> float:
    square = torch.rand(1024, 1024)
    return 2 * 1024**3 / min(seconds_of(lambda: torch.mm(square, square)) for _ in range(20))


def products_in(work: Callable[[], Any]) -> tuple[float, float]:
    """The operations in its matrix products, and their share of its time."""
    operations = inside = 0.0

    def counted(multiply: Callable[..., Any]) -> Callable[..., Any]:
        def run(left: torch.Tensor, right: torch.Tensor, **named: Any) -> Any:
            nonlocal operations, inside
            operations += 2 * left.numel() * right.shape[-1]
            began = time.perf_counter()
            product = multiply(left, right, **named)
            inside += time.perf_counter() - began
            return product

        return run

    with mock.patch.multiple(torch, mm=counted(torch.mm), bmm=counted(torch.bmm)):
        whole = seconds_of(work)
    return operations, inside / whole


def network_steps(data: Path) -> Iterator[tuple[str, float, float, float | None]]:
    train = list(read_conll(data / "train.conllu"))[:SENTENCES]
    test = [sentence.without_tree() for sentence in read_conll(data / "test.conllu")]
    for name in ("transition", "graph"):
        architecture = ARCHITECTURES[name]

        def fit(architecture: Any = architecture) -> Any:
            training = Training(train, [], attachment_scores)
            return architecture.implementation.train(architecture.settings(epochs=1), training)

        parser = fit().parser
        parser.parse(test[:5])
        for step, work in (("training", fit), ("parsing", lambda p=parser: p.parse(test))):
            operations, share = products_in(work)
            yield f"{name}, {step}", operations, seconds_of(work), share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    torch.set_num_threads(1)
    best = matrix_rate()
    print(f"Matrix-multiply rate: {best / 1e9:.1f} GFLOP/s (float32, 1024 x 1024)\n")
    print("| Kernel | GFLOP/s | Of the rate | Time in matrix products |\n|---|---|---|---|")
    for steps in (network_steps(data / "dependency"), grammar_steps(data / "constituency")):
        for name, operations, seconds, share in steps:
            rate, inside = operations / seconds, "" if share is None else f"{share:.0%}"
            print(f"| {name} | {rate / 1e9:.1f} | {rate / best:.0%} | {inside} |", flush=True)


if __name__ == "__main__":
    main()
