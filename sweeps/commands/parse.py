"""`parse`: one saved model over a user's files, without Ray."""

import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ...datasets.readers.folders import data_files
from ...datasets.readers.formats import FileFormat, FileLayout, read_sentences, take_layout
from ...datasets.sentence import Sentence, Tally
from ...datasets.text import STANDARD_INPUT, WrongEncoding, find_files
from ...datasets.tree_settings import TreeSettings
from ...infra.errors import InputError
from ...infra.files import replacing
from ...infra.settings import build
from ...parsers.devices import check_device
from ..study.saved_models import defining_study, load_model
from ..tasks.kinds import TASKS

_SENTENCES_AT_ONCE = 2000
_AS_TEXT = "If this is tokenised text, say so with --format text."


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
    format: FileFormat | None = None,
    columns: Sequence[str] = (),
) -> Tally:
    """Parses a file, folder, glob or `-` into `output`, which appears only when it is whole.

    A model of a user's own parser needs the `study` that defines it, or its entry point.
    `format` and `columns`, which `decoding` may hold too, override the guess of the input's.
    Its `trees` change the model's settings for reading brackets.
    """
    check_device(device)
    find_files([source])  # before the model, which is slow to load
    decoding = dict(decoding or {})
    defining = defining_study(study, decoding)
    loaded = load_model(model, device=device, threads=threads, study=defining)
    named = {"format": format, "columns": columns} | take_layout(
        decoding, loaded.architecture.decoding
    )
    layout = build(FileLayout, named)
    found = data_files([source], encoding=encoding, text=True, **vars(layout))
    tally, trees = found.notes(), loaded.preprocessing.trees
    if isinstance(decoding.get("trees"), Mapping):
        trees = build(TreeSettings, dataclasses.asdict(trees) | decoding.pop("trees"), "trees")
    sentences = itertools.chain.from_iterable(
        _read(path, trees, tally, encoding, layout) for path in found.at_least_one()
    )
    write = TASKS[loaded.architecture.kind].format
    with _writing(output) as stream:
        parsed = 0
        while batch := list(itertools.islice(sentences, _SENTENCES_AT_ONCE)):
            parsed += len(batch)
            parses = loaded.parse(batch, decoding)
            tally.update(parses.tally)
            stream.write("".join(map(write, parses.sentences)).encode())
        if not parsed and +tally:
            left_out = "; ".join(f"{note}: {count}" for note, count in (+tally).items())
            raise InputError(f"holds no sentence ({left_out})", _AS_TEXT, source)
    return +tally


def _read(
    path: Path, trees: TreeSettings, tally: Tally, encoding: str | None, layout: FileLayout
) -> Iterator[Sentence]:
    """A file that fails at its first sentence may have been taken for the wrong format."""
    guessed = layout == FileLayout()
    try:
        for sentence in read_sentences(
            path, trees, tally, encoding=encoding, bad_trees="ignore", **vars(layout)
        ):
            guessed = False
            yield sentence
    except InputError as error:
        if not guessed or isinstance(error, WrongEncoding) or error.line is None:
            raise
        raise InputError(error.cause, f"{error.remedy} {_AS_TEXT}", path, error.line) from None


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
