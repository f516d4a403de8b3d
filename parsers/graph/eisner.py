"""Eisner's (1996) algorithm for the best projective tree."""

import numpy as np
from numba import njit


def best_trees(scores: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    """The heads of several sentences end to end, each led by -1 for its root.

    `scores` holds each sentence's [words + 1 heads, words modifiers], flattened, end to end.
    """
    size = int(lengths.max()) + 1
    heads = np.full(int(lengths.sum()) + len(lengths), -1, np.int64)
    charts, splits = np.zeros((3, size, size)), np.zeros((2, size, size), np.int64)
    _decode(scores, lengths, single_root, charts, splits, np.empty((2 * size, 2), np.int64), heads)
    return heads


@njit(cache=True)
def _decode(
    scores: np.ndarray,
    lengths: np.ndarray,
    single_root: bool,
    charts: np.ndarray,
    splits: np.ndarray,
    agenda: np.ndarray,
    heads: np.ndarray,
) -> None:
    """Spans are indexed [head, other end]; `mirror` is `complete` turned, for reading in rows."""
    complete, incomplete, mirror = charts[0], charts[1], charts[2]
    first_arc = root = 0
    for n in lengths:
        for width in range(1, n + 1):
            for left in range(n + 1 - width):
                right = left + width
                # With a single root, the root may have no child yet when it takes one.
                end = 1 if left == 0 and single_root else right
                best, at = complete[left, left] + complete[right, left + 1], left
                for k in range(left + 1, end):
                    value = complete[left, k] + complete[right, k + 1]
                    if value > best:
                        best, at = value, k
                splits[0, left, right] = splits[0, right, left] = at
                incomplete[left, right] = best + scores[first_arc + left * n + right - 1]
                if left > 0:
                    incomplete[right, left] = best + scores[first_arc + right * n + left - 1]
                for side in range(2 if left > 0 else 1):
                    head, other = (right, left) if side else (left, right)
                    low = left + 1 - side
                    best, at = incomplete[head, low] + mirror[other, low], low
                    for k in range(low + 1, low + width):
                        value = incomplete[head, k] + mirror[other, k]
                        if value > best:
                            best, at = value, k
                    complete[head, other] = mirror[other, head] = best
                    splits[1, head, other] = at
        _read_off(splits, n, agenda, heads[root : root + n + 1])
        first_arc += n * (n + 1)
        root += n + 1


@njit(cache=True)
def _read_off(splits: np.ndarray, n: int, agenda: np.ndarray, heads: np.ndarray) -> None:
    """Follows the splits down from the whole sentence; `agenda` holds complete spans."""
    agenda[0, 0], agenda[0, 1] = 0, n
    waiting = 1
    while waiting:
        waiting -= 1
        head, other = agenda[waiting, 0], agenda[waiting, 1]
        if head == other:
            continue
        child = splits[1, head, other]
        heads[child] = head
        middle = splits[0, head, child]
        agenda[waiting, 0], agenda[waiting, 1] = child, other
        agenda[waiting + 1, 0], agenda[waiting + 1, 1] = min(head, child), middle
        agenda[waiting + 2, 0], agenda[waiting + 2, 1] = max(head, child), middle + 1
        waiting += 3
