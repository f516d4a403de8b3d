"""The score of every possible arc of a batch, under its best relation.

An arc's first layer is head part + modifier part + distance part, each a row of `parts`. The
later layers run over a bounded number of arcs at a time, however long a sentence is.
"""

from dataclasses import dataclass

import numpy as np
import torch

from ..neural.network import Network
from . import kernels

_CPU_ARCS = 512
"""Arcs at a time: their hidden layers stay in the CPU's cache."""
_DEVICE_ARCS = 65_536
_VECTOR = 16
"""A thinned layer is padded to a multiple of this width, so that its loops have no remainder."""


@dataclass(frozen=True)
class Candidates:
    """Arcs by sentence, then head, then modifier. All arrays but the last two are [arcs]."""

    heads: np.ndarray
    modifiers: np.ndarray
    distances: np.ndarray
    """These three are rows of `parts`, counted from the first row of the arc's sentence."""
    kinds: np.ndarray
    """0 for an arc from the root, 1 for one from a word."""
    gold: np.ndarray
    """The gold relation on a gold arc, and -1 elsewhere."""
    arc_starts: np.ndarray
    row_starts: np.ndarray
    """[sentences + 1] each. Distance rows come last in `parts`, so they count from its end."""


def score_arcs(
    network: Network,
    parts: torch.Tensor,
    arcs: Candidates,
    allowed: np.ndarray,
    masks: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's best score and relation; `masks` [layers, sentences, width] is their dropout.

    The gold relation of a gold arc loses 1. Every tree has as many arcs, so this ranks trees as
    adding 1 to every wrong arc does.
    """
    score = _with_kernels if network.hardware.kernels else _with_tensors
    return score(network, parts, arcs, allowed, masks)


def _with_tensors(
    network: Network,
    parts: torch.Tensor,
    arcs: Candidates,
    allowed: np.ndarray,
    masks: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Plain torch. It waits for the device only to fetch the results of the whole batch."""
    put = network.hardware.put
    sentences = np.repeat(np.arange(len(arcs.arc_starts) - 1), np.diff(arcs.arc_starts))
    first = arcs.row_starts[sentences]
    columns = first + arcs.heads, first + arcs.modifiers, arcs.distances, arcs.kinds, arcs.gold
    factors = None if masks is None else put(masks)
    legal, relations = put(allowed), put(np.arange(allowed.shape[1]))
    results = []
    for chunk in put(np.stack([*columns, sentences])).split(_DEVICE_ARCS, 1):
        head, modifier, distance, kind, gold, sentence = chunk
        values = parts[head] + parts[modifier] + parts[distance]
        for number in range(1, len(network.design.widths)):
            values = torch.tanh(values * values * values + values)
            if factors is not None:
                values *= factors[number - 1][sentence]
            weight, bias = network.layer(number)
            values = torch.addmm(bias, values, weight)
        values -= (relations == gold[:, None]).float()
        results.append(torch.where(legal[kind], values.nan_to_num(), -torch.inf).max(1))
    best, chosen = (torch.cat(column).cpu().numpy() for column in zip(*results, strict=True))
    return best, chosen


def _with_kernels(
    network: Network,
    parts: torch.Tensor,
    arcs: Candidates,
    allowed: np.ndarray,
    masks: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    scorer = _Scorer(network, arcs, allowed)
    layers = [network.layer(number) for number in range(1, len(network.design.widths))]
    weights, biases = [weight for weight, _ in layers], [bias.numpy() for _, bias in layers[:-1]]
    if masks is None:
        first = np.repeat(arcs.row_starts[:-1], np.diff(arcs.arc_starts))
        rows = first + arcs.heads, first + arcs.modifiers, arcs.distances
        scorer.score(0, len(first), parts.numpy(), rows, weights, biases)
        return scorer.best, scorer.chosen
    # A sentence's dropped units are left out of the products: at a rate of 0.5, most of the work.
    rows = arcs.heads, arcs.modifiers, arcs.distances
    outputs = np.arange(allowed.shape[1], dtype=np.uint32)
    distance_rows = np.arange(arcs.row_starts[-1], len(parts))
    for sentence, mask in enumerate(masks.swapaxes(0, 1)):
        units = [*(_kept_units(factors) for factors in mask), outputs]
        own = np.concatenate([np.arange(*arcs.row_starts[sentence : sentence + 2]), distance_rows])
        own_parts = _select(parts, own, units[0], np.ones(len(own), np.float32))
        thinned = [
            _select(weight, units[n].astype(np.int64), units[n + 1], mask[n, units[n]])
            for n, weight in enumerate(weights)
        ]
        kept = [bias[units[n]] for n, bias in enumerate(biases, 1)]
        begin, end = arcs.arc_starts[sentence : sentence + 2].tolist()
        scorer.score(begin, end, own_parts.numpy(), rows, thinned, kept)
    return scorer.best, scorer.chosen


def _kept_units(factors: np.ndarray) -> np.ndarray:
    """The units that are kept, then as many dropped ones as fill the last vector."""
    dropped = factors == 0
    width = (len(factors) - int(np.count_nonzero(dropped)) + _VECTOR - 1) // _VECTOR * _VECTOR
    return dropped.argsort(kind="stable")[: max(width, 1)].astype(np.uint32)


def _select(
    matrix: torch.Tensor, rows: np.ndarray, columns: np.ndarray, scale: np.ndarray
) -> torch.Tensor:
    out = matrix.new_empty((len(rows), len(columns)))
    kernels.select(matrix.numpy(), rows, columns, scale, out.numpy())
    return out


class _Scorer:
    """Fills `best` and `chosen`, a stretch of arcs at a time."""

    def __init__(self, network: Network, arcs: Candidates, allowed: np.ndarray) -> None:
        self.arcs = arcs
        self.empty = network.hardware.empty
        bias = network.layer(len(network.design.widths) - 1)[1].numpy()
        self.biases = np.where(allowed, bias, np.float32(-np.inf))
        self.best = np.full(len(arcs.kinds), -np.inf, np.float32)
        self.chosen = allowed.argmax(1).astype(np.int32)[arcs.kinds]

    def score(
        self,
        begin: int,
        end: int,
        parts: np.ndarray,
        rows: tuple[np.ndarray, np.ndarray, np.ndarray],
        weights: list[torch.Tensor],
        biases: list[np.ndarray],
    ) -> None:
        heads, modifiers, distances = rows
        for start in range(begin, end, _CPU_ARCS):
            at = slice(start, min(start + _CPU_ARCS, end))
            values = self.empty(at.stop - start, parts.shape[1])
            kernels.first_hidden(parts, heads[at], modifiers[at], distances[at], values.numpy())
            for weight, bias in zip(weights[:-1], biases, strict=True):
                values = torch.mm(values, weight)
                kernels.activate(values.numpy(), bias)
            scores = torch.mm(weights[-1].T, values.T).numpy()
            kinds, gold = self.arcs.kinds[at], self.arcs.gold[at]
            kernels.best_relations(scores, self.biases, kinds, gold, self.best[at], self.chosen[at])
