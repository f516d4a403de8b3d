"""What the sweep asks of an architecture."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from ..datasets.sentence import Sentence, Tally, TreeKind
from .capabilities import EncoderIdentity

if TYPE_CHECKING:
    from ..datasets.readers.vectors import WordVectors

MODEL_FILE = "model.json"
"""In every model folder: JSON with at least `format`, `architecture` and `settings`."""
MODEL_FORMAT = 1

CurveReporter = Callable[[int, Mapping[str, float]], None]
"""Takes a step and its metrics: one point of a learning curve."""


@dataclass(frozen=True)
class Parses:
    sentences: list[Sentence]
    """One per input sentence, in order: the input with the predicted tree."""
    tally: Tally = field(default_factory=Tally)
    """Fallbacks and unparsed sentences."""
    tagged: bool = False
    """Whether a dependency parser has put its own tags in place of the input's."""


class Parser(Protocol):
    def parse(self, sentences: Sequence[Sentence], decoding: Any = None) -> Parses:
        """`decoding` is an instance of the architecture's decoding class; None is its default."""

    def save(self, folder: Path) -> None:
        """Writes `MODEL_FILE` and safetensors into an existing folder: no pickle, no device."""


@dataclass(frozen=True)
class Encodings:
    """What a pretrained encoder has made of a corpus."""

    name: str
    """Where the encoder is now."""
    identity: EncoderIdentity
    folder: Path | None
    """Holds its shards of vectors; None where the encoder is fine-tuned."""


@runtime_checkable
class ReadsEncodings(Protocol):
    """A parser that can spare itself its encoder."""

    def use(self, encodings: Encodings) -> None: ...


@runtime_checkable
class MayBeMalformed(Protocol):
    """A parser whose output may be no tree over the words that it was given."""

    tolerant: bool
    """Whether such a sentence comes back mended, with its `faults`, and is no error."""


class Checkpoint(Protocol):
    """The latest state of one training run."""

    def load(self) -> bytes | None:
        """What was last saved, or None if nothing whole is there."""

    def save(self, state: Callable[[], bytes]) -> None:
        """Offered at each point of the curve; `state` is called only if a checkpoint is due."""


@dataclass(frozen=True)
class Training:
    """All that a training run gets besides its settings."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    score: Callable[[Sequence[Sentence], Sequence[Sentence]], Mapping[str, float]]
    """From gold and predicted sentences to percentages; holds `las` or `f1`."""
    report: CurveReporter = lambda step, metrics: None
    """Called with each point of the learning curve, after its epoch or cycle."""
    checkpoint: Checkpoint | None = None
    vectors: "WordVectors | None" = None
    device: str = "cpu"
    threads: int = 1
    encodings: Encodings | None = None
    """In a sweep: the pretrained encoder that the trial was planned with, and its vectors."""


@dataclass(frozen=True)
class Trained:
    parser: Parser
    curve: list[dict[str, float]]
    """Every point reported, each with its `step`, those from before a checkpoint included."""
    tally: Tally = field(default_factory=Tally)
    """Training trees that were changed or left out."""
    facts: dict[str, str | int | float] = field(default_factory=dict)
    """For the trial's record: the epoch chosen, how word vectors began, and the like."""


def dev_sample(dev: Sequence[Sentence], size: int) -> list[Sentence]:
    """Evenly spaced, and so the same for every seed."""
    size = min(size, len(dev))
    return [dev[place * len(dev) // size] for place in range(size)]


class Implementation(Protocol):
    """The module `parser` of an architecture's folder."""

    def train(self, settings: Any, training: Training) -> Trained: ...

    def load(self, folder: Path, device: str = "cpu", threads: int = 1) -> Parser: ...


@dataclass(frozen=True)
class Workplace:
    """What a user's own parser works with."""

    model: Path
    """A folder: empty for training to write into, and with the same files again for parsing."""
    files: Mapping[str, Path]
    """The `files` of its table in the study."""
    device: str = "cpu"
    threads: int = 1


class ParserClass(Protocol):
    """A user's class. One instance trains, and another parses, perhaps in another process.

    It may also have `Settings` and `Decoding` (dataclasses), `version` and `uses_gpu`.
    """

    kind: TreeKind

    def __init__(self, settings: Any, place: Workplace) -> None: ...

    def train(self, training: Training) -> Mapping[str, str | int | float] | None:
        """Writes the model into `place.model`; may give facts for the trial's record."""

    def parse(self, sentences: Sequence[Sentence]) -> Iterable[Sentence]:
        """Each sentence with its tree. A class that has `Decoding` gets one as well."""
