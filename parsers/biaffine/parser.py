"""Each word learns to pick its head; the best spanning tree is labelled afterwards."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ...datasets.sentence import Sentence, Tally
from ..decoders.spanning_tree import best_tree
from ..encoders.batches import Batch
from ..encoders.model import PairParser
from ..encoders.training import fit
from ..encoders.vocabulary import Label, Pair
from ..hardware import Hardware
from ..protocol import Parses, Trained, Training
from ..rooting import rooted
from .settings import Settings


class BiaffineParser(PairParser):
    architecture = "biaffine"
    settings_class = Settings

    def parse(self, sentences: Sequence[Sentence], decoding: Any = None) -> Parses:
        tally = Tally()
        found = iter(self.parse_all([sentence for sentence in sentences if sentence.words], tally))
        parsed = [
            next(found) if s.words else dataclasses.replace(s, heads=(), relations=())
            for s in sentences
        ]
        return Parses(parsed, tally, tagged=self.networks[0].tagger is not None)

    @staticmethod
    def pairs_of(tree: Sentence, tally: Tally) -> list[Pair]:
        heads, relations = rooted(tree, True, tally)
        arcs = enumerate(zip(heads[1:].tolist(), relations, strict=True), 1)
        return [Pair(word, head, (relation,), head == 0) for word, (head, relation) in arcs]

    def tree_loss(self, scores: torch.Tensor, batch: Batch, gold: np.ndarray) -> torch.Tensor:
        put, positions = self.hardware.put, np.arange(scores.shape[1])
        heads = np.full(scores.shape[:2], -1)
        heads[gold[:, 0], gold[:, 1]] = gold[:, 2]
        barred = (positions > batch.lengths[:, None, None]) | (positions == positions[:, None])
        choices = scores.masked_fill(put(barred), -torch.inf).flatten(0, 1)
        right = put(heads.ravel())
        return functional.cross_entropy(choices, right, ignore_index=-1, reduction="sum")

    def decode(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        heads = best_tree(scores)
        return np.column_stack([np.arange(1, len(scores)), heads]), heads == 0

    def with_tree(self, sentence: Sentence, pairs: np.ndarray, labels: list[Label]) -> Sentence:
        relations = tuple(label[0] for label in labels)
        return dataclasses.replace(sentence, heads=tuple(pairs[:, 1].tolist()), relations=relations)


def train(settings: Settings, training: Training) -> Trained:
    hardware = Hardware.named(training.device, training.threads)
    return fit(BiaffineParser, settings, training, hardware)


def load(folder: Path, device: str = "cpu", threads: int = 1) -> BiaffineParser:
    return BiaffineParser.load(folder, Hardware.named(device, threads))
