"""A model: a trained parser, with what must happen to sentences on their way into it."""

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..datasets.labels import strip_functions
from ..datasets.sentence import Sentence, Tally
from ..datasets.tree_settings import TreeSettings
from ..datasets.trees import unescape_word
from ..infra.errors import InputError
from ..infra.files import read_json
from ..infra.settings import build
from ..parsers.protocol import Parser, Parses
from ..parsers.registry import ARCHITECTURES, Architecture, description_of
from ..parsers.tagger import guess_tags, learn_tags

if TYPE_CHECKING:
    from .study import StudyFile

_INPUT_FILE = "input.json"
_TAG_FIELDS = {"upos": "tags", "xpos": "xpos"}


@dataclass(frozen=True)
class Preprocessing:
    trees: TreeSettings = field(default_factory=TreeSettings)
    function_labels: bool = False
    tag_column: str | None = None
    """The tags that a dependency parser reads."""
    tag_guesses: dict[str, str] = field(default_factory=dict)

    def fitted(self, settings: Any, train: Iterable[Sentence]) -> "Preprocessing":
        """With what a parser of these settings needs for text that has no tags."""
        column = getattr(settings, "tag_column", None)
        if column is None:
            return self
        name = _TAG_FIELDS[column]
        tagged = (pair for s in train for pair in zip(s.words, getattr(s, name), strict=True))
        return dataclasses.replace(self, tag_column=column, tag_guesses=learn_tags(tagged))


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
        parses = self.parser.parse([self._input(s, tally) for s in sentences], choices)
        whole = [
            dataclasses.replace(found, source=given.source, attributes=_comments(given))
            for given, found in zip(sentences, parses.sentences, strict=True)
        ]
        return Parses(whole, tally + parses.tally)

    def _input(self, sentence: Sentence, tally: Tally) -> Sentence:
        steps, bare = self.preprocessing, sentence.without_tree()
        if self.architecture.kind == "constituency":
            bare = dataclasses.replace(bare, words=tuple(map(unescape_word, bare.words)))
            return bare if steps.function_labels else strip_functions(bare, steps.trees)
        if steps.tag_column is None:
            return bare
        name = _TAG_FIELDS[steps.tag_column]
        if getattr(bare, name) is not None:
            return bare
        tally[f"sentences without {steps.tag_column}, parsed with guessed tags"] += 1
        guessed: dict[str, Any] = {name: guess_tags(bare.words, steps.tag_guesses)}
        return dataclasses.replace(bare, **guessed)

    def save(self, folder: Path) -> None:
        self.parser.save(folder)
        (folder / _INPUT_FILE).write_text(json.dumps(dataclasses.asdict(self.preprocessing)))


def _comments(sentence: Sentence) -> dict[str, str]:
    return {key: value for key, value in sentence.attributes.items() if key != "file"}


def load_model(
    folder: str | Path,
    *,
    device: str = "cpu",
    threads: int = 1,
    study: "str | Path | StudyFile | None" = None,
) -> Model:
    """A model of a user's own parser needs the `study` that defines it, or its entry point."""
    folder = Path(folder)
    description = description_of(folder)
    if description["architecture"] in ARCHITECTURES:
        return open_model(folder, ARCHITECTURES[description["architecture"]], device, threads)
    from .own_models import architecture_for

    architecture, notes = architecture_for(folder, description, study)
    return dataclasses.replace(open_model(folder, architecture, device, threads), notes=notes)


def open_model(folder: Path, architecture: Architecture, device: str, threads: int) -> Model:
    values = read_json(folder / _INPUT_FILE)
    if not isinstance(values, dict):
        raise InputError("missing or damaged", "Copy the model again.", folder / _INPUT_FILE)
    parser = architecture.implementation.load(folder, device, threads)
    return Model(architecture, parser, build(Preprocessing, values))


def check_tags(sentences: Iterable[Sentence], column: str) -> None:
    for sentence in sentences:
        if getattr(sentence, _TAG_FIELDS[column]) is None:
            remedy = "Fill the column, or choose the other with the parser's `tag_column`."
            raise InputError(f"the sentence has no {column}", remedy, sentence.file, sentence.line)
