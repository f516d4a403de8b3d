"""Rules over substates, and how substates are split, merged and projected."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...lanes import LANES, kernel, padded, whole_vectors

START, EMPTY, FIRST_TAG = 0, 1, 2
"""Symbols are numbered: these two, which are never split, then tags, then all others.

Every rule has two children, so that one kernel serves all. A unary rule has EMPTY on the left,
a lexical rule has it on both sides, and START has a unary rule for each symbol seen at the top.
"""
FLOOR = 1e-12
"""The least weight of a rule seen in training. Scaled scores inherit it, so a product of three
is never a denormal float32, which would be slow, and no tree ever has probability 0."""


@dataclass(frozen=True)
class Substates:
    """The substates of all symbols. A *state* numbers them through, symbol by symbol."""

    sizes: np.ndarray
    """(symbols,) substates of each."""
    paths: np.ndarray
    """(states,) a bit per cycle, the latest lowest: which half of that split the state lies in.

    Within a symbol they ascend from 0.
    """

    @classmethod
    def unsplit(cls, symbols: int) -> "Substates":
        return cls(np.ones(symbols, np.int64), np.zeros(symbols, np.int64))

    @cached_property
    def first(self) -> np.ndarray:
        """(symbols + 1,) the first state of each symbol."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def symbols(self) -> np.ndarray:
        """(states,) the symbol of each state."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def stride(self) -> int:
        """Room for any symbol's substates, in whole vectors."""
        return int(padded(self.sizes.max()))

    @property
    def wide(self) -> bool | None:
        """For `whole_vectors`: None if one vector holds any symbol's substates."""
        return self.stride > LANES or None

    @cached_property
    def first_side(self) -> np.ndarray:
        """(symbols,) substates on the first side of each symbol's first surviving split."""
        last_paths = self.paths[self.first[1:] - 1]
        bits = np.array([1 << max(int(path).bit_length() - 1, 0) for path in last_paths])
        return np.bincount(self.symbols[self.paths < bits[self.symbols]])

    def split(self) -> tuple["Substates", np.ndarray]:
        """Every substate halved, and for each new state the old one."""
        halves = np.where(np.arange(len(self.sizes)) < FIRST_TAG, 1, 2)
        source = np.repeat(np.arange(len(self.paths)), halves[self.symbols])
        second = np.diff(source, prepend=-1) == 0
        return Substates(self.sizes * halves, self.paths[source] * 2 + second), source

    def joined(self, paths: np.ndarray) -> tuple["Substates", np.ndarray]:
        """With new paths, states that share one being joined; and for each old state the new."""
        begins = (np.diff(paths, prepend=-1) != 0) | (np.diff(self.symbols, prepend=-1) != 0)
        return Substates(np.bincount(self.symbols[begins]), paths[begins]), np.cumsum(begins) - 1


@dataclass(frozen=True)
class Grammar:
    substates: Substates
    rules: np.ndarray
    """(rules, 3) the symbols parent, left and right."""
    offsets: np.ndarray
    """(rules + 1,) where each rule begins in `weights`."""
    weights: np.ndarray
    """float32; per rule P(left b, right c | parent a) at [a, b, c], c padded to whole vectors."""

    @classmethod
    def zeros(cls, substates: Substates, rules: np.ndarray) -> "Grammar":
        parent, left, right = substates.sizes[rules].T
        offsets = np.concatenate([[0], np.cumsum(parent * left * padded(right))])
        return cls(substates, rules, offsets, aligned_zeros(offsets[-1]))

    @classmethod
    def of(
        cls, substates: Substates, rules: np.ndarray, tensors: Sequence[np.ndarray]
    ) -> "Grammar":
        grammar = cls.zeros(substates, rules)
        for rule, tensor in enumerate(tensors):
            grammar.tensor(rule)[:] = tensor
        return grammar

    def tensor(self, rule: int) -> np.ndarray:
        """A view of one rule's weights, without padding."""
        parent, left, right = self.substates.sizes[self.rules[rule]]
        weights = self.weights[self.offsets[rule] : self.offsets[rule + 1]]
        return weights.reshape(parent, left, -1)[:, :, :right]

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """`rules, sizes, offsets, weights`: a grammar as kernels take it."""
        return self.rules, self.substates.sizes, self.offsets, self.weights

    def split(self) -> "Grammar":
        """The same distribution over trees, with twice the substates."""
        substates, source = self.substates.split()
        finer = Grammar.zeros(substates, self.rules)
        local = source - self.substates.first[substates.symbols]
        _copy_to_halves(self.arrays, finer.arrays, substates.first, local)
        return finer

    def joined(self, paths: np.ndarray, frequencies: np.ndarray) -> "Grammar":
        """See `Substates.joined`. Parents are averaged by frequency and children summed."""
        substates, target = self.substates.joined(paths)
        coarser = Grammar.zeros(substates, self.rules)
        local = target - substates.first[self.substates.symbols]
        shares = frequencies / np.bincount(target, frequencies)[target]
        _add_to_joined(self.arrays, coarser.arrays, self.substates.first, local, shares)
        return coarser


def aligned_zeros(size: int) -> np.ndarray:
    """float32 zeros whose vectors never straddle two cache lines."""
    room = np.zeros(size + LANES, np.float32)
    skip = -room.ctypes.data % (4 * LANES) // 4
    return room[skip : skip + size]


@kernel
def _copy_to_halves(old: tuple, new: tuple, first: np.ndarray, source: np.ndarray) -> None:
    """`first` and `source` go by new state; `source` is the old substate."""
    rules, old_sizes, old_offsets, old_weights = old
    _, sizes, offsets, weights = new
    for rule in range(len(rules)):
        parent, left, right = rules[rule, 0], rules[rule, 1], rules[rule, 2]
        share = old_sizes[left] * old_sizes[right] / (sizes[left] * sizes[right])
        old_row, row = whole_vectors(old_sizes[right], True), whole_vectors(sizes[right], True)
        for a in range(sizes[parent]):
            for b in range(sizes[left]):
                old_pair = source[first[parent] + a] * old_sizes[left] + source[first[left] + b]
                read = old_offsets[rule] + old_pair * old_row
                write = offsets[rule] + (a * sizes[left] + b) * row
                for c in range(sizes[right]):
                    weights[write + c] = share * old_weights[read + source[first[right] + c]]


@kernel
def _add_to_joined(
    old: tuple, new: tuple, first: np.ndarray, target: np.ndarray, shares: np.ndarray
) -> None:
    """`first`, `target` and `shares` go by old state; `target` is the new substate."""
    rules, old_sizes, old_offsets, old_weights = old
    _, sizes, offsets, weights = new
    for rule in range(len(rules)):
        parent, left, right = rules[rule, 0], rules[rule, 1], rules[rule, 2]
        old_row, row = whole_vectors(old_sizes[right], True), whole_vectors(sizes[right], True)
        for a in range(old_sizes[parent]):
            share = shares[first[parent] + a]
            for b in range(old_sizes[left]):
                pair = target[first[parent] + a] * sizes[left] + target[first[left] + b]
                read = old_offsets[rule] + (a * old_sizes[left] + b) * old_row
                write = offsets[rule] + pair * row
                for c in range(old_sizes[right]):
                    weights[write + target[first[right] + c]] += share * old_weights[read + c]
