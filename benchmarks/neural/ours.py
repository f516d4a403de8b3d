"""One measurement of ours, for `python -m benchmarks.neural`. Prints JSON."""

import dataclasses
import functools
import json
import resource
import statistics
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from benchmarks.dependency import Stopwatch
from benchmarks.neural.systems import SYSTEMS, System
from benchmarks.neural.turns import take_part
from benchmarks.scaling import copies
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Sentence, Tally, TreeKind
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.capabilities import EncoderUse
from parsesweep.parsers.encoders.pretrained.encoder import Encoder
from parsesweep.parsers.encoders.pretrained.shards import pack_shard, portions
from parsesweep.parsers.encoders.pretrained.source import identify
from parsesweep.parsers.encoders.training import _Trainer
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.protocol import Encodings, Trained, Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS
from parsesweep.sweeps.tasks.preprocessing import Preprocessing

TIMED_ROUNDS, SENTENCES_A_ROUND, PRODUCTS_A_ROUND = 8, 100, 100


def read(data: Path, kind: TreeKind) -> list[list[Sentence]]:
    paths = (data / kind / f"{part}{TASKS[kind].suffix}" for part in ("train", "dev", "test"))
    sets = (list(read_sentences(path, TreeSettings(), Tally())) for path in paths)
    return [TASKS[kind].training_trees(trees, Preprocessing()) for trees in sets]


def encodings_in(work: Path, name: str) -> Encodings:
    identity = identify(name)
    return Encodings(name, identity, work / identity.key)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure_encoding(data: Path, stored: Encodings) -> dict[str, float]:
    """Encodes what WORK lacks, and then times sentences of middling length. Matrix products are
    timed in turns with them, since a shared host's speed changes from second to second."""
    from benchmarks.kernels import seconds_of

    identity, sets = stored.identity, [part for kind in TASKS for part in read(data, kind)]
    encoder = Encoder(EncoderUse(stored.name, identity.layer, True), identity, Hardware.named())
    assert stored.folder is not None
    stored.folder.mkdir(exist_ok=True)
    sentences = sorted({s.words for part in sets for s in part}, key=lambda w: (len(w), w))
    encoder.encode_into(stored.folder, sentences)
    timed = sentences[len(sentences) * 2 // 3 :][: TIMED_ROUNDS * SENTENCES_A_ROUND]
    transformer = encoder.transformer
    weights = sum(w.numel() for name, w in transformer.named_parameters() if ".layer." in name)
    subwords = sum(len(window.ids) for window in transformer.windows(timed)[0])
    square, seconds, products = torch.rand(1024, 1024), 0.0, []
    for start in range(0, len(timed), SENTENCES_A_ROUND):
        part = timed[start : start + SENTENCES_A_ROUND]
        seconds += seconds_of(functools.partial(transformer.encode, part))
        products += [seconds_of(lambda: square @ square) for _ in range(PRODUCTS_A_ROUND)]
    rate, product = 2 * weights * subwords / seconds, 2 * len(square) ** 3
    return {
        "words": sum(map(len, sentences)),
        "words_per_second": sum(map(len, timed)) / seconds,
        "gflops": rate / 1e9,
        "share_of_mean_product": rate * statistics.mean(products) / product,
        "share_of_fastest_product": rate * min(products) / product,
        "peak": peak_megabytes(),
    }


class Run:
    """A system with its data."""

    def __init__(self, system: System, data: Path, stored: Encodings | None) -> None:
        self.system, self._stored = system, stored
        self._architecture = ARCHITECTURES[system.architecture]
        self.task = TASKS[self._architecture.kind]
        self.train, self.dev, self.test = read(data, self._architecture.kind)
        self.score = functools.partial(self.task.scores, trees=TreeSettings())

    def fit(self, train: list[Sentence], dev: list[Sentence], **changes: object) -> Trained:
        encoder = self._stored.name if self._stored else "none"
        changes |= {"gold_tags": self.system.gold_tags, "encoder": encoder}
        training = Training(train, dev, self.score, encodings=self._stored)
        settings = self._architecture.settings(**changes)
        return self._architecture.implementation.train(settings, training)

    def warm_up(self) -> None:
        """The first use compiles the kernels and imports the optimiser."""
        self.fit(self.train[:5], self.dev[:5], epochs=1)


def measure_run(run: Run, seed: int) -> dict[str, float]:
    run.warm_up()
    whole = Stopwatch()
    parser = whole.wrap(functools.partial(run.fit, seed=seed))(run.train, run.dev).parser
    on_dev, on_test = (
        parser.parse([s.without_tree() for s in part]).sentences for part in (run.dev, run.test)
    )
    tags = [
        expected == found
        for gold, parsed in zip(run.test, on_test, strict=True)
        for expected, found in zip(gold.tags or (), parsed.tags or (), strict=True)
    ]
    return {
        "dev": run.score(run.dev, on_dev)[run.task.metric],
        "test": run.score(run.test, on_test)[run.task.metric],
        "seconds": whole.seconds,
        "peak": peak_megabytes(),
    } | ({} if run.system.gold_tags else {"tagging": 100 * sum(tags) / len(tags)})


def measure_rates(run: Run) -> None:
    """An epoch, and then dev and test twice. As for SuPar, the training data is prepared before."""
    run.warm_up()
    with mock.patch.object(_Trainer, "run_epoch", autospec=True, return_value=0.0) as put_off:
        parser = run.fit(run.train, [], epochs=1).parser
    trainer, text = put_off.call_args.args[0], [s.without_tree() for s in run.dev + run.test]

    def train() -> int:
        with parser.hardware.working():
            trainer.run_epoch(1)
        return sum(map(len, run.train))

    take_part(train, lambda: sum(len(s) for _ in range(2) for s in parser.parse(text).sentences))


def measure_tenfold(data: Path, stored: Encodings) -> dict[str, float]:
    """The memory of an epoch of `biaffine` on ten times the data, with no sentence repeated.
    Its stored vectors are generated: real ones take the same room, and most of an hour."""
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        generated = dataclasses.replace(stored, folder=Path(folder))
        run = Run(SYSTEMS["biaffine-encoder"], data, generated)
        large = [
            dataclasses.replace(s, words=(f"{number // len(run.train)}{s.words[0]}", *s.words[1:]))
            for number, s in enumerate(copies(run.train, 10))
        ]
        for portion in portions({sentence.words for sentence in large}):
            vectors = random.random((sum(map(len, portion)), stored.identity.width), np.float32)
            name, content = pack_shard(portion, vectors.astype(np.float16))
            Path(folder, name).write_bytes(content)
        run.fit(large, [], epochs=1)
    return {"words": sum(map(len, large)), "peak": peak_megabytes()}


def main(name: str, seed: str, data: str, work: str, encoder: str) -> None:
    """With "rates" for `seed`, the system takes turns with SuPar instead of making a whole run."""
    if measure := {"encoding": measure_encoding, "tenfold": measure_tenfold}.get(name):
        print(json.dumps(measure(Path(data), encodings_in(Path(work), encoder))))
        return
    stored = encodings_in(Path(work), encoder) if SYSTEMS[name].encoder else None
    run = Run(SYSTEMS[name], Path(data), stored)
    if seed == "rates":
        measure_rates(run)
    else:
        print(json.dumps(measure_run(run, int(seed))))


if __name__ == "__main__":
    main(*sys.argv[1:])
