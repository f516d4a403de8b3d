"""One measurement of ours, for `python -m benchmarks.neural`. Prints JSON."""

import dataclasses
import functools
import json
import resource
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.dependency import Stopwatch
from benchmarks.neural.systems import SYSTEMS, System
from benchmarks.scaling import copies
from parsesweep.datasets.readers.formats import read_sentences
from parsesweep.datasets.sentence import Sentence, Tally, TreeKind
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.parsers.capabilities import EncoderUse
from parsesweep.parsers.encoders.pretrained.encoder import Encoder
from parsesweep.parsers.encoders.pretrained.shards import pack_shard, portions
from parsesweep.parsers.encoders.pretrained.source import identify
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.protocol import Encodings, Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.tasks.kinds import TASKS
from parsesweep.sweeps.tasks.preprocessing import Preprocessing

TIMED_SENTENCES = 200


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
    """Encodes what WORK lacks, and then times one shard's worth of sentences of middling length."""
    from benchmarks.kernels import matrix_rate, seconds_of

    identity, sets = stored.identity, [part for kind in TASKS for part in read(data, kind)]
    encoder = Encoder(EncoderUse(stored.name, identity.layer, True), identity, Hardware.named())
    assert stored.folder is not None
    stored.folder.mkdir(exist_ok=True)
    sentences = sorted({s.words for part in sets for s in part}, key=lambda w: (len(w), w))
    encoder.encode_into(stored.folder, sentences)
    timed = sentences[len(sentences) * 2 // 3 :][:TIMED_SENTENCES]
    transformer = encoder.transformer
    weights = sum(w.numel() for name, w in transformer.named_parameters() if ".layer." in name)
    subwords = sum(len(window.ids) for window in transformer.windows(timed)[0])
    before, seconds = matrix_rate(), seconds_of(lambda: transformer.encode(timed))
    best = max(before, matrix_rate())
    return {
        "words": sum(map(len, sentences)),
        "words_per_second": sum(map(len, timed)) / seconds,
        "gflops": 2 * weights * subwords / seconds / 1e9,
        "matrix_gflops": best / 1e9,
        "share": 2 * weights * subwords / seconds / best,
        "peak": peak_megabytes(),
    }


def measure_run(
    system: System, seed: int, data: Path, stored: Encodings | None
) -> dict[str, float]:
    architecture = ARCHITECTURES[system.architecture]
    task, module = TASKS[architecture.kind], architecture.implementation
    train, dev, test = read(data, architecture.kind)
    score = functools.partial(task.scores, trees=TreeSettings())
    # The first use compiles the kernels and imports the optimiser.
    kind = type(
        module.train(architecture.settings(epochs=1), Training(train[:5], dev[:5], score)).parser
    )
    encoder = stored.name if stored else "none"
    settings = architecture.settings(seed=seed, gold_tags=system.gold_tags, encoder=encoder)
    whole, scoring = Stopwatch(), Stopwatch()
    with mock.patch.object(kind, "parse", scoring.wrap(kind.parse)):
        training = Training(train, dev, scoring.wrap(score), encodings=stored)
        trained = whole.wrap(module.train)(settings, training)
    began = time.process_time()
    on_dev, on_test = (
        trained.parser.parse([s.without_tree() for s in part]).sentences for part in (dev, test)
    )
    parsing = time.process_time() - began
    tags = [
        expected == found
        for gold, parsed in zip(test, on_test, strict=True)
        for expected, found in zip(gold.tags or (), parsed.tags or (), strict=True)
    ]
    return {
        "dev": score(dev, on_dev)[task.metric],
        "test": score(test, on_test)[task.metric],
        "seconds": whole.seconds,
        "train_rate": settings.epochs * sum(map(len, train)) / (whole.seconds - scoring.seconds),
        "parse_rate": sum(map(len, dev + test)) / parsing,
        "parameters": float(trained.facts["parameters"]),
        "peak": peak_megabytes(),
    } | ({} if system.gold_tags else {"tagging": 100 * sum(tags) / len(tags)})


def measure_tenfold(data: Path, stored: Encodings) -> dict[str, float]:
    """The memory of an epoch of `biaffine` on ten times the data, with no sentence repeated.
    Its stored vectors are generated: real ones take the same room, and most of an hour."""
    architecture, random = ARCHITECTURES["biaffine"], np.random.default_rng(1)
    train = read(data, architecture.kind)[0]
    large = [
        dataclasses.replace(s, words=(f"{number // len(train)}{s.words[0]}", *s.words[1:]))
        for number, s in enumerate(copies(train, 10))
    ]
    with tempfile.TemporaryDirectory() as folder:
        for portion in portions({sentence.words for sentence in large}):
            vectors = random.random((sum(map(len, portion)), stored.identity.width), np.float32)
            name, content = pack_shard(portion, vectors.astype(np.float16))
            Path(folder, name).write_bytes(content)
        generated = dataclasses.replace(stored, folder=Path(folder))
        score = functools.partial(TASKS[architecture.kind].scores, trees=TreeSettings())
        settings = architecture.settings(epochs=1, encoder=stored.name)
        architecture.implementation.train(settings, Training(large, [], score, encodings=generated))
    return {"words": sum(map(len, large)), "peak": peak_megabytes()}


def main(name: str, seed: str, data: str, work: str, encoder: str) -> None:
    if measure := {"encoding": measure_encoding, "tenfold": measure_tenfold}.get(name):
        print(json.dumps(measure(Path(data), encodings_in(Path(work), encoder))))
        return
    stored = encodings_in(Path(work), encoder) if SYSTEMS[name].encoder else None
    print(json.dumps(measure_run(SYSTEMS[name], int(seed), Path(data), stored)))


if __name__ == "__main__":
    main(*sys.argv[1:])
