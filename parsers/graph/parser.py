"""First-order parsing by Eisner's algorithm, trained by hinge loss with loss-augmented decoding."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from ..neural.hardware import Hardware
from ..neural.model import NeuralParser, Update
from ..neural.network import Design, Input, dropout_masks
from ..neural.rows import distinct, sum_rows
from ..neural.training import fit
from ..neural.vocabulary import NULL, RESERVED, Arcs, Tokens, Vocabulary, batches, ranges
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
    def design(settings: Settings, vocabulary: Vocabulary) -> Design:
        distances = 1 + settings.max_distance * (2 if settings.signed_distance else 1)
        inputs = (
            Input("word", RESERVED + len(vocabulary.words), settings.word_dim, 2 * len(WINDOW)),
            Input("tag", RESERVED + len(vocabulary.tags), settings.tag_dim, 2 * len(WINDOW)),
            Input("distance", distances, settings.distance_dim, 1),
        )
        hidden = (settings.hidden_dim,) * settings.hidden_layers
        return Design(inputs, (*hidden, len(vocabulary.relations)), "tanh-cube", "xavier")

    def epoch(self, tokens: Tokens, gold: Arcs, random: np.random.Generator) -> Iterator[Update]:
        settings, sizes = self.settings, tokens.lengths + 1
        order = random.permutation(len(sizes))
        for batch in batches((sizes[order] - 1).tolist(), settings.batch_words):
            chosen = order[batch]
            at = ranges(tokens.starts[chosen], sizes[chosen])
            words, tags = np.append(tokens.words[at], NULL), np.append(tokens.tags[at], NULL)
            starts = np.append(0, np.cumsum(sizes[chosen]))
            shape = settings.hidden_layers, len(chosen), settings.hidden_dim
            masks = dropout_masks(shape, settings.dropout, random)
            trees = Arcs(gold.heads[at], gold.relations[at])
            yield self.hinge(Tokens(words, tags, starts), trees, masks)

    def hinge(self, tokens: Tokens, gold: Arcs, masks: np.ndarray) -> Update:
        """The sum over sentences of max(score + wrong arcs) - gold score, and its gradient.

        `masks` [layers, sentences, width] thins the network once for all arcs of a sentence.
        Arcs that are in both trees cancel, so only the others are run again for the gradient.
        """
        put, words = self.hardware.put, int(tokens.lengths.sum())
        rival = self.decode(tokens, gold, masks)
        wrong = np.flatnonzero((rival.heads != gold.heads) | (rival.relations != gold.relations))
        if not len(wrong):
            return Update(words, 0.0, None)
        modifiers = np.tile(wrong, 2)
        sentences = np.searchsorted(tokens.starts, modifiers, side="right") - 1
        heads = tokens.starts[sentences] + np.append(rival.heads[wrong], gold.heads[wrong])
        windows = _windows(tokens)
        seen = np.concatenate([windows[heads], windows[modifiers]], axis=1)
        features = {
            "word": tokens.words[seen],
            "tag": tokens.tags[seen],
            "distance": self._distance_ids(modifiers - heads)[:, None],
        }
        forward = self.network.forward(features, put(masks[:, sentences]).unbind())
        relations = put(np.append(rival.relations[wrong], gold.relations[wrong])[:, None])
        signs = put(np.repeat(np.array([1, -1], np.float32), len(wrong))[:, None])
        loss = (forward.scores.gather(1, relations) * signs).sum() + len(wrong)
        upstream = torch.zeros_like(forward.scores).scatter_(1, relations, signs)
        return Update(words, loss, self.network.backward(forward, upstream))

    def decode(
        self, tokens: Tokens, gold: Arcs | None = None, masks: np.ndarray | None = None
    ) -> Arcs:
        """The best trees; given `gold`, the best once each wrong arc has gained 1."""
        lengths, candidates = tokens.lengths, self.candidates(tokens, gold)
        scores, chosen = score_arcs(
            self.network, self.parts(tokens), candidates, self.vocabulary.allowed, masks
        )
        heads = best_trees(scores, lengths, self.settings.single_root)
        words, arcs = _arc_numbers(tokens, heads, candidates.arc_starts)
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
        lengths = tokens.lengths
        arc_starts = np.append(0, np.cumsum(lengths * (lengths + 1)))
        per_head = np.repeat(lengths, lengths + 1)
        heads = np.repeat(ranges(np.zeros_like(lengths), lengths + 1), per_head)
        modifiers = ranges(np.ones_like(per_head), per_head)
        distances = self._distance_ids(modifiers - heads) - self.network.design.inputs[2].ids
        relations = np.full(len(heads), -1, np.int32)
        if gold is not None:
            words, arcs = _arc_numbers(tokens, gold.heads, arc_starts)
            relations[arcs] = gold.relations[words]
        kinds = (heads > 0).astype(np.int32)
        return Candidates(
            2 * heads, 2 * modifiers + 1, distances, kinds, relations, arc_starts, 2 * tokens.starts
        )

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


def _arc_numbers(
    tokens: Tokens, heads: np.ndarray, arc_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of all words, and where among the candidates the arc from its head is."""
    lengths = tokens.lengths
    words = ranges(tokens.starts[:-1] + 1, lengths)
    return words, ranges(arc_starts[:-1], lengths) + heads[words] * np.repeat(lengths, lengths)


def train(settings: Settings, training: Training) -> Trained:
    return fit(GraphParser, settings, training, Hardware.named(training.device, training.threads))


def load(folder: Path, device: str = "cpu", threads: int = 1) -> GraphParser:
    return GraphParser.load(folder, Hardware.named(device, threads))
