"""A parser that sees a tree as labelled pairs of words: parsing, the loss, and the model folder."""

import abc
import dataclasses
import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError
from torch.nn import functional

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ..capabilities import EncoderIdentity
from ..hardware import Hardware
from ..model_files import write_model_files
from ..protocol import Encodings, Parses
from ..registry import description_of
from .batches import Batch, Corpus
from .network import Dropout, Network
from .pretrained.encoder import Encoder
from .settings import StackSettings, encoder_use
from .side_tasks import classes_of
from .vocabulary import Label, Pair, Vocabulary

_VOCABULARY_FILE = "vocabulary.json"
_WEIGHTS_FILE = "weights.safetensors"
_PARSE_BATCH_WORDS = 1500


class PairParser(abc.ABC):
    """An architecture says how its trees are made of pairs, and adds its loss and its decoder."""

    architecture: ClassVar[str]
    settings_class: ClassVar[Any]

    def __init__(
        self,
        settings: StackSettings,
        vocabulary: Vocabulary,
        identity: EncoderIdentity | None,
        hardware: Hardware,
    ) -> None:
        self.settings, self.vocabulary, self.hardware = settings, vocabulary, hardware
        use = encoder_use(settings)
        self.encoder = Encoder(use, identity, hardware) if use and identity else None
        width = identity.width if identity else 0
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self.networks = [
                Network(settings, vocabulary, width, hardware).to(hardware.device)
                for _ in range(settings.networks)
            ]

    @abc.abstractmethod
    def parse(self, sentences: Sequence[Sentence], decoding: Any = None) -> Parses: ...

    @staticmethod
    @abc.abstractmethod
    def pairs_of(tree: Sentence, tally: Tally) -> list[Pair] | None:
        """The parts of a training tree that has words; None leaves it out."""

    @abc.abstractmethod
    def tree_loss(self, scores: torch.Tensor, batch: Batch, gold: np.ndarray) -> torch.Tensor:
        """Of the unlabelled trees, summed. A row of `gold` is a sentence and two positions."""

    @abc.abstractmethod
    def decode(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From one sentence's scores [words + 1, words + 1] to the positions of its tree's pairs
        [pairs, 2], and whether each is on top."""

    @abc.abstractmethod
    def with_tree(self, sentence: Sentence, pairs: np.ndarray, labels: list[Label]) -> Sentence: ...

    def use(self, encodings: Encodings) -> None:
        if self.encoder:
            self.encoder.use(encodings)

    def loss(self, network: Network, batch: Batch, gold: np.ndarray, drop: Dropout) -> torch.Tensor:
        """Summed over the batch. A row of `gold` is a sentence, two positions and a label."""
        put, (states, early) = self.hardware.put, network(batch, self._vectors(batch), drop)
        labels = network.label_scores(states, gold[:, :3], drop)
        loss = _entropy(labels, put(gold[:, 3].copy()), self.settings.label_smoothing)
        if network.tagger is not None:
            right = put(batch.tags.ravel())
            loss = loss + _entropy(network.tagger(states).flatten(0, 1), right)
            if early is not None:
                loss = loss + _entropy(early.flatten(0, 1), right)
        if known := self.vocabulary.side_labels:
            words = states.flatten(0, 1).index_select(0, put(np.flatnonzero(batch.is_word)))
            classes = put(classes_of(batch.sentences, known))
            for side, right in zip(network.sides, classes, strict=True):
                loss = loss + _entropy(side(words), right)
        return loss + self.tree_loss(network.pair_scores(states, drop), batch, gold[:, :3])

    def parse_all(self, sentences: Sequence[Sentence], tally: Tally) -> list[Sentence]:
        """Of sentences that each have a word."""
        if self.settings.gold_tags:
            require_tags(sentences)
        corpus, parsed = Corpus(sentences, self.vocabulary), list(sentences)
        with self.hardware.working():
            for numbers in corpus.by_length(_PARSE_BATCH_WORDS):
                batch = corpus.batch(numbers)
                if self.settings.gold_tags and (unknown := (batch.tags[batch.is_word] < 0).sum()):
                    tally["words whose tag was not seen in training"] += int(unknown)
                for number, sentence in zip(numbers, self._parse_batch(batch), strict=True):
                    parsed[number] = sentence
        return parsed

    def _parse_batch(self, batch: Batch) -> list[Sentence]:
        fetch, vectors = self.hardware.fetch, self._vectors(batch)
        states = {network: network(batch, vectors)[0] for network in self.networks}
        scores = fetch(_mean(network.pair_scores(own) for network, own in states.items()))
        trees = [
            self.decode(np.ascontiguousarray(rows[: length + 1, : length + 1]))
            for rows, length in zip(scores, batch.lengths, strict=True)
        ]
        sizes = [len(pairs) for pairs, _ in trees]
        pairs, on_top = map(np.concatenate, zip(*trees, strict=True))
        placed = np.column_stack([np.repeat(np.arange(len(trees)), sizes), pairs])
        label_scores = fetch(_mean(net.label_scores(own, placed) for net, own in states.items()))
        allowed = self.vocabulary.allowed[on_top.astype(int)]
        best = np.split(np.where(allowed, label_scores, -np.inf).argmax(1), np.cumsum(sizes)[:-1])
        names = self.vocabulary.labels
        return [
            self.with_tree(sentence, tree[0], [names[label] for label in labels.tolist()])
            for sentence, tree, labels in zip(self._tagged(batch, states), trees, best, strict=True)
        ]

    def _tagged(self, batch: Batch, states: dict[Network, torch.Tensor]) -> list[Sentence]:
        scores = [network.tagger(own) for network, own in states.items() if network.tagger]
        if not scores:
            return batch.sentences
        best = self.hardware.fetch(_mean(scores).argmax(-1))
        names = self.vocabulary.tags
        return [
            dataclasses.replace(s, tags=tuple(names[tag] for tag in tags[1 : len(s) + 1]))
            for s, tags in zip(batch.sentences, best.tolist(), strict=True)
        ]

    def _vectors(self, batch: Batch) -> torch.Tensor | None:
        return self.encoder.vectors([s.words for s in batch.sentences]) if self.encoder else None

    def weights(self) -> dict[str, torch.Tensor]:
        """All that training changes; writing to these tensors changes the parser."""
        weights = self.networks[0].state_dict()
        for number, network in enumerate(self.networks[1:], 2):
            weights |= network.state_dict(prefix=f"network{number}.")
        tuned = self.encoder.tuned_weights() if self.encoder else {}
        return weights | {f"encoder.{name}": own.detach() for name, own in tuned.items()}

    def restore(self, saved: dict[str, torch.Tensor]) -> None:
        for name, weights in self.weights().items():
            if saved[name].shape != weights.shape:
                raise ValueError("its weights do not fit its settings")
            weights.copy_(saved[name])

    def save(self, folder: Path) -> None:
        tensors = {name: weights.cpu().clone() for name, weights in self.weights().items()}
        files = {
            _VOCABULARY_FILE: json.dumps(dataclasses.asdict(self.vocabulary)).encode(),
            _WEIGHTS_FILE: safetensors.torch.save(tensors),
        }
        facts = {
            "architecture": self.architecture,
            "settings": dataclasses.asdict(self.settings),
            "encoder_identity": self.encoder and self.encoder.identity.as_json(),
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
        description = description_of(folder)
        if description["architecture"] != cls.architecture:
            raise ValueError(f"its architecture is {description['architecture']}")
        files = {name: (folder / name).read_bytes() for name in (_VOCABULARY_FILE, _WEIGHTS_FILE)}
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != description["sha256"][name]:
                raise ValueError(f"{name} has changed since it was saved")
        lists = json.loads(files[_VOCABULARY_FILE])
        vocabulary = Vocabulary(**{name: _as_tuples(items) for name, items in lists.items()})
        identity = description["encoder_identity"]
        settings = cls.settings_class(**description["settings"])
        if bool(identity) != bool(encoder_use(settings)):
            raise ValueError("its weights do not fit its setting `encoder`")
        parser = cls(settings, vocabulary, identity and EncoderIdentity(**identity), hardware)
        parser.restore(safetensors.torch.load(files[_WEIGHTS_FILE]))
        return parser


def require_tags(sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        if len(sentence.tags or ()) != len(sentence):
            remedy = "Give tagged text, or train without `gold_tags`."
            cause = "the parser reads tags, and a sentence lacks them"
            raise InputError(cause, remedy, sentence.file, sentence.line)


def _mean(scores: Iterable[torch.Tensor]) -> torch.Tensor:
    """Over the networks. The scores are logarithms, so this multiplies their probabilities."""
    first, *others = scores
    return sum(others, first) / (1 + len(others)) if others else first


def _entropy(scores: torch.Tensor, right: torch.Tensor, smoothing: float = 0.0) -> torch.Tensor:
    """Summed over the rows whose `right` class is not -1."""
    return functional.cross_entropy(
        scores, right, ignore_index=-1, reduction="sum", label_smoothing=smoothing
    )


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
