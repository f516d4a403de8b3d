"""Sums of table rows and their gradients. Both add in a fixed order, on every device."""

import numpy as np
import torch
from numba import njit
from torch.nn.functional import embedding_bag

from ..hardware import Hardware


def sum_rows(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """`table[rows].sum(1)` for `table` [R, width] and `rows` [N, K], without the copy."""
    return embedding_bag(rows, table, mode="sum")


def spread_rows(
    values: torch.Tensor, rows: np.ndarray, count: int, hardware: Hardware
) -> torch.Tensor:
    """The transpose of `sum_rows`: [count, width], with `values[n]` added at each `rows[n, k]`."""
    sources, offsets = np.empty(rows.size, np.int64), np.zeros(count + 2, np.int64)
    _invert(rows, sources, offsets)
    return embedding_bag(hardware.put(sources), values, hardware.put(offsets[:count]), mode="sum")


def distinct(ids: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of `ids` (all below `count`), and `ids` as indices into those."""
    items, _, rows = distinct_by_slot(ids.reshape(-1, 1), count)
    return items, rows.reshape(ids.shape)


def distinct_by_slot(ids: np.ndarray, count: int) -> tuple[np.ndarray, list[int], np.ndarray]:
    """As `distinct` for each column of `ids` [N, slots]; also where each column's values begin."""
    items, rows = np.empty(ids.size, np.int64), np.empty(ids.shape, np.int64)
    starts = np.zeros(ids.shape[1] + 1, np.int64)
    _number(np.ascontiguousarray(ids, np.int64), np.full(count, -1, np.int64), items, starts, rows)
    return items[: starts[-1]], starts.tolist(), rows


@njit(cache=True)
def _number(
    ids: np.ndarray, latest: np.ndarray, items: np.ndarray, starts: np.ndarray, rows: np.ndarray
) -> None:
    used = 0
    for slot in range(ids.shape[1]):
        for n in range(ids.shape[0]):
            item = ids[n, slot]
            if latest[item] < starts[slot]:
                latest[item] = used
                items[used] = item
                used += 1
            rows[n, slot] = latest[item]
        starts[slot + 1] = used


@njit(cache=True)
def _invert(rows: np.ndarray, sources: np.ndarray, offsets: np.ndarray) -> None:
    """A counting sort: `sources[offsets[r]:offsets[r + 1]]` are the n whose rows hold r."""
    for n in range(rows.shape[0]):
        for k in range(rows.shape[1]):
            offsets[rows[n, k] + 2] += 1
    for row in range(2, len(offsets)):
        offsets[row] += offsets[row - 1]
    for n in range(rows.shape[0]):
        for k in range(rows.shape[1]):
            sources[offsets[rows[n, k] + 1]] = n
            offsets[rows[n, k] + 1] += 1
