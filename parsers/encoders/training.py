"""The training loop. The rate falls to zero, so the last epoch's weights are the model."""

import contextlib
import dataclasses
import json
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ..epochs import between_scores
from ..hardware import Hardware
from ..protocol import Trained, Training, dev_sample
from .batches import Corpus
from .model import PairParser, require_tags
from .network import Network, dropout
from .pretrained.source import commit_of, identify, located
from .settings import StackSettings, encoder_use
from .side_tasks import common_labels
from .vocabulary import RESERVED, UNKNOWN, Pair, Vocabulary

_BETAS = 0.9, 0.95
_WARM_UP = 0.04
"""The share of the training during which the rate rises."""
_STANDARDISING_SENTENCES = 500
_USUAL_STEPS = 1500
"""The best weight decay falls with the root of a run's length, so it is given for this one."""


def fit(
    kind: type[PairParser], settings: StackSettings, training: Training, hardware: Hardware
) -> Trained:
    settings = settings.sized(sum(map(len, training.train)))
    trees, pairs, tally = _training_trees(kind, training.train, settings)
    identity = training.encodings.identity if training.encodings else None
    if (use := encoder_use(settings)) and not identity:
        settings = dataclasses.replace(settings, encoder=located(use.name))
        identity = identify(settings.encoder, use.layer)
    vocabulary = Vocabulary.of(trees, pairs, settings.rare_threshold)
    if getattr(settings, "side_tasks", False):
        vocabulary = dataclasses.replace(vocabulary, side_labels=common_labels(trees))
    parser = kind(settings, vocabulary, identity, hardware)
    dev = dev_sample(training.dev, settings.dev_sample)
    with hardware.working(), _repeatably(hardware), _encoded(parser, training, [*trees, *dev]):
        trainer = _Trainer(parser, trees, pairs)
        if training.checkpoint is not None and (saved := training.checkpoint.load()):
            trainer.restore(saved)
        for epochs in between_scores(settings, trainer.curve):
            for epoch in epochs:
                loss = trainer.run_epoch(epoch)
            metrics = {"loss": loss} | _dev_metrics(parser, dev, training)
            trainer.curve.append({"step": epoch, **metrics})
            training.report(epoch, metrics)
            if training.checkpoint is not None:
                training.checkpoint.save(trainer.to_bytes)
    facts: dict[str, str | int | float] = {
        "training_sentences": len(trees),
        "training_words": sum(map(len, trees)),
        "vocabulary": len(vocabulary.words),
        "parameters": sum(weights.numel() for weights in trainer.learnt),
    }
    if identity:
        facts |= {"encoder_digest": identity.digest, "encoder_layer": identity.layer}
        facts |= {"encoder_commit": commit} if (commit := commit_of(settings.encoder)) else {}
    return Trained(parser, trainer.curve, tally, facts)


def _training_trees(
    kind: type[PairParser], sentences: Sequence[Sentence], settings: StackSettings
) -> tuple[list[Sentence], list[list[Pair]], Tally]:
    trees, pairs, tally = [], [], Tally()
    for sentence in sentences:
        if not sentence.words:
            tally["training sentences left out: no words"] += 1
        elif (parts := kind.pairs_of(sentence, tally)) is not None:
            trees.append(sentence)
            pairs.append(parts)
    if not trees:
        raise InputError("there is no tree to train on", "Check the training data.")
    if settings.gold_tags:
        require_tags(trees)
    elif untagged := sum(tree.tags is None for tree in trees):
        tally["training sentences without tags to learn from"] = untagged
    return trees, pairs, tally


class _Trainer:
    """All that one epoch hands to the next. Each epoch seeds its own random numbers."""

    def __init__(self, parser: PairParser, trees: list[Sentence], pairs: list[list[Pair]]) -> None:
        self._parser, settings = parser, parser.settings
        self._corpus = Corpus(trees, parser.vocabulary)
        numbers = {label: number for number, label in enumerate(parser.vocabulary.labels)}
        self._gold = [
            np.array([(p.first, p.second, numbers[p.label]) for p in tree], np.int64)
            for tree in pairs
        ]
        spellings = self._corpus.spellings
        self._word_dropout = _dropout_rates(spellings[:, 0], settings.word_dropout)
        self._cue_dropout = _dropout_rates(spellings[:, 1:], settings.spelling_dropout)
        own = [weights for network in parser.networks for weights in network.parameters()]
        groups = [{"params": own, "peak": settings.learning_rate}]
        if parser.encoder:
            self._standardise(trees)
            if tuned := list(parser.encoder.tuned_weights().values()):
                groups.append({"params": tuned, "peak": settings.encoder_rate})
        steps = settings.epochs * math.ceil(self._corpus.lengths.sum() / settings.batch_words)
        decay = settings.weight_decay * math.sqrt(_USUAL_STEPS / steps)
        self._adam = torch.optim.AdamW(groups, betas=_BETAS, weight_decay=decay, fused=True)
        self.learnt = [weights for group in self._adam.param_groups for weights in group["params"]]
        self.curve: list[dict[str, float]] = []

    def _standardise(self, trees: Sequence[Sentence]) -> None:
        """A few dimensions of a pretrained encoder are far larger than the rest."""
        encoder = self._parser.encoder
        assert encoder is not None
        sample = [tree.words for tree in dev_sample(trees, _STANDARDISING_SENTENCES)]
        vectors = torch.cat([encoder.vectors([words]) for words in sample]).float()
        for network in self._parser.networks:
            network.vector_mean.copy_(vectors.mean(0))
            network.vector_scale.copy_(1 / vectors.std(0, correction=0).clamp(min=1e-3))

    def run_epoch(self, epoch: int) -> float:
        """Returns the mean loss per word. Each network gets batches of its own."""
        random = np.random.default_rng([self._parser.settings.seed, epoch])
        losses = [self._train(network, epoch, random) for network in self._parser.networks]
        return sum(losses) / len(losses)

    def _train(self, network: Network, epoch: int, random: np.random.Generator) -> float:
        parser, settings = self._parser, self._parser.settings
        drop = dropout(settings.dropout, random, parser.hardware)
        batches = self._corpus.by_length(settings.batch_words, random)
        total = torch.zeros((), dtype=torch.float64, device=parser.hardware.device)
        for step, numbers in enumerate(batches):
            done = (epoch - 1 + (step + 0.5) / len(batches)) / settings.epochs
            for group in self._adam.param_groups:
                group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            batch = self._corpus.batch(numbers)
            _hide(batch.spellings[..., 0], self._word_dropout, random)
            if settings.spelling_dropout:
                _hide(batch.spellings[..., 1:], self._cue_dropout, random)
            trees = [self._gold[number] for number in numbers]
            owners = np.repeat(np.arange(len(trees)), list(map(len, trees)))
            gold = np.column_stack([owners, np.concatenate(trees)])
            with torch.enable_grad():
                loss = parser.loss(network, batch, gold, drop)
                (loss / settings.batch_words).backward()
            self._adam.step()
            self._adam.zero_grad()
            total += loss
        mean = float(parser.hardware.fetch(total)) / int(self._corpus.lengths.sum())
        if not math.isfinite(mean):
            raise InputError(f"training diverged in epoch {epoch}", "Lower `learning_rate`.")
        return mean

    def to_bytes(self) -> bytes:
        tensors = self._parser.weights() | {
            f"adam/{number}/{name}": value
            for number, state in self._adam.state_dict()["state"].items()
            for name, value in state.items()
        }
        curve = bytearray(json.dumps(self.curve).encode())
        tensors["curve"] = torch.frombuffer(curve, dtype=torch.uint8)
        return safetensors.torch.save({name: value.cpu() for name, value in tensors.items()})

    def restore(self, saved: bytes) -> None:
        tensors = safetensors.torch.load(saved)
        self.curve = json.loads(tensors["curve"].numpy().tobytes())
        self._parser.restore(tensors)
        adam = self._adam.state_dict()
        for key in (key for key in tensors if key.startswith("adam/")):
            _, number, name = key.split("/")
            adam["state"].setdefault(int(number), {})[name] = tensors[key].clone()
        self._adam.load_state_dict(adam)


def _dropout_rates(ids: np.ndarray, alpha: float) -> np.ndarray:
    """For each id, α / (α + its count in `ids`), so that the network learns what an unknown word
    or cue is like from the rare ones (Kiperwasser and Goldberg, 2016)."""
    rates = alpha / (alpha + np.bincount(ids.ravel()).clip(1))
    rates[:RESERVED] = 0
    return rates


def _hide(ids: np.ndarray, rates: np.ndarray, random: np.random.Generator) -> None:
    ids[random.random(ids.shape) < rates[ids]] = UNKNOWN


@contextlib.contextmanager
def _encoded(parser: PairParser, training: Training, text: Sequence[Sentence]) -> Iterator[None]:
    """Outside a sweep, a frozen encoder reads the text once, into files that last the training."""
    if training.encodings:
        parser.use(training.encodings)
    if training.encodings or not parser.encoder or parser.settings.finetune:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="parsesweep-") as folder:
        parser.encoder.encode_into(Path(folder), (sentence.words for sentence in text))
        yield
        parser.encoder.forget_shards()


@contextlib.contextmanager
def _repeatably(hardware: Hardware) -> Iterator[None]:
    """On a GPU, gradients are otherwise summed in whatever order its threads finish."""
    if hardware.device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def _dev_metrics(parser: PairParser, dev: list[Sentence], training: Training) -> dict[str, float]:
    if not dev:
        return {}
    parses = parser.parse([sentence.without_tree() for sentence in dev])
    return {f"dev_{name}": float(v) for name, v in training.score(dev, parses.sentences).items()}
