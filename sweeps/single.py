"""One model without Ray: `train` and `parse`."""

import contextlib
import functools
import itertools
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal

from ..datasets.formats import read_sentences
from ..datasets.labels import strip_functions
from ..datasets.sentence import Sentence, Tally
from ..datasets.text import STANDARD_INPUT, find_files
from ..datasets.tree_settings import TreeSettings
from ..datasets.treebank import tree_kinds
from ..datasets.vectors import read_vectors
from ..infra.errors import InputError
from ..infra.files import replacing
from ..infra.settings import build
from ..parsers.own.lookup import find_architecture
from ..parsers.protocol import MODEL_FILE, Trained, Training
from ..parsers.registry import Architecture
from .models import Model, Preprocessing, check_tags, load_model
from .scorers import SCORERS
from .study import load_study

_SENTENCES_AT_ONCE = 2000
_STUDY_TABLES = ("architectures", "parsers", "grid")


@dataclass(frozen=True)
class _Inputs:
    """The settings of `train` that a study would give under its treebank or grid."""

    encoding: str | None = None
    bad_trees: Literal["error", "skip"] = "error"
    trees: TreeSettings = field(default_factory=TreeSettings)
    function_labels: bool = False
    vectors: str | None = None


def train(
    arch: str,
    train: str | Path,
    dev: str | Path,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    threads: int = 1,
    device: str = "cpu",
    report: Callable[[int, Mapping[str, float]], None] = lambda step, metrics: None,
    study: str | Path | None = None,
) -> Trained:
    """Trains one model and saves it in the folder `out`, which may hold an older model.

    `study` gives the definition of a user's own architecture, and nothing else.
    """
    values, out = dict(settings or {}), Path(out)
    source = None if study is None else load_study(study, _take_overrides(values))
    with source.located() if source else contextlib.nullcontext():
        specs, base = (source.study.architectures, source.base) if source else ({}, Path())
        architecture = find_architecture(arch, specs, base)
        implementation = architecture.implementation
    inputs = build(
        _Inputs, {k: values.pop(k) for k in list(values) if k in _Inputs.__annotations__}
    )
    chosen = build(architecture.settings, values)
    if out.exists() and not (out / MODEL_FILE).exists() and (out.is_file() or any(out.iterdir())):
        raise InputError("exists and is not a model", "Choose another --out.", out)
    _check_device(device)
    tally = Tally()
    sets = [_read_treebank(part, architecture, inputs, tally) for part in (train, dev)]
    if column := getattr(chosen, "tag_column", None):
        check_tags(itertools.chain(*sets), column)
    vectors = None
    if inputs.vectors is not None:
        if not architecture.takes_vectors:
            raise InputError(f"{arch} uses no word vectors", "Leave `vectors` out.")
        vectors = read_vectors(inputs.vectors, {w for s in sets[0] for w in s.words}, tally)
    score = functools.partial(SCORERS[architecture.kind].scores, trees=inputs.trees)
    training = Training(
        sets[0], sets[1], score, report=report, vectors=vectors, device=device, threads=threads
    )
    with replacing(out) as folder:
        folder.mkdir()
        trained = implementation.train(chosen, training)
        steps = Preprocessing(inputs.trees, inputs.function_labels).fitted(chosen, sets[0])
        Model(architecture, trained.parser, steps).save(folder)
    trained.tally.update(tally)
    return trained


def _read_treebank(
    source: str | Path, architecture: Architecture, inputs: _Inputs, tally: Tally
) -> list[Sentence]:
    sentences = [
        sentence
        for path in find_files([source])
        for sentence in read_sentences(
            path, inputs.trees, tally, encoding=inputs.encoding, bad_trees=inputs.bad_trees
        )
    ]
    if not sentences:
        raise InputError("holds no sentence", "Check the file.", source)
    for sentence in sentences:
        if architecture.kind not in tree_kinds(sentence):
            cause = f"{architecture.name} needs {architecture.kind} trees"
            raise InputError(cause, "Choose another --arch.", sentence.file, sentence.line)
    if architecture.kind == "constituency" and not inputs.function_labels:
        return [strip_functions(sentence, inputs.trees) for sentence in sentences]
    return sentences


def parse(
    model: str | Path,
    source: str | Path,
    output: str | Path = STANDARD_INPUT,
    decoding: Mapping[str, Any] | None = None,
    *,
    threads: int = 1,
    device: str = "cpu",
    encoding: str | None = None,
    study: str | Path | None = None,
) -> Tally:
    """Parses a file, folder, glob or `-` into `output`, which appears only when it is whole.

    A model of a user's own parser needs the `study` that defines it, or its entry point.
    """
    _check_device(device)
    paths = find_files([source])
    decoding = dict(decoding or {})
    defining = None if study is None else load_study(study, _take_overrides(decoding))
    loaded = load_model(model, device=device, threads=threads, study=defining)
    tally, trees = Tally(), loaded.preprocessing.trees
    sentences = itertools.chain.from_iterable(
        read_sentences(path, trees, tally, encoding=encoding, bad_trees="ignore") for path in paths
    )
    write = SCORERS[loaded.architecture.kind].format
    with _writing(output) as stream:
        while batch := list(itertools.islice(sentences, _SENTENCES_AT_ONCE)):
            parses = loaded.parse(batch, decoding)
            tally.update(parses.tally)
            stream.write("".join(map(write, parses.sentences)).encode())
    return +tally


def _take_overrides(values: dict[str, Any]) -> list[str]:
    """Removes what `--set` meant for the study, such as the path of a jar, and gives it as such."""

    def flat(key: str, value: Any) -> Iterator[str]:
        if not isinstance(value, dict):
            yield f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
        for name, inner in value.items() if isinstance(value, dict) else ():
            yield from flat(f"{key}.{name}", inner)

    tables = [key for key in _STUDY_TABLES if isinstance(values.get(key), dict)]
    return [override for key in tables for override in flat(key, values.pop(key))]


@contextlib.contextmanager
def _writing(output: str | Path) -> Iterator[IO[bytes]]:
    path = Path(output)
    if str(output) == STANDARD_INPUT:
        yield sys.stdout.buffer
    elif path.is_dir():
        raise InputError("is a folder", "Name a file to write.", path)
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
    else:
        with replacing(path) as partial, partial.open("wb") as stream:
            yield stream


def _check_device(device: str) -> None:
    if device == "cpu":
        return
    import torch

    if not device.startswith("cuda") or not torch.cuda.is_available():
        raise InputError(f"the device '{device}' is not available", "Use --device cpu.")
