"""A trained neural parser: parsing in batches, and the model folder."""

import abc
import dataclasses
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ..hardware import Hardware
from ..model_files import write_model_files
from ..protocol import MODEL_FILE, MODEL_FORMAT, Parses
from .network import Gradients, Network, NetworkShape
from .settings import NeuralSettings
from .vocabulary import UNKNOWN, Arcs, Tokens, Vocabulary, batches

VOCABULARY_FILE = "vocabulary.json"
WEIGHTS_FILE = "weights.safetensors"

S = TypeVar("S", bound=NeuralSettings)


@dataclasses.dataclass(frozen=True)
class Update:
    """What one batch of training gave."""

    words: float
    loss: torch.Tensor | float
    """Summed over the batch, and left on the device."""
    gradients: Gradients | None
    """None if the loss is flat."""


class NeuralParser(abc.ABC, Generic[S]):
    """An architecture adds its network's design, its decoder and its loss."""

    architecture: ClassVar[str]
    settings_class: ClassVar[Any]
    parse_batch_words: ClassVar[int]

    def __init__(self, settings: S, vocabulary: Vocabulary, hardware: Hardware) -> None:
        self.settings = settings
        self.vocabulary = vocabulary
        self.hardware = hardware
        self.network = Network(self.design(settings, vocabulary), hardware)

    @staticmethod
    @abc.abstractmethod
    def design(settings: S, vocabulary: Vocabulary) -> NetworkShape: ...

    @abc.abstractmethod
    def decode(self, tokens: Tokens) -> Arcs:
        """The trees of sentences that each have a word, given longest first."""

    @abc.abstractmethod
    def epoch(self, tokens: Tokens, gold: Arcs, random: np.random.Generator) -> Iterator[Update]:
        """One pass over projective trees. The weights change between batches."""

    def parse(self, sentences: Sequence[Sentence], decoding: Any = None) -> Parses:
        parsed, tally = list(sentences), Tally()
        names = np.array(self.vocabulary.relations, dtype=object)
        lengths = [len(sentence) for sentence in parsed]
        order = sorted(range(len(parsed)), key=lambda number: -lengths[number])
        while order and not lengths[order[-1]]:
            number = order.pop()
            parsed[number] = dataclasses.replace(parsed[number], heads=(), relations=())
        with self.hardware.working():
            for batch in batches([lengths[number] for number in order], self.parse_batch_words):
                chosen = [parsed[number] for number in order[batch]]
                tokens = self.vocabulary.tokens(chosen, self.settings.tag_column)
                if unknown := int((tokens.tags == UNKNOWN).sum()):
                    tally["words whose tag was not seen in training"] += unknown
                arcs = self.decode(tokens)
                heads, relations = arcs.heads.tolist(), names[arcs.relations].tolist()
                for number, root in zip(order[batch], tokens.starts.tolist(), strict=False):
                    words = slice(root + 1, root + 1 + lengths[number])
                    parsed[number] = dataclasses.replace(
                        parsed[number], heads=tuple(heads[words]), relations=tuple(relations[words])
                    )
        return Parses(parsed, tally)

    def save(self, folder: Path) -> None:
        tensors = {name: value.cpu().clone() for name, value in self.network.parameters.items()}
        files = {
            VOCABULARY_FILE: json.dumps(dataclasses.asdict(self.vocabulary)).encode(),
            WEIGHTS_FILE: safetensors.torch.save(tensors),
        }
        facts = {
            "architecture": self.architecture,
            "settings": dataclasses.asdict(self.settings),
        }
        write_model_files(folder, files, facts)

    @classmethod
    def load(cls, folder: Path, hardware: Hardware) -> Self:
        try:
            return cls._read(Path(folder), hardware)
        except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
            cause = f"not a whole {cls.architecture} model ({error})"
            raise InputError(cause, "Copy the folder again, or train anew.", folder) from None

    @classmethod
    def _read(cls, folder: Path, hardware: Hardware) -> Self:
        description = json.loads((folder / MODEL_FILE).read_bytes())
        if description["format"] > MODEL_FORMAT:
            cause = f"model format {description['format']} is too new"
            raise InputError(cause, "Upgrade parsesweep.", folder)
        if description["architecture"] != cls.architecture:
            raise ValueError(f"its architecture is {description['architecture']}")
        files = {name: (folder / name).read_bytes() for name in (VOCABULARY_FILE, WEIGHTS_FILE)}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != description["sha256"][name]:
                raise ValueError(f"{name} has changed since it was saved")
        settings = cls.settings_class(**description["settings"])
        lists = dict(json.loads(files[VOCABULARY_FILE]))
        vocabulary = Vocabulary(**{key: tuple(items) for key, items in lists.items()})
        tensors = safetensors.torch.load(files[WEIGHTS_FILE])
        design = cls.design(settings, vocabulary)
        shapes = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
        if shapes != design.dense_shapes() | design.embedding_shapes():
            raise ValueError("its weights do not fit its settings")
        with hardware.working():
            parser = cls(settings, vocabulary, hardware)
            for name, parameter in parser.network.parameters.items():
                parameter.copy_(tensors[name])
        return parser
