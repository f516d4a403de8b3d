"""A model: a trained parser, with what must happen to sentences on their way into it."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ...infra.files import read_json
from ...infra.settings import build
from ...parsers.protocol import Parser, Parses
from ...parsers.registry import Architecture
from .kinds import TASKS
from .preprocessing import Preprocessing

if TYPE_CHECKING:
    pass

_INPUT_FILE = "input.json"


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    parser: Parser
    preprocessing: Preprocessing
    notes: Sequence[str] = ()
    """Counted for every sentence that it parses."""

    def parse(
        self, sentences: Sequence[Sentence], decoding: Mapping[str, Any] | None = None
    ) -> Parses:
        """The sentences with predicted trees; the trees that they came with stay hidden."""
        if decoding and self.architecture.decoding is None:
            cause = f"{self.architecture.name} has no setting '{next(iter(decoding))}' for parsing"
            raise InputError(cause, "Leave it out.")
        choices = build(self.architecture.decoding, decoding) if decoding else None
        tally = Tally(dict.fromkeys(self.notes, len(sentences)))
        task = TASKS[self.architecture.kind]
        bare = [task.parser_input(sentence, self.preprocessing, tally) for sentence in sentences]
        parses = self.parser.parse(bare, choices)
        whole = [
            dataclasses.replace(found, source=given.source, attributes=_comments(given))
            for given, found in zip(sentences, parses.sentences, strict=True)
        ]
        return Parses(whole, tally + parses.tally)

    def save(self, folder: Path) -> None:
        self.parser.save(folder)
        (folder / _INPUT_FILE).write_text(json.dumps(dataclasses.asdict(self.preprocessing)))


def _comments(sentence: Sentence) -> dict[str, str]:
    return {key: value for key, value in sentence.attributes.items() if key != "file"}


def open_model(folder: Path, architecture: Architecture, device: str, threads: int) -> Model:
    values = read_json(folder / _INPUT_FILE)
    if not isinstance(values, dict):
        raise InputError("missing or damaged", "Copy the model again.", folder / _INPUT_FILE)
    parser = architecture.implementation.load(folder, device, threads)
    return Model(architecture, parser, build(Preprocessing, values))
