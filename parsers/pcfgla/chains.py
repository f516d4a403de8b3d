"""The grammar as the chart uses it: each span takes one binary rule and at most one chain."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from .kernels.grammar import EMPTY, START, Grammar
from .model import LearntGrammar


def close_unaries(
    model: LearntGrammar, best: bool = False
) -> tuple[Grammar, list[tuple[int, ...]]]:
    """A grammar whose unary rules are whole chains; and per rule, the symbols that it hides.

    The chains are the single rules, every run seen in training, and every two rules that fit
    together and do not lead back. Hidden substates are summed out, or with `best` maximised.
    Rules are sorted by parent, a parent's unary rules coming first.
    """
    grammar = model.grammar
    table: dict[tuple[int, ...], np.ndarray] = {}
    unary = {}
    below = defaultdict(list)
    for rule, (parent, left, right) in enumerate(grammar.rules.tolist()):
        tensor = table[parent, left, right] = grammar.tensor(rule)
        if left == EMPTY and parent != START:
            unary[parent, right] = tensor[:, 0].astype(np.float64)
            below[parent].append(right)

    chains = set(model.chains)
    chains.update((a, b, c) for a, b in unary for c in below[b] if len({a, b, c}) == 3)
    for chain in chains:
        product, *factors = (unary[pair] for pair in pairwise(chain))
        for factor in factors:
            terms = product[:, :, None] * factor
            product = terms.max(axis=1) if best else terms.sum(axis=1)
        table[chain[0], EMPTY, chain[-1], *chain[1:-1]] = np.maximum(product, 1e-24)[:, None]

    keys = sorted(table)
    rules = np.array([key[:3] for key in keys], np.uint32)
    closed = Grammar.of(grammar.substates, rules, [table[key] for key in keys])
    return closed, [key[3:] for key in keys]
