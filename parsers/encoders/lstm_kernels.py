"""The steps of an LSTM and their gradients on the CPU.

Arrays are [time, sentences, features], and gates stand in torch's order: input, forget, new,
output. `cells`, `outputs` and `gate_slopes` have a further step of zeros at each end of time.
"""

from typing import Any

import numpy as np
from numba import njit

from ..lanes import LANES, get, load, spread, store

PANEL = 2 * LANES
"""A matrix comes as [columns / PANEL, rows, PANEL], so that a product reads it in order."""

_F = np.float32
_compiled = njit(cache=True, error_model="numpy", fastmath={"contract"}, _nrt=False)


@njit(cache=True)
def run_forward(
    inputs: np.ndarray,
    panels: np.ndarray,
    lengths: np.ndarray,
    direction: int,
    gates: np.ndarray,
    cells: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """Fills the last three. `inputs` is the words' part of each gate. After position `lengths[n]`,
    sentence n keeps cells and outputs of zero, so padding is not read in either direction."""
    for done in range(len(inputs)):
        step = done if direction > 0 else len(inputs) - 1 - done
        now, before = step + 1, step + 1 - direction
        _add_product(inputs[step], outputs[before], panels, gates[step])
        for n in range(len(lengths)):
            if step <= lengths[n]:
                _activate(gates[step, n], cells[before, n], cells[now, n], outputs[now, n])


@njit(cache=True)
def run_backward(
    output_slopes: np.ndarray,
    panels: np.ndarray,
    lengths: np.ndarray,
    direction: int,
    gates: np.ndarray,
    cells: np.ndarray,
    gate_slopes: np.ndarray,
) -> None:
    """Fills `gate_slopes`, the loss's gradient by each gate before its activation."""
    slopes, carried = np.zeros_like(cells[0]), np.zeros_like(cells[0])
    for done in range(len(gates)):
        step = done if direction < 0 else len(gates) - 1 - done
        now, before, after = step + 1, step + 1 - direction, step + 1 + direction
        _add_product(output_slopes[step], gate_slopes[after], panels, slopes)
        for n in range(len(lengths)):
            if step <= lengths[n]:
                states = gates[step, n], cells[before, n], cells[now, n]
                _differentiate(*states, slopes[n], carried[n], gate_slopes[now, n])


@_compiled
def _quarters(row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    size = len(row) // 4
    return row[:size], row[size : 2 * size], row[2 * size : 3 * size], row[3 * size :]


@_compiled
def _tanh(x: np.float32) -> np.float32:
    """To within 1e-6, and in a form that vectorises: the Padé approximant [7/6] at x / 2, and
    then the double-angle formula."""
    half = _F(0.5) * min(max(x, _F(-9)), _F(9))
    square = half * half
    above = half * (_F(135135) + square * (_F(17325) + square * (_F(378) + square)))
    below = _F(135135) + square * (_F(62370) + square * (_F(3150) + square * _F(28)))
    return _F(2) * above * below / (above * above + below * below)


@_compiled
def _sigmoid(x: np.float32) -> np.float32:
    return _F(0.5) + _F(0.5) * _tanh(_F(0.5) * x)


@_compiled
def _activate(gates: np.ndarray, before: np.ndarray, cell: np.ndarray, output: np.ndarray) -> None:
    admit, keep, new, show = _quarters(gates)
    for gate in (admit, keep, show):
        for n in range(len(gate)):
            gate[n] = _sigmoid(gate[n])
    for n in range(len(cell)):
        new[n] = _tanh(new[n])
    for n in range(len(cell)):
        cell[n] = keep[n] * before[n] + admit[n] * new[n]
    for n in range(len(cell)):
        output[n] = show[n] * _tanh(cell[n])


@_compiled
def _differentiate(
    gates: np.ndarray,
    before: np.ndarray,
    cell: np.ndarray,
    slope: np.ndarray,
    carried: np.ndarray,
    gate_slopes: np.ndarray,
) -> None:
    """`slope` is the gradient by the output. `carried` is that by the cell, from step to step."""
    admit, keep, new, show = _quarters(gates)
    by_admit, by_keep, by_new, by_show = _quarters(gate_slopes)
    for n in range(len(cell)):
        shown = _tanh(cell[n])
        by_show[n] = slope[n] * shown * show[n] * (_F(1) - show[n])
        carried[n] += slope[n] * show[n] * (_F(1) - shown * shown)
    for n in range(len(cell)):
        by_admit[n] = carried[n] * new[n] * admit[n] * (_F(1) - admit[n])
        by_new[n] = carried[n] * admit[n] * (_F(1) - new[n] * new[n])
    for n in range(len(cell)):
        by_keep[n] = carried[n] * before[n] * keep[n] * (_F(1) - keep[n])
        carried[n] *= keep[n]


@njit(cache=True)
def _add_product(start: np.ndarray, left: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """out = start + left @ matrix, four rows at a time. A last block that is short repeats a row.

    A library would arrange the matrix anew at each step, which costs as much as so small a product.
    """
    (rows, depth), width = left.shape, out.shape[1]
    arrays = start.ravel(), left.ravel(), panels.ravel(), out.ravel()
    for column in range(0, width, PANEL):
        for row in range(0, rows, 4):
            block = row, min(row + 1, rows - 1), min(row + 2, rows - 1), min(row + 3, rows - 1)
            _block(*arrays, block, column, depth, width)


@_compiled
def _block(
    start: np.ndarray,
    left: np.ndarray,
    panels: np.ndarray,
    out: np.ndarray,
    rows: tuple[int, int, int, int],
    column: int,
    depth: int,
    width: int,
) -> None:
    """Its eight sums stay in registers."""
    a, b, c, d = rows
    a_low, a_high = _load_panel(start, a * width + column)
    b_low, b_high = _load_panel(start, b * width + column)
    c_low, c_high = _load_panel(start, c * width + column)
    d_low, d_high = _load_panel(start, d * width + column)
    for k in range(depth):
        low, high = _load_panel(panels, column * depth + k * PANEL)
        x = spread(get(left, a * depth + k))
        a_low, a_high = a_low + x * low, a_high + x * high
        x = spread(get(left, b * depth + k))
        b_low, b_high = b_low + x * low, b_high + x * high
        x = spread(get(left, c * depth + k))
        c_low, c_high = c_low + x * low, c_high + x * high
        x = spread(get(left, d * depth + k))
        d_low, d_high = d_low + x * low, d_high + x * high
    _store_panel(out, a * width + column, a_low, a_high)
    _store_panel(out, b * width + column, b_low, b_high)
    _store_panel(out, c * width + column, c_low, c_high)
    _store_panel(out, d * width + column, d_low, d_high)


@_compiled
def _load_panel(array: np.ndarray, index: int) -> tuple[Any, Any]:
    return load(array, index), load(array, index + LANES)


@_compiled
def _store_panel(array: np.ndarray, index: int, low: Any, high: Any) -> None:
    store(array, index, low)
    store(array, index + LANES, high)
