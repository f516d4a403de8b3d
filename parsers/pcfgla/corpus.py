"""The training trees as arrays."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from .binarise import SPECIAL, TAG, Node, Symbol, binarise
from .kernels.grammar import EMPTY, START

BLOCK = 4
"""Nodes that the EM kernels treat at once, so that a rule's weights are read once for all."""
NO_CHILD, FILLER = 0, 1
"""Two nodes outside all trees: the child that stands for EMPTY, and what fills up a block."""


@dataclass(frozen=True)
class Corpus:
    symbols: list[Symbol]
    rules: np.ndarray
    """(rules, 3) as in `Grammar`; the lexical rules come last.

    There is one for each tag of each frequent word, and one per tag for all its rare words:
    that ties them.
    """
    phrasal_rules: int
    chains: list[tuple[int, ...]]
    """The symbols, from the top, of every run of two or more unary rules."""
    node_rules: np.ndarray
    """(nodes,) in the order of `blocks`; -1 for NO_CHILD and FILLER."""
    blocks: np.ndarray
    """(blocks, BLOCK, 3) node, left child and right child. A block has one rule, and follows
    the blocks of its children."""
    words: list[str]
    tokens: np.ndarray
    """(tokens, 3) word, tag, and 1 at the start of a sentence."""
    token_nodes: np.ndarray
    rare_log_likelihood: float
    """Of the rare words given their tags and that they are rare; no iteration changes it."""

    @property
    def node_symbols(self) -> np.ndarray:
        return np.where(self.node_rules < 0, EMPTY, self.rules[self.node_rules, 0])


def index_corpus(sentences: Sequence[Sentence], rare_threshold: int, tally: Tally) -> Corpus:
    trees = _binary_trees(sentences, tally)
    symbols = [Symbol(SPECIAL, "start"), Symbol(SPECIAL, "empty")]
    symbols += sorted({symbol for _, tree in trees for symbol, _ in tree})
    symbol_ids = {symbol: number for number, symbol in enumerate(symbols)}
    counts = Counter(word for words, _ in trees for word in words)
    word_ids = {word: number for number, word in enumerate(sorted(counts))}

    # Per node: symbol, left child, right child, height, and the word unless it is rare.
    nodes = [(EMPTY, NO_CHILD, NO_CHILD, 0, -1)] * 2
    tokens = []
    chains: set[tuple[int, ...]] = set()
    for words, tree in trees:
        position = len(words)
        done: list[int] = []
        chain: tuple[int, ...] = ()
        for symbol, children in reversed(tree):
            number = symbol_ids[symbol]
            chain = (number, *chain) if children == 1 else (number,)
            if len(chain) > 2:
                chains.update(chain[:end] for end in range(3, len(chain) + 1))
            if symbol.kind == TAG:
                position -= 1
                word = word_ids[words[position]]
                tokens.append((word, number, position == 0, len(nodes)))
                frequent = counts[words[position]] > rare_threshold
                nodes.append((number, NO_CHILD, NO_CHILD, 0, word if frequent else -1))
            else:
                left = done.pop() if children == 2 else NO_CHILD
                right = done.pop()
                nodes.append((number, left, right, 1 + max(nodes[left][3], nodes[right][3]), -1))
            done.append(len(nodes) - 1)
        nodes.append((START, NO_CHILD, done[0], 1 + nodes[done[0]][3], -1))

    parent, lefts, rights, heights, own_words = np.array(nodes).T
    keys = np.column_stack([heights == 0, parent, parent[lefts], parent[rights], own_words])[2:]
    rules, node_rules = distinct_rows(keys)
    order, blocks = _schedule(node_rules, heights[2:])
    old = np.concatenate([[NO_CHILD, FILLER], order + 2])
    new = np.argsort(old)
    token_table = np.array(tokens)
    rare = own_words[token_table[:, 3]] < 0
    return Corpus(
        symbols=symbols,
        rules=rules[:, 1:4].astype(np.uint32),
        phrasal_rules=int((rules[:, 0] == 0).sum()),
        chains=sorted(chains),
        node_rules=np.concatenate([[-1, -1], node_rules[order]]),
        blocks=np.stack([blocks, new[lefts[old]][blocks], new[rights[old]][blocks]], 2).astype(
            np.uint32
        ),
        words=list(word_ids),
        tokens=token_table[:, :3],
        token_nodes=new[token_table[:, 3]],
        rare_log_likelihood=_log_likelihood_given_tags(token_table[rare, :2]),
    )


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique(table, axis=0, return_inverse=True)`, several times as fast."""
    order = np.lexsort(table.T[::-1])
    rows = table[order]
    begins = np.concatenate([[True], (rows[1:] != rows[:-1]).any(axis=1)])
    inverse = np.empty(len(table), np.int64)
    inverse[order] = np.cumsum(begins) - 1
    return rows[begins], inverse


def _binary_trees(
    sentences: Sequence[Sentence], tally: Tally
) -> list[tuple[tuple[str, ...], list[Node]]]:
    trees = []
    for sentence in sentences:
        if not sentence.words or sentence.brackets is None or sentence.tags is None:
            tally["training sentences left out: no constituency tree"] += 1
            continue
        try:
            if len(sentence.tags) != len(sentence.words):
                raise ValueError("there is not one tag per word")
            trees.append((sentence.words, binarise(sentence.tags, sentence.brackets)))
        except ValueError as error:
            remedy = "Mend the tree or leave it out."
            raise InputError(str(error), remedy, sentence.file, sentence.line) from None
    if not trees:
        raise InputError("no constituency trees to train on", "Give pcfgla a bracketed treebank.")
    return trees


def _schedule(rules: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes by height and rule, and blocks of places in that order, counted from 2."""
    order = np.lexsort((rules, heights))
    places = np.arange(len(order))
    begins = (np.diff(rules[order], prepend=-1) != 0) | (np.diff(heights[order], prepend=-1) != 0)
    slots = (places - np.maximum.accumulate(places * begins)) % BLOCK
    blocks = np.full((int((slots == 0).sum()), BLOCK), FILLER)
    blocks[np.cumsum(slots == 0) - 1, slots] = places + 2
    return order, blocks


def _log_likelihood_given_tags(words_and_tags: np.ndarray) -> float:
    pairs = Counter(map(tuple, words_and_tags.tolist()))
    tags = Counter(words_and_tags[:, 1].tolist())
    return math.fsum(count * math.log(count / tags[tag]) for (_, tag), count in pairs.items())
