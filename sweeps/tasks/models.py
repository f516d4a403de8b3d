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
from ...datasets.spelling import all_composed, with_composed_words
from ...infra.errors import InputError
from ...infra.files import read_json
from ...infra.settings import build
from ...parsers.protocol import Parser, Parses
from ...parsers.registry import ARCHITECTURES, Architecture
from .kinds import TASKS
from .preprocessing import Preprocessing

_INPUT_FILE = "input.json"
_COMPOSES = "composes"


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    parser: Parser
    preprocessing: Preprocessing
    notes: Sequence[str] = ()
    """Counted for every sentence that it parses."""
    composes: bool = True
    """Whether it has learnt its words in their composed spelling, and so is given that."""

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
        read = list(map(with_composed_words, given)) if self.composes else given
        bare = [task.parser_input(sentence, self.preprocessing, tally) for sentence in read]
        if self.architecture.capabilities.whole_conllu:
            bare = list(map(_with_its_lines, bare, read))
        parses = self.parser.parse(bare, choices)
        found = [
            tree if ours is theirs else self._as_spelt(theirs, tree)
            for ours, theirs, tree in zip(read, given, parses.sentences, strict=True)
        ]
        pairs = zip(given, found, strict=True)
        whole = [_in_its_lines(*pair, parses.tagged, tally) for pair in pairs]
        return dataclasses.replace(parses, sentences=whole, tally=tally + parses.tally)

    def save(self, folder: Path) -> None:
        self.parser.save(folder)
        values = dataclasses.asdict(self.preprocessing) | {_COMPOSES: self.composes}
        (folder / _INPUT_FILE).write_text(json.dumps(values))

    def _as_spelt(self, given: Sentence, found: Sentence) -> Sentence:
        """The parse with the user's own spelling."""
        task = TASKS[self.architecture.kind]
        words = task.parser_input(given, self.preprocessing, Tally()).words
        return dataclasses.replace(found, words=words)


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
    stated = values.pop(_COMPOSES, None)
    composes = _has_composed_words(folder, architecture) if stated is None else bool(stated)
    return Model(architecture, parser, build(Preprocessing, values), composes=composes)


def _has_composed_words(folder: Path, architecture: Architecture) -> bool:
    """Version 0.1 learnt words as they were spelt. Our parsers keep them in JSON files."""
    texts = (json.dumps(read_json(path), ensure_ascii=False) for path in folder.glob("*.json"))
    return architecture.name in ARCHITECTURES and all_composed(texts)
