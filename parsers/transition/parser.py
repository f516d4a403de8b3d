"""Greedy arc-standard parsing, trained by cross-entropy on the static oracle's steps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from ..feedforward.model import NeuralParser, Update
from ..feedforward.network import Features, Input, NetworkShape, dropout_masks
from ..feedforward.rows import distinct, sum_rows
from ..feedforward.training import fit
from ..feedforward.vocabulary import RESERVED, Arcs, Tokens, Vocabulary, ranges
from ..hardware import Hardware
from ..protocol import Trained, Training
from .settings import Settings
from .steppers import CompiledStepper, TensorStepper
from .system import FIRST_CHILD, POSITIONS, legal_actions, oracle

_CACHED_SENTENCES = 192
"""How many sentences step together on the CPU, so that their rows stay in its cache."""
_NEGLIGIBLE = 1e-12
"""Smaller probabilities count as 0, which keeps slow subnormal numbers out of the gradient."""


class TransitionParser(NeuralParser[Settings]):
    architecture = "transition"
    settings_class = Settings
    parse_batch_words = 32_000

    @staticmethod
    def design(settings: Settings, vocabulary: Vocabulary) -> NetworkShape:
        relations = len(vocabulary.relations)
        inputs = (
            Input("word", RESERVED + len(vocabulary.words), settings.word_dim, POSITIONS),
            Input("tag", RESERVED + len(vocabulary.tags), settings.tag_dim, POSITIONS),
            Input("relation", 1 + relations, settings.relation_dim, POSITIONS - FIRST_CHILD),
        )
        hidden = (settings.hidden_dim,) * settings.hidden_layers
        return NetworkShape(inputs, (*hidden, 1 + 2 * relations), "relu", "kaiming")

    def epoch(self, tokens: Tokens, gold: Arcs, random: np.random.Generator) -> Iterator[Update]:
        settings = self.settings
        positions, actions = oracle(tokens, gold, len(self.vocabulary.relations))
        relations = np.append(gold.relations, -1) + 1
        # A sentence's steps stay together: they share most of their first-layer products.
        counts = 2 * tokens.lengths
        order = random.permutation(len(counts))
        steps = ranges((np.cumsum(counts) - counts)[order], counts[order])
        for start in range(0, len(steps), settings.batch_transitions):
            batch = steps[start : start + settings.batch_transitions]
            seen = positions[batch]
            features = {
                "word": tokens.words[seen],
                "tag": tokens.tags[seen],
                "relation": relations[seen[:, FIRST_CHILD:]],
            }
            shape = settings.hidden_layers, len(batch), settings.hidden_dim
            masks = self.hardware.put(dropout_masks(shape, settings.dropout, random))
            yield self.cross_entropy(features, actions[batch], masks)

    def cross_entropy(self, features: Features, actions: np.ndarray, masks: torch.Tensor) -> Update:
        """The summed loss of the gold `actions`, and its gradient."""
        forward = self.network.forward(features, masks)
        gold = self.hardware.put(actions[:, None])
        logs = forward.scores.log_softmax(1)
        chosen = logs.gather(1, gold)
        upstream = torch.threshold_(logs.exp_(), _NEGLIGIBLE, 0.0)
        upstream.scatter_(1, gold, chosen.exp() - 1)
        return Update(len(actions) / 2, -chosen.sum(), self.network.backward(forward, upstream))

    def decode(self, tokens: Tokens) -> Arcs:
        network = self.network
        word, tag, relation = network.design.inputs
        words, word_rows = distinct(tokens.words, word.ids)
        tags, tag_rows = distinct(tokens.tags, tag.ids)
        items = {"word": words, "tag": tags, "relation": np.arange(relation.ids)}
        table, begins = network.table(items)
        slots = np.concatenate(
            [
                begins[p.name] + np.arange(p.slots) * len(items[p.name])
                for p in network.design.inputs
            ]
        )
        legal = legal_actions(self.vocabulary.allowed, self.settings.single_root)
        indexed, lengths = Tokens(word_rows, tag_rows, tokens.starts), tokens.lengths
        stepper: CompiledStepper | TensorStepper
        if self.hardware.kernels:
            stepper, together = CompiledStepper(indexed, slots, legal), _CACHED_SENTENCES
        else:
            stepper, together = TensorStepper(indexed, slots, legal, self.hardware), len(lengths)
        for first in range(0, len(lengths), together):
            steps = 2 * lengths[first : first + together]
            # The longest come first, so the sentences still under way are always a prefix.
            for active in np.searchsorted(-steps, -np.arange(steps[0])).tolist():
                values = sum_rows(table, stepper.rows(first, first + active))
                values += network.dense["bias.0"]
                for weight, bias in network.later_layers:
                    values = torch.mm(values.relu_(), weight).add_(bias)
                stepper.advance(first, values)
        return stepper.arcs()


def train(settings: Settings, training: Training) -> Trained:
    hardware = Hardware.named(training.device, training.threads)
    return fit(TransitionParser, settings, training, hardware)


def load(folder: Path, device: str = "cpu", threads: int = 1) -> TransitionParser:
    return TransitionParser.load(folder, Hardware.named(device, threads))
