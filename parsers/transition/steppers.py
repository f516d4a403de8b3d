"""Many sentences stepping together: compiled on the CPU, or as tensors on any device.

`words` and `tags` give each token's index in the first-layer table, and `slots` [48] the row at
which each slot begins.
"""

import numpy as np
import torch

from ..feedforward.vocabulary import Arcs, Tokens
from ..hardware import Hardware
from . import system
from .system import FIRST_CHILD, LEFTMOST, POSITIONS, RIGHTMOST, SHIFT


class CompiledStepper:
    def __init__(self, tokens: Tokens, slots: np.ndarray, legal: np.ndarray) -> None:
        self.state = system.initial(tokens)
        self.tokens, self.slots, self.legal = tokens, slots, legal
        self.seen = np.empty(POSITIONS, np.int32)

    def rows(self, first: int, end: int) -> torch.Tensor:
        rows = np.empty((end - first, len(self.slots)), np.int64)
        words, tags = self.tokens.words, self.tokens.tags
        system.table_rows(self.state, first, words, tags, self.slots, self.seen, rows)
        return torch.from_numpy(rows)

    def advance(self, first: int, scores: torch.Tensor) -> None:
        system.advance(self.state, first, scores.numpy(), self.legal)

    def arcs(self) -> Arcs:
        return Arcs(self.state.heads[:-1], self.state.relations[:-1])


class TensorStepper:
    """No step reads a value back from the device; only `arcs` does."""

    def __init__(
        self, tokens: Tokens, slots: np.ndarray, legal: np.ndarray, hardware: Hardware
    ) -> None:
        put = hardware.put
        state = [put(array) for array in system.initial(tokens)]
        self.starts, self.tops, self.fronts, self.stack = state[:4]
        self.children, self.heads, self.relations = state[4:]
        self.words, self.tags, self.slots = put(tokens.words), put(tokens.tags), put(slots)
        self.legal, self.three = put(legal), put(np.arange(3))

    def rows(self, first: int, end: int) -> torch.Tensor:
        places = self.tops[first:end, None] - self.three
        stack = self.stack[places].masked_fill(places < self.starts[first:end, None], -1)
        buffer = self.fronts[first:end, None] + self.three
        buffer = buffer.masked_fill(buffer >= self.starts[first + 1 : end + 1, None], -1)
        children = self.children[stack[:, :2]]
        outer = [self.children[:, side][children[..., side]] for side in (LEFTMOST, RIGHTMOST)]
        family = torch.cat([children, torch.stack(outer, 2)], 2).flatten(1)
        seen = torch.cat([stack, buffer, family], 1)
        ids = self.words[seen], self.tags[seen], self.relations[seen[:, FIRST_CHILD:]] + 1
        return torch.cat(ids, 1) + self.slots

    def advance(self, first: int, scores: torch.Tensor) -> None:
        end, relations = first + len(scores), scores.shape[1] // 2
        top, front, root = self.tops[first:end], self.fronts[first:end], self.starts[first:end]
        kind = 2 * (top - root).clamp(max=2) + (front < self.starts[first + 1 : end + 1])
        action = torch.where(self.legal[kind], scores.nan_to_num(), -torch.inf).argmax(1)
        shift = action == SHIFT
        side = (action > relations).long()
        # A shift writes its arc to the row of no token, and what it writes there is -1.
        head = self.stack[top - side].masked_fill(shift, -1)
        child = self.stack[top - 1 + side].masked_fill(shift, -1)
        self.heads[child] = (head - root).masked_fill(shift, -1)
        self.relations[child] = action - 1 - side * relations
        self.children[head, 2 + side] = self.children[head, side]
        self.children[head, side] = child
        top += 2 * shift - 1
        self.stack[top] = torch.where(shift, front, head)
        front += shift

    def arcs(self) -> Arcs:
        return Arcs(self.heads[:-1].cpu().numpy(), self.relations[:-1].cpu().numpy())
