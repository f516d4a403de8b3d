"""Adam (Kingma and Ba 2015) over the rows that have a gradient; the others keep their moments.

Weight decay is decoupled from the gradient (Loshchilov and Hutter 2019).
"""

import math

import numpy as np
import torch
from numba import njit

from .network import Gradients, Network

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
_NEGLIGIBLE = 1e-30
"""Smaller moments become 0 on the CPU, before they decay into slow subnormal numbers."""


class Adam:
    def __init__(self, network: Network, embedding_rate: float, weight_decay: float) -> None:
        self.embedding_rate, self.weight_decay = embedding_rate, weight_decay
        self.network = network
        self.means = {name: torch.zeros_like(value) for name, value in network.storage.items()}
        self.squares = {name: torch.zeros_like(value) for name, value in network.storage.items()}
        self.steps = 0

    def step(self, gradients: Gradients, learning_rate: float) -> None:
        self.steps += 1
        correction = math.sqrt(1 - BETA2**self.steps)
        corrected, epsilon = (
            learning_rate * correction / (1 - BETA1**self.steps),
            EPSILON * correction,
        )
        hardware = self.network.hardware
        for name, (rows, gradient) in gradients.items():
            dense = name == "dense"
            rate = corrected if dense else corrected * self.embedding_rate
            kept = 1 - learning_rate * self.weight_decay if dense else 1.0
            values, means, squares = (
                self.network.storage[name],
                self.means[name],
                self.squares[name],
            )
            if hardware.kernels:
                arrays = values.numpy(), means.numpy(), squares.numpy(), rows, gradient.numpy()
                _update(*arrays, np.float32(rate), np.float32(epsilon), np.float32(kept))
                continue
            index = hardware.put(rows)
            mean = means.index_select(0, index).lerp_(gradient, 1 - BETA1)
            square = squares.index_select(0, index).lerp_(gradient * gradient, 1 - BETA2)
            means.index_copy_(0, index, mean)
            squares.index_copy_(0, index, square)
            value = values.index_select(0, index).mul_(kept)
            values.index_copy_(0, index, value.addcdiv_(mean, square.sqrt() + epsilon, value=-rate))


@njit(cache=True, error_model="numpy")
def _update(
    values: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    gradients: np.ndarray,
    rate: np.float32,
    epsilon: np.float32,
    kept: np.float32,
) -> None:
    """`gradients` [len(rows), width] belong to those rows of the other three [any, width]."""
    zero, negligible = np.float32(0), np.float32(_NEGLIGIBLE)
    for n in range(len(rows)):
        value, mean, square = values[rows[n]], means[rows[n]], squares[rows[n]]
        gradient = gradients[n]
        for k in range(len(gradient)):
            m = mean[k] + np.float32(1 - BETA1) * (gradient[k] - mean[k])
            s = square[k] + np.float32(1 - BETA2) * (gradient[k] * gradient[k] - square[k])
            m = zero if abs(m) < negligible else m
            s = zero if s < negligible else s
            mean[k], square[k] = m, s
            value[k] = kept * value[k] - rate * m / (np.sqrt(s) + epsilon)
