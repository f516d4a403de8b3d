"""A conditional random field over unlabelled bracketings; the chosen spans are labelled afterwards.

Brackets over the same words are one span, whose label is their chain.
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ...datasets.sentence import Bracket, Sentence, Tally
from ...infra.errors import InputError
from ..decoders.brackets import best_spans, span_marginals
from ..encoders.batches import Batch
from ..encoders.model import PairParser
from ..encoders.training import fit
from ..encoders.vocabulary import Label, Pair
from ..hardware import Hardware
from ..protocol import Parses, Trained, Training
from .inside import log_partitions
from .settings import LONGEST_SENTENCE, Decoding, Settings

_WORTH_A_BRACKET = 0.45
"""The probability above which a span is expected to raise F1: about half of F1 itself."""


class SpanParser(PairParser):
    architecture = "span"
    settings_class = Settings

    def parse(self, sentences: Sequence[Sentence], decoding: Decoding | None = None) -> Parses:
        longest, tally = (decoding or Decoding()).max_length, Tally()
        found = iter(self.parse_all([s for s in sentences if 0 < len(s) <= longest], tally))
        parsed = []
        for sentence in sentences:
            if 0 < len(sentence) <= longest:
                parsed.append(next(found))
            else:
                reason = f"more than {longest} words" if sentence.words else "no words"
                tally[f"sentences unparsed: {reason}"] += 1
                parsed.append(dataclasses.replace(sentence, tags=None, brackets=None))
        return Parses(parsed, tally)

    @staticmethod
    def pairs_of(tree: Sentence, tally: Tally) -> list[Pair] | None:
        if tree.brackets is None:
            remedy = "Train on a treebank with constituency trees."
            raise InputError("a training sentence has no brackets", remedy, tree.file, tree.line)
        if len(tree) > LONGEST_SENTENCE:
            tally[f"training sentences left out: more than {LONGEST_SENTENCE} words"] += 1
            return None
        whole = 1, len(tree)
        chains: dict[tuple[int, int], Label] = {whole: ()}
        for label, start, end in tree.brackets:
            chains[start + 1, end] = (*chains.get((start + 1, end), ()), label)
        return [Pair(*span, chain, span == whole) for span, chain in chains.items()]

    def tree_loss(self, scores: torch.Tensor, batch: Batch, gold: np.ndarray) -> torch.Tensor:
        """The gradient is each span's probability, less 1 for a gold span. On a CPU it comes
        from the decoder. A GPU would have to stop for that, so there torch derives it."""
        if not self.hardware.kernels:
            put, size = self.hardware.put, scores.shape[1]
            places = (gold[:, 0] * size + gold[:, 1]) * size + gold[:, 2]
            right = scores.flatten().index_select(0, put(places)).sum()
            return log_partitions(scores[:, 1:, 1:], put(batch.lengths)).sum() - right
        values = self.hardware.fetch(scores)
        gradient, loss = np.zeros_like(values), 0.0
        for number, length in enumerate(batch.lengths):
            words = number, slice(1, length + 1), slice(1, length + 1)
            log_sum, gradient[words] = span_marginals(np.ascontiguousarray(values[words]))
            loss += log_sum + float(values[number, 1, length])
        spans = tuple(gold.T)
        gradient[spans] -= 1
        slope = (scores * self.hardware.put(gradient)).sum()
        return slope - slope.detach() + (loss - float(values[spans].sum()))

    def decode(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, probabilities = span_marginals(np.ascontiguousarray(scores[1:, 1:]))
        spans = best_spans(probabilities - _WORTH_A_BRACKET) + 1
        return spans, np.arange(len(spans)) == 0

    def with_tree(self, sentence: Sentence, pairs: np.ndarray, labels: list[Label]) -> Sentence:
        spans = zip(pairs.tolist(), labels, strict=True)
        brackets = (Bracket(name, a - 1, b) for (a, b), chain in spans for name in chain)
        return dataclasses.replace(sentence, brackets=tuple(brackets))


def train(settings: Settings, training: Training) -> Trained:
    return fit(SpanParser, settings, training, Hardware.named(training.device, training.threads))


def load(folder: Path, device: str = "cpu", threads: int = 1) -> SpanParser:
    return SpanParser.load(folder, Hardware.named(device, threads))
