"""The training loop: epochs, selection by dev LAS, and checkpoints."""

import dataclasses
import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch

from ...datasets.readers.vectors import WordVectors
from ...datasets.sentence import Sentence
from ...infra.errors import InputError
from ..epochs import between_scores
from ..hardware import Hardware
from ..protocol import Trained, Training
from .adam import Adam
from .model import NeuralParser
from .network import Network
from .settings import NeuralSettings
from .trees import training_trees
from .vocabulary import UNKNOWN, Arcs, Tokens, Vocabulary, drop_words, tags_of


class _State:
    """All that one epoch hands to the next. Each epoch seeds its own random numbers."""

    def __init__(self, network: Network, settings: NeuralSettings) -> None:
        self.weights = network.storage
        self.adam = Adam(network, settings.embedding_rate, settings.weight_decay)
        self.best = {name: value.clone() for name, value in self.weights.items()}
        self.best_epoch = 0
        self.curve: list[dict[str, float]] = []

    def record(self, point: dict[str, float]) -> None:
        """Keeps the weights of the first epoch with the best dev LAS; without dev, of the last."""
        if "dev_las" not in point or all(point["dev_las"] > p["dev_las"] for p in self.curve):
            self.best_epoch = int(point["step"])
            _copy(self.weights, self.best)
        self.curve.append(point)

    def _tensors(self) -> dict[str, torch.Tensor]:
        kinds = {
            "weights": self.weights,
            "best": self.best,
            "means": self.adam.means,
            "squares": self.adam.squares,
        }
        return {f"{kind}/{name}": kinds[kind][name] for kind in kinds for name in self.weights}

    def to_bytes(self) -> bytes:
        progress = json.dumps([self.adam.steps, self.best_epoch, self.curve]).encode()
        tensors = {name: value.cpu() for name, value in self._tensors().items()}
        tensors["progress"] = torch.frombuffer(bytearray(progress), dtype=torch.uint8)
        return safetensors.torch.save(tensors)

    def restore(self, saved: bytes) -> None:
        tensors = safetensors.torch.load(saved)
        progress = json.loads(tensors["progress"].numpy().tobytes())
        self.adam.steps, self.best_epoch, self.curve = progress
        _copy(tensors, self._tensors())


def _copy(source: dict[str, torch.Tensor], target: dict[str, torch.Tensor]) -> None:
    for name, value in target.items():
        value.copy_(source[name])


def fit(
    kind: type[NeuralParser[Any]], settings: NeuralSettings, training: Training, hardware: Hardware
) -> Trained:
    settings = settings.sized(sum(map(len, training.train)))
    trees, tally = training_trees(training.train, settings)
    for sentence in training.dev:
        tags_of(sentence, settings.tag_column)
    vocabulary = Vocabulary.of(trees, settings)
    tokens, gold = vocabulary.tokens(trees, settings.tag_column), vocabulary.arcs(trees)
    with hardware.working():
        parser = kind(settings, vocabulary, hardware)
        facts = initialise(parser, training.vectors)
        state = _State(parser.network, settings)
        if training.checkpoint is not None and (saved := training.checkpoint.load()):
            state.restore(saved)
        for epochs in between_scores(settings, state.curve):
            for epoch in epochs:
                loss = _train_epoch(parser, state.adam, tokens, gold, epoch)
            metrics = {"loss": loss} | _dev_metrics(parser, training)
            state.record({"step": epoch, **metrics})
            training.report(epoch, metrics)
            if training.checkpoint is not None:
                training.checkpoint.save(state.to_bytes)
        _copy(state.best, state.weights)
    facts |= {
        "best_epoch": state.best_epoch,
        "training_sentences": len(trees),
        "training_words": int(tokens.lengths.sum()),
        "vocabulary": len(vocabulary.words),
        "parameters": sum(value.numel() for value in parser.network.parameters.values()),
    }
    return Trained(parser, state.curve, tally, facts)


def initialise(
    parser: NeuralParser[Any], vectors: WordVectors | None
) -> dict[str, str | int | float]:
    """Sets the first weights, and says where the word vectors came from."""
    settings, ids = parser.settings, parser.vocabulary.word_ids
    random = np.random.default_rng([settings.seed, 0])
    parser.network.initialise(random)
    embedding = parser.network.parameters["embedding.word"]
    words = random.standard_normal(embedding.shape, np.float32) * np.float32(settings.word_scale)
    facts: dict[str, str | int | float] = {"word_vectors": "random"}
    if vectors is not None:
        if (width := vectors.matrix.shape[1]) != settings.word_dim:
            cause = f"the word vectors have {width} dimensions, but word_dim is {settings.word_dim}"
            raise InputError(cause, f"Set word_dim = {width}, or use other vectors.")
        found = vectors.subset(ids)
        words[[ids[word] for word in found.words]] = found.matrix
        facts["word_vectors"] = "pretrained" if found.words else "random"
        facts["word_vector_coverage"] = len(found.words) / max(len(ids), 1)
    embedding.copy_(torch.from_numpy(words))
    # No training example has an unknown tag, so a random vector would stay noise.
    parser.network.parameters["embedding.tag"][UNKNOWN].zero_()
    return facts


def _train_epoch(
    parser: NeuralParser[Any], adam: Adam, tokens: Tokens, gold: Arcs, epoch: int
) -> float:
    """Returns the mean loss per word."""
    settings = parser.settings
    random = np.random.default_rng([settings.seed, epoch])
    words = drop_words(tokens.words, settings.word_dropout, random)
    total, done = int(tokens.lengths.sum()), 0.0
    loss = torch.zeros((), dtype=torch.float64, device=parser.hardware.device)
    for update in parser.epoch(dataclasses.replace(tokens, words=words), gold, random):
        rate = settings.learning_rate
        if settings.rate_decay == "linear":
            rate *= 1 - (epoch - 1 + done / total) / settings.epochs
        if update.gradients is not None:
            adam.step(update.gradients, rate)
        loss += update.loss
        done += update.words
    mean = float(loss) / total
    if not math.isfinite(mean):
        raise InputError(f"training diverged in epoch {epoch}", "Lower `learning_rate`.")
    return mean


def _dev_metrics(parser: NeuralParser[Any], training: Training) -> dict[str, float]:
    if not training.dev:
        return {}
    hidden: Sequence[Sentence] = [sentence.without_tree() for sentence in training.dev]
    scores = training.score(training.dev, parser.parse(hidden).sentences)
    return {f"dev_{metric}": float(value) for metric, value in scores.items()}
