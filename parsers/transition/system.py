"""The arc-standard system with the features of Chen and Manning (2014), compiled for the CPU.

Tokens are named by their position in `Tokens`, and -1 is no token. A sentence's stack lives in
its own stretch of one array, so that any number of sentences can be under way.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..feedforward.vocabulary import Arcs, Tokens

SHIFT = 0
"""With R relations, action 1 + r is a left arc and 1 + R + r a right arc, with relation r."""
POSITIONS = 18
"""s1 s2 s3 b1 b2 b3, then for s1 and for s2: lc1 rc1 lc2 rc2 lc1(lc1) rc1(rc1)."""
FIRST_CHILD = 6
LEFTMOST, RIGHTMOST, SECOND_LEFTMOST, SECOND_RIGHTMOST = range(4)


class Configurations(NamedTuple):
    starts: np.ndarray
    tops: np.ndarray
    """By sentence, where in `stack` its top is."""
    fronts: np.ndarray
    """By sentence, the first token of its buffer."""
    stack: np.ndarray
    children: np.ndarray
    """[tokens + 1, 4]; the last row is that of no token."""
    heads: np.ndarray
    relations: np.ndarray
    """[tokens + 1]; -1 until attached."""


def initial(tokens: Tokens) -> Configurations:
    roots, size = tokens.starts[:-1], len(tokens.words)
    return Configurations(
        tokens.starts,
        roots.copy(),
        roots + 1,
        np.arange(size),
        np.full((size, 4), -1),
        np.full(size, -1),
        np.full(size, -1),
    )


def legal_actions(allowed: np.ndarray, single_root: bool) -> np.ndarray:
    """[6, actions], by 2 × (words on the stack, at most 2) + (1 if the buffer has a word)."""
    count = allowed.shape[1]
    legal = np.zeros((3, 2, 1 + 2 * count), bool)
    legal[:, 1, SHIFT] = True
    legal[1, : 1 if single_root else 2, 1 + count :] = allowed[0]
    legal[2, :, 1:] = np.tile(allowed[1], 2)
    return legal.reshape(6, -1)


def oracle(tokens: Tokens, gold: Arcs, relations: int) -> tuple[np.ndarray, np.ndarray]:
    """The static oracle on projective trees: two steps per word, sentence after sentence.

    Returns the tokens [steps, POSITIONS] that each step sees, and its action. A child that a step
    sees is already attached, so it has its gold relation.
    """
    steps = 2 * int(tokens.lengths.sum())
    positions, actions = np.empty((steps, POSITIONS), np.int32), np.empty(steps, np.int64)
    heads = gold.heads + np.repeat(tokens.starts[:-1], tokens.lengths + 1)
    missing = np.bincount(heads[gold.heads >= 0], minlength=len(heads))
    _follow_gold(initial(tokens), heads, gold.relations, missing, relations, positions, actions)
    return positions, actions


@njit(cache=True)
def _look(state: Configurations, sentence: int, seen: np.ndarray) -> None:
    top, front, children = state.tops[sentence], state.fronts[sentence], state.children
    for n in range(3):
        seen[n] = state.stack[top - n] if top - n >= state.starts[sentence] else -1
        seen[3 + n] = front + n if front + n < state.starts[sentence + 1] else -1
    for n in range(2):
        token, first = seen[n], FIRST_CHILD + 6 * n
        for child in range(4):
            seen[first + child] = children[token, child]
        seen[first + 4] = children[children[token, LEFTMOST], LEFTMOST]
        seen[first + 5] = children[children[token, RIGHTMOST], RIGHTMOST]


@njit(cache=True)
def _apply(state: Configurations, sentence: int, action: int, relations: int) -> None:
    top = state.tops[sentence]
    if action == SHIFT:
        state.stack[top + 1] = state.fronts[sentence]
        state.tops[sentence] += 1
        state.fronts[sentence] += 1
        return
    side = (action - 1) // relations
    head, child = state.stack[top - side], state.stack[top - 1 + side]
    state.heads[child] = head - state.starts[sentence]
    state.relations[child] = action - 1 - side * relations
    # Children are attached from the inside out, so the newest on a side is the outermost.
    state.children[head, SECOND_LEFTMOST + side] = state.children[head, LEFTMOST + side]
    state.children[head, LEFTMOST + side] = child
    state.stack[top - 1] = head
    state.tops[sentence] -= 1


@njit(cache=True)
def _follow_gold(
    state: Configurations,
    heads: np.ndarray,
    labels: np.ndarray,
    missing: np.ndarray,
    relations: int,
    positions: np.ndarray,
    actions: np.ndarray,
) -> None:
    """`heads` are token positions; `missing` counts each token's unattached children."""
    step = 0
    for sentence in range(len(state.tops)):
        root = state.starts[sentence]
        for _ in range(2 * (state.starts[sentence + 1] - root - 1)):
            _look(state, sentence, positions[step])
            first, second = positions[step, 0], positions[step, 1]
            if second > root and heads[second] == first:
                actions[step] = 1 + labels[second]
                missing[first] -= 1
            elif second >= root and heads[first] == second and missing[first] == 0:
                actions[step] = 1 + relations + labels[first]
                missing[second] -= 1
            elif positions[step, 3] >= 0:
                actions[step] = SHIFT
            else:
                raise ValueError("the oracle needs a projective tree")
            _apply(state, sentence, actions[step], relations)
            step += 1


@njit(cache=True)
def table_rows(
    state: Configurations,
    first: int,
    words: np.ndarray,
    tags: np.ndarray,
    slots: np.ndarray,
    seen: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Fills `rows` [sentences from `first`, 48] with `slots` [48] plus each slot's id."""
    for n in range(len(rows)):
        _look(state, first + n, seen)
        for k in range(POSITIONS):
            rows[n, k] = slots[k] + words[seen[k]]
            rows[n, POSITIONS + k] = slots[POSITIONS + k] + tags[seen[k]]
        for k in range(FIRST_CHILD, POSITIONS):
            slot = 2 * POSITIONS + k - FIRST_CHILD
            rows[n, slot] = slots[slot] + state.relations[seen[k]] + 1


@njit(cache=True)
def advance(state: Configurations, first: int, scores: np.ndarray, legal: np.ndarray) -> None:
    """Takes the best legal action by `scores` [sentences from `first`, actions]."""
    for n in range(len(scores)):
        sentence = first + n
        depth = min(state.tops[sentence] - state.starts[sentence], 2)
        kind = 2 * depth + (state.fronts[sentence] < state.starts[sentence + 1])
        best, highest = -1, scores[n, 0]
        for action in range(scores.shape[1]):
            if legal[kind, action] and (best < 0 or scores[n, action] > highest):
                best, highest = action, scores[n, action]
        _apply(state, sentence, best, scores.shape[1] // 2)
