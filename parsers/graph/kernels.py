"""The steps between the matrix products of arc scoring, each in one pass over memory."""

import numpy as np
from numba import njit

_OPTIONS = {"cache": True, "error_model": "numpy", "fastmath": {"contract"}}


@njit(inline="always")
def _tanh_cube(x: np.float32) -> np.float32:
    """tanh(x³ + x) to single precision, by a rational function that vectorises.

    The coefficients are those of the 13/6 minimax approximation that Eigen uses.
    """
    limit = np.float32(7.9053111)
    y = x * x * x + x
    y = limit if y > limit else y
    y = -limit if y < -limit else y
    s = y * y
    p = s * np.float32(-2.76076847742355e-16) + np.float32(2.00018790482477e-13)
    p = s * p + np.float32(-8.60467152213735e-11)
    p = s * p + np.float32(5.12229709037114e-08)
    p = s * p + np.float32(1.48572235717979e-05)
    p = s * p + np.float32(6.37261928875436e-04)
    p = s * p + np.float32(4.89352455891786e-03)
    q = s * np.float32(1.19825839466702e-06) + np.float32(1.18534705686654e-04)
    q = s * q + np.float32(2.26843463243900e-03)
    q = s * q + np.float32(4.89352518554385e-03)
    return y * p / q


@njit(**_OPTIONS)
def first_hidden(
    parts: np.ndarray,
    heads: np.ndarray,
    modifiers: np.ndarray,
    distances: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fills `out` [arcs, width] with the activation of the sum of three rows of `parts` each."""
    for arc in range(len(out)):
        head, modifier, distance = parts[heads[arc]], parts[modifiers[arc]], parts[distances[arc]]
        row = out[arc]
        for k in range(len(row)):
            row[k] = _tanh_cube(head[k] + modifier[k] + distance[k])


@njit(**_OPTIONS)
def activate(values: np.ndarray, bias: np.ndarray) -> None:
    """Adds `bias` to `values` [arcs, width] and applies the activation, in place."""
    for arc in range(len(values)):
        row = values[arc]
        for k in range(len(row)):
            row[k] = _tanh_cube(row[k] + bias[k])


@njit(**_OPTIONS)
def best_relations(
    scores: np.ndarray,
    biases: np.ndarray,
    kinds: np.ndarray,
    gold: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Fills `best` and `chosen` [arcs] with the maximum and argmax of `scores` [relations, arcs].

    `biases[kinds[arc]]` is added first, and 1 taken from relation `gold[arc]`.
    """
    for relation in range(len(scores)):
        row, number = scores[relation], np.int32(relation)
        from_root, from_word = biases[0, relation], biases[1, relation]
        for arc in range(len(row)):
            value = row[arc] + (from_word if kinds[arc] else from_root)
            value = value - np.float32(1) if gold[arc] == number else value
            better = value > best[arc]
            best[arc] = value if better else best[arc]
            chosen[arc] = number if better else chosen[arc]
