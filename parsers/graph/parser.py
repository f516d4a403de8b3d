"""First-order parsing by Eisner's algorithm, trained by hinge loss with loss-augmented decoding."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from ..feedforward.model import NeuralParser, Update
from ..feedforward.network import Input, NetworkShape, dropout_masks
from ..feedforward.rows import distinct, sum_rows
from ..feedforward.training import fit
from ..feedforward.vocabulary import NULL, RESERVED, Arcs, Tokens, Vocabulary, batches, ranges
from ..hardware import Hardware
from ..protocol import Trained, Training
from .eisner import best_trees
from .scoring import Candidates, score_arcs
from .settings import Settings

WINDOW = np.arange(-2, 3)
"""The tokens seen around a head (slots 0 to 4) and around a modifier (slots 5 to 9)."""


class GraphParser(NeuralParser[Settings]):
    architecture = "graph"
    settings_class = Settings
    parse_batch_words = 2_000

    @staticmethod
    def design(settings: Settings, vocabulary: Vocabulary) -> NetworkShape:
        distances = 1 + settings.max_distance * (2 if settings.signed_distance else 1)
        inputs = (
            Input("word", RESERVED + len(vocabulary.words), settings.word_dim, 2 * len(WINDOW)),
            Input("tag", RESERVED + len(vocabulary.tags), settings.tag_dim, 2 * len(WINDOW)),
            Input("distance", distances, settings.distance_dim, 1),
        )
        hidden = (settings.hidden_dim,) * settings.hidden_layers
        return NetworkShape(inputs, (*hidden, len(vocabulary.relations)), "tanh-cube", "xavier")

    def epoch(self, tokens: Tokens, gold: Arcs, random: np.random.Generator) -> Iterator[Update]:
        settings, sizes = self.settings, tokens.lengths + 1
        order = random.permutation(len(sizes))
        for batch in batches((sizes[order] - 1).tolist(), settings.batch_words):
            chosen = order[batch]
            at = ranges(tokens.starts[chosen], sizes[chosen])
            words, tags = np.append(tokens.words[at], NULL), np.append(tokens.tags[at], NULL)
            starts = np.append(0, np.cumsum(sizes[chosen]))
            trees = Arcs(gold.heads[at], gold.relations[at])
            yield self.hinge(Tokens(words, tags, starts), trees, random)

    def hinge(self, tokens: Tokens, gold: Arcs, random: np.random.Generator) -> Update:
        """The sum over sentences of rival's score + its wrong arcs - gold score, and its gradient.

        The rival is the tree with the highest such sum, found without dropout. Arcs in both trees
        cancel, so only the others are scored again, each with its own dropout, for the gradient.
        """
        put, words = self.hardware.put, int(tokens.lengths.sum())
        rival = self.decode(tokens, gold)
        wrong = np.flatnonzero((rival.heads != gold.heads) | (rival.relations != gold.relations))
        if not len(wrong):
            return Update(words, 0.0, None)
        # One row per rival arc, then per gold arc that is more than a relation away from its rival.
        moved = rival.heads[wrong] != gold.heads[wrong]
        rival_rows = np.arange(len(wrong))
        gold_rows = np.where(moved, len(wrong) + np.cumsum(moved) - 1, rival_rows)
        modifiers = np.append(wrong, wrong[moved])
        roots = tokens.starts[np.searchsorted(tokens.starts, modifiers, side="right") - 1]
        heads = roots + np.append(rival.heads[wrong], gold.heads[wrong[moved]])
        windows = _windows(tokens)
        seen = np.concatenate([windows[heads], windows[modifiers]], axis=1)
        features = {
            "word": tokens.words[seen],
            "tag": tokens.tags[seen],
            "distance": self._distance_ids(modifiers - heads)[:, None],
        }
        shape = self.settings.hidden_layers, len(heads), self.settings.hidden_dim
        masks = dropout_masks(shape, self.settings.dropout, random)
        forward = self.network.forward(features, put(masks))
        signs = np.zeros(forward.scores.shape, np.float32)
        signs[rival_rows, rival.relations[wrong]] = 1
        signs[gold_rows, gold.relations[wrong]] = -1
        upstream = put(signs).clone()
        loss = (forward.scores * upstream).sum() + len(wrong)
        return Update(words, loss, self.network.backward(forward, upstream))

    def decode(self, tokens: Tokens, gold: Arcs | None = None) -> Arcs:
        """The best trees; given `gold`, the best once each wrong arc has gained 1."""
        parts, candidates = self.parts(tokens), self.candidates(tokens, gold)
        scores, chosen = score_arcs(self.network, parts, candidates, self.vocabulary.allowed)
        heads = best_trees(scores, tokens.lengths, self.settings.single_root)
        words, arcs = _arc_numbers(tokens, heads)
        relations = np.full(len(heads), -1, np.int64)
        relations[words] = chosen[arcs]
        return Arcs(heads, relations)

    def parts(self, tokens: Tokens) -> torch.Tensor:
        """The first layer in parts: each token as head and as modifier, then distance + bias."""
        word, tag, distance = self.network.design.inputs
        words, word_rows = distinct(tokens.words, word.ids)
        tags, tag_rows = distinct(tokens.tags, tag.ids)
        table, begins = self.network.table(
            {"word": words, "tag": tags, "distance": np.arange(distance.ids)}
        )
        windows, slots = _windows(tokens)[:, None], np.arange(word.slots).reshape(2, -1)
        columns = (
            begins["word"] + slots * len(words) + word_rows[windows],
            begins["tag"] + slots * len(tags) + tag_rows[windows],
        )
        rows = np.concatenate(columns, axis=2).reshape(2 * len(windows), -1)
        distances = table[begins["distance"] :] + self.network.dense["bias.0"]
        return torch.cat([sum_rows(table, self.hardware.put(rows)), distances])

    def candidates(self, tokens: Tokens, gold: Arcs | None) -> Candidates:
        """Every arc from a token to a word of its sentence. Eisner ignores a word's own."""
        sizes = tokens.lengths + 1
        roots, per_head = np.repeat(tokens.starts[:-1], sizes), np.repeat(sizes - 1, sizes)
        positions = np.arange(len(roots))
        heads, modifiers = np.repeat(positions, per_head), ranges(roots + 1, per_head)
        distances = 2 * len(positions) + self._distance_ids(modifiers - heads)
        kinds = np.repeat((positions != roots).astype(np.int32), per_head)
        relations = np.full(len(heads), -1, np.int32)
        if gold is not None:
            words, arcs = _arc_numbers(tokens, gold.heads)
            relations[arcs] = gold.relations[words]
        return Candidates(2 * heads, 2 * modifiers + 1, distances, kinds, relations)

    def _distance_ids(self, offsets: np.ndarray) -> np.ndarray:
        limit = self.settings.max_distance
        clipped = np.minimum(np.maximum(offsets, -limit), limit)
        return clipped + limit if self.settings.signed_distance else np.abs(clipped)


def _windows(tokens: Tokens) -> np.ndarray:
    """[tokens, 5]: the positions around each token, with -1 beyond its sentence."""
    sizes = tokens.lengths + 1
    around = np.arange(tokens.starts[-1])[:, None] + WINDOW
    first, end = np.repeat(tokens.starts[:-1], sizes), np.repeat(tokens.starts[1:], sizes)
    return np.where((around >= first[:, None]) & (around < end[:, None]), around, -1)


def _arc_numbers(tokens: Tokens, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all words, and where among the candidates the arc from each's head is."""
    lengths = tokens.lengths
    words, arcs = ranges(tokens.starts[:-1] + 1, lengths), lengths * (lengths + 1)
    from_root = ranges(np.cumsum(arcs) - arcs, lengths)
    return words, from_root + heads[words] * np.repeat(lengths, lengths)


def train(settings: Settings, training: Training) -> Trained:
    return fit(GraphParser, settings, training, Hardware.named(training.device, training.threads))


def load(folder: Path, device: str = "cpu", threads: int = 1) -> GraphParser:
    return GraphParser.load(folder, Hardware.named(device, threads))
