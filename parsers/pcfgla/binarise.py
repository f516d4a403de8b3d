"""Trees as binary trees, and back."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...datasets.sentence import Bracket

SPECIAL, TAG, PHRASE, INTERMEDIATE = range(4)


class Symbol(NamedTuple):
    """The kind keeps apart a tag, a phrase and its intermediate symbol with the same label."""

    kind: int
    label: str


_symbol = functools.lru_cache(maxsize=1 << 14)(Symbol)

Node = tuple[Symbol, int]
"""A symbol and its number of children. A binary tree is its nodes in preorder."""


def binarise(tags: Sequence[str], brackets: Sequence[Bracket]) -> list[Node]:
    """Left-branching, without sibling history: A over B C D becomes A over (@A over B C) and D.

    Several pieces at the top are joined by an intermediate symbol with an empty label. Raises
    ValueError if the brackets are not a tree in opening order.
    """
    symbols = [Symbol(INTERMEDIATE, "")]
    children = [0]
    open_nodes = [(0, len(tags))]
    used = 0
    for position, tag in enumerate(tags):
        while open_nodes[-1][1] == position:
            open_nodes.pop()
        while used < len(brackets) and brackets[used].start == position:
            label, _, end = brackets[used]
            parent, parent_end = open_nodes[-1]
            if not position < end <= parent_end:
                raise ValueError(f"the bracket {label} is empty or crosses another")
            children[parent] += 1
            open_nodes.append((len(symbols), end))
            symbols.append(_symbol(PHRASE, label))
            children.append(0)
            used += 1
        children[open_nodes[-1][0]] += 1
        symbols.append(_symbol(TAG, tag))
        children.append(0)
    if used < len(brackets) or not tags:
        raise ValueError("the brackets are not in opening order over the words")

    nodes: list[Node] = []
    for symbol, count in zip(symbols, children, strict=True):
        nodes.append((symbol, min(count, 2)))
        if count > 2:
            nodes += [(_symbol(INTERMEDIATE, symbol.label), 2)] * (count - 2)
    return nodes[1:] if children[0] == 1 else nodes


def restore(nodes: Iterable[Node]) -> tuple[tuple[str, ...], tuple[Bracket, ...]]:
    """The tags and brackets of a binary tree."""
    tags: list[str] = []
    brackets: list[Bracket] = []
    waiting: list[list[int]] = []  # children still to come, and the place in `brackets` or -1
    for (kind, label), children in nodes:
        if children:
            waiting.append([children, len(brackets) if kind == PHRASE else -1])
            if kind == PHRASE:
                brackets.append(Bracket(label, len(tags), -1))
            continue
        tags.append(label)
        while waiting:
            waiting[-1][0] -= 1
            if waiting[-1][0]:
                break
            place = waiting.pop()[1]
            if place >= 0:
                brackets[place] = Bracket(*brackets[place][:2], len(tags))
    return tuple(tags), tuple(brackets)
