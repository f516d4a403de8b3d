"""`parse`: one saved model over a user's files, without Ray."""

import contextlib
import dataclasses
import itertools
import re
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
from ..tasks.models import Model
from .stores.best_model import model_folder

_SENTENCES_AT_ONCE = 2000
_AS_TEXT = "If this is tokenised text, say so with --format text."
_UNTOKENISED = (
    "sentences that look untokenised, as punctuation is joined to a word "
    "(words are split at spaces alone, so tokenise the text as the treebank is)"
)
_UNTOKENISED_SHARE = 0.1
"""Fewer are likely to be abbreviations at the end of tokenised sentences."""
_JOINED_PUNCTUATION = re.compile(
    r"""[^\s\d.,;!?'"()-]{2}([,;!?،؟।](\s|$)|[.]["”»')]*$)|\w[。、，！？]"""
)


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
    choose: Mapping[str, Any] | None = None,
) -> Tally:
    """Parses a file, folder, glob or `-` into `output`, which appears only when it is whole.

    `model` may be a store. Its best model by dev score is then taken, among those whose axes have
    the values in `choose`, and the tally names it.

    A model of a user's own parser needs the `study` that defines it, or its entry point.
    `format` and `columns`, which `decoding` may hold too, override the guess of the input's.
    Its `trees` change the model's settings for reading brackets.
    """
    check_device(device)
    find_files([source])  # before the model, which is slow to load
    decoding = dict(decoding or {})
    defining = defining_study(study, decoding)
    with model_folder(model, choose or {}) as (folder, which):
        loaded = load_model(folder, device=device, threads=threads, study=defining)
        if which:
            loaded = dataclasses.replace(
                loaded, notes=[f"sentences parsed by {which}", *loaded.notes]
            )
        named = {"format": format, "columns": columns}
        layout = build(FileLayout, named | take_layout(decoding, loaded.architecture.decoding))
        return _parse(loaded, source, output, decoding, encoding, layout)


def _parse(
    loaded: Model,
    source: str | Path,
    output: str | Path,
    decoding: dict[str, Any],
    encoding: str | None,
    layout: FileLayout,
) -> Tally:
    found = data_files([source], encoding=encoding, text=True, **vars(layout))
    tally, trees = found.notes(), loaded.preprocessing.trees
    if isinstance(decoding.get("trees"), Mapping):
        trees = build(TreeSettings, dataclasses.asdict(trees) | decoding.pop("trees"), "trees")
    sentences = itertools.chain.from_iterable(
        _read(path, trees, tally, encoding, layout) for path in found.at_least_one()
    )
    write = TASKS[loaded.architecture.kind].format
    with _writing(output) as stream:
        parsed = untokenised = 0
        while batch := list(itertools.islice(sentences, _SENTENCES_AT_ONCE)):
            parsed += len(batch)
            untokenised += sum(map(_looks_untokenised, batch))
            parses = loaded.parse(batch, decoding)
            tally.update(parses.tally)
            stream.write("".join(map(write, parses.sentences)).encode())
        if not parsed and +tally:
            left_out = "; ".join(f"{note}: {count}" for note, count in (+tally).items())
            raise InputError(f"holds no sentence ({left_out})", _AS_TEXT, source)
    if untokenised >= _UNTOKENISED_SHARE * parsed:
        tally[_UNTOKENISED] = untokenised
    return +tally


def _looks_untokenised(sentence: Sentence) -> bool:
    """Only plain text can: rows and brackets state their words."""
    is_text = sentence.source is None and sentence.tags is None
    return is_text and _JOINED_PUNCTUATION.search(" ".join(sentence.words)) is not None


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
