"""A model: a trained parser, with what must happen to sentences on their way into it."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...datasets.readers.blinding import with_whole_conllu, without_gold_tree
from ...datasets.readers.given import Given, as_sentences
from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ...infra.files import read_json
from ...infra.settings import build
from ...parsers.protocol import Parser, Parses
from ...parsers.registry import Architecture
from .kinds import TASKS
from .preprocessing import Preprocessing

_INPUT_FILE = "input.json"


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    parser: Parser
    preprocessing: Preprocessing
    notes: Sequence[str] = ()
    """Counted for every sentence that it parses."""

    def parse(self, sentences: Given, decoding: Mapping[str, Any] | None = None) -> Parses:
        """The sentences with predicted trees; the trees that they came with stay hidden.

        Each sentence is a `Sentence`, a list of words, or a text with spaces between its words.
        One text may also hold them all, in any format that `parsesweep parse` reads.
        """
        if decoding and self.architecture.decoding is None:
            cause = f"{self.architecture.name} has no setting '{next(iter(decoding))}' for parsing"
            raise InputError(cause, "Leave it out.")
        choices = build(self.architecture.decoding, decoding) if decoding else None
        tally = Tally()
        given = as_sentences(sentences, self.preprocessing.trees, tally)
        tally.update(dict.fromkeys(self.notes, len(given)))
        task = TASKS[self.architecture.kind]
        bare = [task.parser_input(sentence, self.preprocessing, tally) for sentence in given]
        if self.architecture.capabilities.whole_conllu:
            bare = list(map(_with_its_lines, bare, given))
        parses = self.parser.parse(bare, choices)
        pairs = zip(given, parses.sentences, strict=True)
        whole = [_in_its_lines(*pair, parses.tagged, tally) for pair in pairs]
        return dataclasses.replace(parses, sentences=whole, tally=tally + parses.tally)

    def save(self, folder: Path) -> None:
        self.parser.save(folder)
        (folder / _INPUT_FILE).write_text(json.dumps(dataclasses.asdict(self.preprocessing)))


def _with_its_lines(bare: Sentence, given: Sentence) -> Sentence:
    lines = dataclasses.replace(bare, source=given.source, columns=given.columns)
    return with_whole_conllu(lines, tree=False)


def _in_its_lines(given: Sentence, found: Sentence, tagged: bool, tally: Tally) -> Sentence:
    """The parse with the comments and columns of the input, less those of its gold tree."""
    lines = without_gold_tree(given, found.tags if tagged else None, tally)
    comments = {key: value for key, value in lines.attributes.items() if key != "file"}
    return dataclasses.replace(
        found, source=lines.source, columns=lines.columns, attributes=comments
    )


def open_model(folder: Path, architecture: Architecture, device: str, threads: int) -> Model:
    values = read_json(folder / _INPUT_FILE)
    if not isinstance(values, dict):
        raise InputError("missing or damaged", "Copy the model again.", folder / _INPUT_FILE)
    parser = architecture.implementation.load(folder, device, threads)
    return Model(architecture, parser, build(Preprocessing, values))
