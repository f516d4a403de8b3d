"""A user's class or commands behind the protocol of the built-in parsers."""

import contextlib
import dataclasses
import json
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ...datasets.sentence import Sentence, Tally, TreeKind
from ...infra.errors import InputError
from ...infra.settings import build
from ..protocol import MODEL_FILE, MODEL_FORMAT, Parses, Trained, Training, Workplace
from ..registry import description_of
from .checks import WrongOutput, checked_trees
from .folder import flatten, restore
from .running.transcript import Keep
from .spec import WHOLE_CONLLU

Facts = dict[str, str | int | float]
_CHOICES = 'A study scores such output with malformed = "wrong" or "repair" under [evaluation].'


class Backend(Protocol):
    """A class or a pair of commands, set up for one model."""

    def train(self, training: Training) -> Facts: ...

    def parse(self, sentences: Sequence[Sentence], decoding: Any) -> Sequence[Any]: ...

    def rejected(self) -> str:
        """Keeps the last output, which was wrong; gives a hint for the user."""

    def output(self) -> Sequence[Any]:
        """The last output as it came, as texts or Sentences."""


class Source(Protocol):
    """A checked definition: what `[architectures.NAME]` or an entry point stands for."""

    name: str
    kind: TreeKind
    version: str
    uses_gpu: bool
    takes_vectors: bool
    reads_gold_tags: bool
    """Of a constituency parser that has no choice `tags`."""
    settings: Any
    decoding: Any
    definition: dict[str, Any]
    """All else that makes a model what it is, without paths."""

    def start(self, settings: Any, place: Workplace, keep: Keep | None) -> Backend:
        """`place.model` lies in a folder that is the backend's to use."""


@dataclass(frozen=True)
class OwnImplementation:
    source: Source
    files: Mapping[str, Path]
    definition: dict[str, Any]
    keep: Keep | None

    def train(self, settings: Any, training: Training) -> Trained:
        curve: dict[int, dict[str, float]] = {}

        def report(step: int, metrics: Mapping[str, float]) -> None:
            point = {str(name): float(value) for name, value in metrics.items()}
            curve.setdefault(int(step), {"step": int(step)}).update(point)
            training.report(int(step), point)

        if WHOLE_CONLLU in self.definition:
            train, dev = (_as_whole_conllu(part, True) for part in (training.train, training.dev))
            training = dataclasses.replace(training, train=train, dev=dev)
        parser = OwnParser(self, settings, training.device, training.threads)
        facts = parser.backend.train(dataclasses.replace(training, report=report))
        if training.dev and not any({"dev_las", "dev_f1"} & set(p) for p in curve.values()):
            # If parsing fails, it fails again on the test data, when the model is safely stored.
            with contextlib.suppress(Exception):
                parser.tolerant = True  # a malformed sentence counts as wrong in a dev score
                found = parser.parse(training.dev)
                scores = training.score(training.dev, found.sentences)
                report(max(curve, default=1), {f"dev_{k}": v for k, v in scores.items()})
        parser.tolerant = False
        facts |= {f"sha256.{name}": value for name, value in self.definition["files"].items()}
        if self.source.version:
            facts["version"] = self.source.version
        return Trained(parser, list(curve.values()), facts=facts)

    def load(self, folder: Path, device: str = "cpu", threads: int = 1) -> "OwnParser":
        description = description_of(folder)
        values, listing = description.get("settings"), description.get("files")
        if not isinstance(values, dict) or not isinstance(listing, dict):
            raise InputError("damaged", "Copy the model again.", folder / MODEL_FILE)
        parser = OwnParser(self, build(self.source.settings, values), device, threads)
        restore(folder, listing, parser.place.model)
        return parser


class OwnParser:
    def __init__(self, own: OwnImplementation, settings: Any, device: str, threads: int) -> None:
        self._own, self._source, self._settings = own, own.source, settings
        scratch = Path(tempfile.mkdtemp(prefix="parsesweep-")).resolve()
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self.place = Workplace(scratch / "model", own.files, device, threads)
        self.place.model.mkdir()
        self.tolerant = False
        self.backend = own.source.start(settings, self.place, own.keep)

    def parse(self, sentences: Sequence[Sentence], decoding: Any = None) -> Parses:
        source = self._source
        if decoding is None and source.decoding is not None:
            decoding = source.decoding()
        usual = "gold" if source.reads_gold_tags else "own"
        # A constituency tree's tags are part of the answer.
        tagged = source.kind == "dependency" or getattr(decoding, "tags", usual) == "gold"
        shown = [
            Sentence(s.words, s.tags, s.xpos) if tagged else Sentence(s.words) for s in sentences
        ]
        if WHOLE_CONLLU in source.definition:
            shown = [
                dataclasses.replace(bare, source=blind.source, columns=blind.columns)
                for bare, blind in zip(shown, _as_whole_conllu(sentences, False), strict=True)
            ]
        try:
            found = self.backend.parse(shown, decoding) if shown else []
            trees = checked_trees(sentences, found, source.kind)
        except WrongOutput as error:
            remedy = f"{self.backend.rejected()} {_CHOICES}".strip()
            if not self.tolerant:
                raise InputError(f"{source.name} {error}", remedy) from None
            from .mending import mended_trees  # late, as it needs the package `conllu`

            return mended_trees(sentences, self.backend.output(), source.kind)
        unparsed = sum(tree.brackets is None for tree in trees) * (source.kind == "constituency")
        return Parses(trees, +Tally({"sentences unparsed: the parser gave no tree": unparsed}))

    def save(self, folder: Path) -> None:
        description = {
            "format": MODEL_FORMAT,
            "architecture": self._source.name,
            "version": self._source.version,
            "definition": self._own.definition,
            "settings": dataclasses.asdict(self._settings),
            "files": flatten(self.place.model, folder),
        }
        (folder / MODEL_FILE).write_text(json.dumps(description))


def _as_whole_conllu(sentences: Sequence[Sentence], tree: bool) -> list[Sentence]:
    # Late, so that `parsers/` imports without the package `conllu`.
    from ...datasets.readers.blinding import with_whole_conllu

    return [with_whole_conllu(sentence, tree) for sentence in sentences]
