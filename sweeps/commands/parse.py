"""`parse`: one saved model over a user's files, without Ray."""

import contextlib
import itertools
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from ...datasets.readers.formats import read_sentences
from ...datasets.sentence import Tally
from ...datasets.text import STANDARD_INPUT, find_files
from ...infra.errors import InputError
from ...infra.files import replacing
from ...parsers.devices import check_device
from ..study.saved_models import defining_study, load_model
from ..tasks.kinds import TASKS

_SENTENCES_AT_ONCE = 2000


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
    check_device(device)
    paths = find_files([source])
    decoding = dict(decoding or {})
    defining = defining_study(study, decoding)
    loaded = load_model(model, device=device, threads=threads, study=defining)
    tally, trees = Tally(), loaded.preprocessing.trees
    sentences = itertools.chain.from_iterable(
        read_sentences(path, trees, tally, encoding=encoding, bad_trees="ignore") for path in paths
    )
    write = TASKS[loaded.architecture.kind].format
    with _writing(output) as stream:
        while batch := list(itertools.islice(sentences, _SENTENCES_AT_ONCE)):
            parses = loaded.parse(batch, decoding)
            tally.update(parses.tally)
            stream.write("".join(map(write, parses.sentences)).encode())
    return +tally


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
