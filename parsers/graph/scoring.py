"""The score of every possible arc of a batch, under its best relation.

An arc's first layer is head part + modifier part + distance part, each a row of `parts`. The
later layers run over a bounded number of arcs at a time, however long a sentence is.
"""

from typing import NamedTuple

import numpy as np
import torch

from ..feedforward.network import Network
from . import kernels

_CPU_ARCS = 384
"""Arcs at a time: their hidden layers stay in the CPU's cache."""
_DEVICE_ARCS = 65_536


class Candidates(NamedTuple):
    """Arcs by sentence, then head, then modifier; every array is [arcs]."""

    heads: np.ndarray
    modifiers: np.ndarray
    distances: np.ndarray
    """These three are rows of `parts`."""
    kinds: np.ndarray
    """0 for an arc from the root, 1 for one from a word."""
    gold: np.ndarray
    """The gold relation on a gold arc, and -1 elsewhere."""


def score_arcs(
    network: Network, parts: torch.Tensor, arcs: Candidates, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each arc's best score and relation, of those `allowed` [kinds, relations].

    The gold relation of a gold arc loses 1. Every tree has as many arcs, so this ranks trees as
    adding 1 to every wrong arc does.
    """
    score = _with_kernels if network.hardware.kernels else _with_tensors
    return score(network, parts, arcs, allowed)


def _with_tensors(
    network: Network, parts: torch.Tensor, arcs: Candidates, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Plain torch. It waits for the device only to fetch the results of the whole batch."""
    put = network.hardware.put
    legal, relations = put(allowed), put(np.arange(allowed.shape[1]))
    results = []
    for head, modifier, distance, kind, gold in put(np.stack(arcs)).split(_DEVICE_ARCS, 1):
        values = parts[head] + parts[modifier] + parts[distance]
        for weight, bias in network.later_layers:
            values = torch.addmm(bias, torch.tanh(values * values * values + values), weight)
        values -= (relations == gold[:, None]).float()
        results.append(torch.where(legal[kind], values.nan_to_num(), -torch.inf).max(1))
    best, chosen = (torch.cat(column).cpu().numpy() for column in zip(*results, strict=True))
    return best, chosen


def _with_kernels(
    network: Network, parts: torch.Tensor, arcs: Candidates, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    *hidden, (output, output_bias) = network.later_layers
    biases = np.where(allowed, output_bias.numpy(), np.float32(-np.inf))
    best = np.full(len(arcs.kinds), -np.inf, np.float32)
    chosen = allowed.argmax(1).astype(np.int32)[arcs.kinds]
    rows, turned = parts.numpy(), output.T.contiguous()
    for start in range(0, len(best), _CPU_ARCS):
        at = slice(start, start + _CPU_ARCS)
        heads, modifiers, distances, kinds, gold = (column[at] for column in arcs)
        values = network.hardware.empty(len(heads), rows.shape[1])
        kernels.first_hidden(rows, heads, modifiers, distances, values.numpy())
        for weight, bias in hidden:
            values = torch.mm(values, weight)
            kernels.activate(values.numpy(), bias.numpy())
        scores = torch.mm(turned, values.T).numpy()
        kernels.best_relations(scores, biases, kinds, gold, best[at], chosen[at])
    return best, chosen
