"""The best dependency tree with one root, projective or not."""

import numpy as np
from numba import njit


@njit(cache=True)
def best_tree(scores: np.ndarray) -> np.ndarray:
    """Heads [words] from `scores` [words + 1, words + 1], by dependent and head; 0 is the root.

    The algorithm of Chu, Liu and Edmonds in quadratic time: each node takes its best head, and
    each cycle becomes one node. An arc from the root costs more than any tree can gain, so the
    best tree has only the one that it must have.
    """
    size = len(scores)
    weights = scores.astype(np.float64)
    weights[:, 0] -= 1 + size * (weights.max() - weights.min())
    # A cycle takes over the row and column of one member. `arcs` keeps the two words of each cell.
    arcs = np.arange(size * size).astype(np.int32).reshape(size, size)
    alive, node_at, source = np.ones(size, np.bool_), np.arange(size), np.zeros(size, np.int64)
    entering, inside = np.zeros(2 * size, np.int64), np.full(2 * size, -1)
    nodes = size
    for place in range(1, size):
        source[place] = _best_source(weights, alive, place)
        entering[place] = arcs[place, source[place]]
    while True:
        cycle = _a_cycle(source, alive)
        if not len(cycle):
            return _opened(entering[:nodes], inside, size)
        merged = cycle[0]
        for member in cycle:
            inside[node_at[member]] = nodes
            weights[member] -= weights[member, source[member]]
            alive[member] = False
        for other in np.flatnonzero(alive):
            for member in cycle[1:]:
                for row, column, old_row, old_column in (
                    (merged, other, member, other),
                    (other, merged, other, member),
                ):
                    if weights[old_row, old_column] > weights[row, column]:
                        weights[row, column] = weights[old_row, old_column]
                        arcs[row, column] = arcs[old_row, old_column]
            if not alive[source[other]]:
                source[other] = merged
        alive[merged], node_at[merged] = True, nodes
        source[merged] = _best_source(weights, alive, merged)
        entering[nodes] = arcs[merged, source[merged]]
        nodes += 1


@njit(cache=True)
def _best_source(weights: np.ndarray, alive: np.ndarray, place: int) -> int:
    best = 0
    for other in range(1, len(alive)):
        if alive[other] and other != place and weights[place, other] > weights[place, best]:
            best = other
    return best


@njit(cache=True)
def _a_cycle(source: np.ndarray, alive: np.ndarray) -> np.ndarray:
    """Its members; none if every node leads to the root."""
    reached_from = np.zeros(len(alive), np.int64)
    for start in range(1, len(alive)):
        place = start
        while place and alive[place] and not reached_from[place]:
            reached_from[place] = start
            place = source[place]
        if reached_from[place] == start:
            members = [place]
            while source[members[-1]] != place:
                members.append(source[members[-1]])
            return np.array(members)
    return np.zeros(0, np.int64)


@njit(cache=True)
def _opened(entering: np.ndarray, inside: np.ndarray, size: int) -> np.ndarray:
    """From the last cycle down to the words: the arc that enters a cycle displaces those that
    enter the smaller cycles around the same word."""
    heads, displaced = np.zeros(size, np.int64), np.zeros(len(entering), np.bool_)
    for node in range(len(entering) - 1, 0, -1):
        if not displaced[node]:
            below = entering[node] // size
            heads[below] = entering[node] % size
            while below != node:
                displaced[below] = True
                below = inside[below]
    return heads[1:]
