"""A layer of two LSTMs, which read each sentence from either end and never see its padding.

So a sentence's states do not depend on its batch.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..hardware import Hardware
from .lstm_kernels import PANEL, run_backward, run_forward


def both_ways(
    ahead: Any, back: Any, inputs: Tensor, lengths: np.ndarray, hardware: Hardware
) -> Tensor:
    """[positions, sentences, both widths] from two `nn.LSTM`s. Sentence n ends at position
    `lengths[n]`, and what follows there has no meaning."""
    if hardware.kernels and ahead.hidden_size % PANEL == 0:
        halves = _by_kernels(ahead, inputs, lengths, 1), _by_kernels(back, inputs, lengths, -1)
        return torch.cat(halves, -1)
    positions, count = np.arange(len(inputs))[:, None], len(lengths)
    mirrored = np.where(positions <= lengths, lengths - positions, positions)
    order = hardware.put((mirrored * count + np.arange(count)).ravel())

    def reverse(values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, order).view(values.shape)

    return torch.cat([ahead(inputs)[0], reverse(back(reverse(inputs))[0])], -1)


def _by_kernels(lstm: Any, inputs: Tensor, lengths: np.ndarray, direction: int) -> Tensor:
    from_words = functional.linear(inputs, lstm.weight_ih_l0, lstm.bias_ih_l0 + lstm.bias_hh_l0)
    return _Steps.apply(from_words, lstm.weight_hh_l0, lengths, direction)


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(
        kept: Any, inputs: Tensor, weights: Tensor, lengths: np.ndarray, direction: int
    ) -> Tensor:
        steps, count, _ = inputs.shape
        gates = torch.empty_like(inputs)
        cells, outputs = (inputs.new_zeros(steps + 2, count, weights.shape[1]) for _ in range(2))
        filled = gates.numpy(), cells.numpy(), outputs.numpy()
        run_forward(inputs.detach().numpy(), _panels(weights.T), lengths, direction, *filled)
        kept.save_for_backward(weights, gates, cells, outputs)
        kept.lengths, kept.direction = lengths, direction
        return outputs[1:-1]

    @staticmethod
    def backward(kept: Any, *slopes: Tensor) -> tuple[Tensor, Tensor, None, None]:
        weights, gates, cells, outputs = kept.saved_tensors
        gate_slopes = gates.new_zeros(len(cells), *gates.shape[1:])
        given = slopes[0].contiguous().numpy(), _panels(weights), kept.lengths, kept.direction
        run_backward(*given, gates.numpy(), cells.numpy(), gate_slopes.numpy())
        by_gates, before = gate_slopes[1:-1], outputs[1 - kept.direction :][: len(gates)]
        return by_gates, by_gates.flatten(0, 1).T @ before.flatten(0, 1), None, None


def _panels(matrix: Tensor) -> np.ndarray:
    return matrix.detach().unflatten(1, (-1, PANEL)).transpose(0, 1).contiguous().numpy()
