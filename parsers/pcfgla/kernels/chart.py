"""The coarse pass: inside-outside under the unsplit grammar, which leaves a pruned forest.

A span has two layers: `low`, made by a binary rule or a word, and `high`, which is `low` with or
without a chain on top. The cell of a symbol over `width` words from `start` is
`bases[symbol] + rows[width] + start`, so one vector holds eight neighbouring spans and the
grammar can stay sparse. Scores are float64.
"""

import math

import numpy as np

from ...lanes import LANES, get, kernel, load, padded, spread, store
from .forest import NO_CHAIN, WORD, Forest
from .grammar import EMPTY, FIRST_TAG, START, Grammar

CELL_BYTES = 32
EDGE_LIMITS = (1 << 18, 1 << 22)
"""Room for a forest: what is tried first, and the most."""


class CoarseGrammar:
    """An unsplit grammar from `close_unaries`, indexed for the chart."""

    def __init__(self, grammar: Grammar, tags: int) -> None:
        self.symbols = len(grammar.substates.sizes)
        self.first_phrase = FIRST_TAG + tags
        rules = grammar.rules
        weights = grammar.weights[grammar.offsets[:-1]].astype(np.float64)
        parent, left, right = rules.T
        # A symbol's unary rules begin at [2 * symbol], its binary rules at [2 * symbol + 1].
        bounds = np.searchsorted(2 * parent + (left != EMPTY), np.arange(2 * self.symbols + 1))
        self.by_parent = rules, weights, bounds

        binary = np.flatnonzero(left != EMPTY)
        binary = binary[np.lexsort((right[binary], left[binary]))]
        keys = left[binary].astype(np.int64) * self.symbols + right[binary]
        begins = np.append(np.flatnonzero(np.diff(keys, prepend=-1)), len(binary))
        self.by_children = rules[binary], weights[binary], begins

    def layout(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """`bases` and `rows`, each with its end. Tags have only the row of width 1."""
        rows = np.concatenate([[0, 0], np.cumsum(padded(np.arange(length, 0, -1)))])
        room = np.where(np.arange(self.symbols) < self.first_phrase, rows[2], rows[-1])
        return np.concatenate([[0], np.cumsum(room)]), rows

    def chart_bytes(self, length: int) -> int:
        return int(self.layout(length)[0][-1]) * CELL_BYTES


class Chart:
    """The inside scores of one sentence, from its (words, tags) scores."""

    def __init__(self, grammar: CoarseGrammar, scores: np.ndarray) -> None:
        self._grammar = grammar
        bases, rows = grammar.layout(len(scores))
        self._layout = bases, rows, len(scores), grammar.first_phrase
        low, high = np.zeros(bases[-1] + LANES), np.zeros(bases[-1] + LANES)
        words = low[bases[FIRST_TAG] : bases[grammar.first_phrase]].reshape(-1, rows[2])
        words[:, : len(scores)] = scores.T
        # The least and greatest width at which each symbol has any score.
        widths = np.full(grammar.symbols, len(scores) + 1), np.zeros(grammar.symbols, np.int64)
        self._scores = low, high, *widths
        self._total, log_scale = _inside(
            grammar.by_parent, grammar.by_children, self._layout, self._scores
        )
        self.log_probability = math.log(self._total) + log_scale if self._total else -math.inf

    def forest(self, threshold: float) -> Forest | None:
        """The anchored rules with a posterior above `threshold`; None if they are too many."""
        cells, length = len(self._scores[0]), self._layout[2]
        for room in EDGE_LIMITS:
            items, edges = np.empty((room, 2), np.int32), np.empty((room, 3), np.int32)
            first = np.empty(room, np.int32)
            work = (
                np.zeros(cells),
                np.zeros(2 * cells, np.int32),
                np.zeros(self._grammar.symbols * length),
                np.empty(len(self._grammar.by_parent[0]) * LANES),
            )
            edge_count, item_count = _prune(
                self._grammar.by_parent,
                self._layout,
                self._scores,
                self._total,
                float(threshold),
                work,
                (items, first, edges),
            )
            if item_count:
                return Forest(items[:item_count], first[: item_count + 1], edges[:edge_count])
        return None


@kernel
def _inside(by_parent: tuple, by_children: tuple, layout: tuple, scores: tuple) -> tuple:
    """Fills the chart. Returns the sentence's score, and the log of what it was divided by."""
    rules, weights, bounds = by_parent
    binary, binary_weights, begins = by_children
    bases, rows, length, first_phrase = layout
    low, high, shortest, longest = scores
    symbols = len(shortest)
    log_scale = 0.0
    for width in range(1, length + 1):
        spans, row = length - width + 1, rows[width]
        for pair in range(len(begins) - 1):
            left, right = binary[begins[pair], 1], binary[begins[pair], 2]
            least = max(shortest[left], width - longest[right])
            most = min(longest[left], width - shortest[right])
            if least > most:
                continue
            for start in range(0, spans, LANES):
                mass = spread(0.0)
                at_left, at_right = bases[left] + start, bases[right] + start
                for split in range(least, most + 1):
                    after = load(high, at_right + get(rows, width - split) + split)
                    mass += load(high, at_left + get(rows, split)) * after
                for rule in range(begins[pair], begins[pair + 1]):
                    at = bases[binary[rule, 0]] + row + start
                    store(low, at, load(low, at) + spread(binary_weights[rule]) * mass)

        lowest = FIRST_TAG if width == 1 else first_phrase
        for symbol in range(lowest, symbols):
            # The last vector of a row runs past the sentence, into other rows' scores.
            for at in range(bases[symbol] + row + spans, bases[symbol] + rows[width + 1]):
                low[at] = 0.0
        largest = 0.0
        for symbol in range(lowest, symbols):
            for at in range(row, row + spans, LANES):
                mass = load(low, bases[symbol] + at)
                for rule in range(bounds[2 * symbol], bounds[2 * symbol + 1]):
                    if rules[rule, 2] >= lowest:
                        mass += spread(weights[rule]) * load(low, bases[rules[rule, 2]] + at)
                store(high, bases[symbol] + at, mass)
            best = 0.0
            for at in range(bases[symbol] + row, bases[symbol] + row + spans):
                best = max(best, get(high, at))
            if best > 0:
                shortest[symbol], longest[symbol] = min(shortest[symbol], width), width
                largest = max(largest, best)

        if largest > 1e40 or 0 < largest < 1e-40:
            # Dividing every word's scores by one number changes no posterior.
            step = math.log(largest) / width
            log_scale += step * length
            for done in range(1, width + 1):
                factor = math.exp(-step * done)
                for symbol in range(FIRST_TAG if done == 1 else first_phrase, symbols):
                    for at in range(bases[symbol] + rows[done], bases[symbol] + rows[done + 1]):
                        low[at] *= factor
                        high[at] *= factor

    sentence = 0.0
    for rule in range(bounds[2 * START], bounds[2 * START + 1]):
        if longest[rules[rule, 2]] == length:
            sentence += weights[rule] * high[bases[rules[rule, 2]] + rows[length]]
    return (sentence if 1e-290 < sentence < 1e290 else 0.0), log_scale


@kernel
def _prune(
    by_parent: tuple,
    layout: tuple,
    scores: tuple,
    sentence: float,
    threshold: float,
    work: tuple,
    forest: tuple,
) -> tuple:
    """The outside pass, through surviving edges only; it writes them as `Forest` describes.

    Until the end a child is named by its cell: `2 * cell` in the low layer, one more in the high.
    Returns the numbers of edges and items, or zeros if there is no room for them.
    """
    rules, weights, bounds = by_parent
    bases, rows, length, first_phrase = layout
    low, high, shortest, longest = scores
    items, first, edges = forest
    outside, numbers, low_outside, masses = work
    symbols = len(shortest)
    nothing = 2 * bases[EMPTY]
    room = len(edges) - len(rules) - length - 2
    if room < 0:
        return 0, 0

    items[0, 0], items[0, 1], first[0] = START, 0, 0
    edge, item = 0, 1
    for rule in range(bounds[2 * START], bounds[2 * START + 1]):
        if longest[rules[rule, 2]] == length:
            cell = bases[rules[rule, 2]] + rows[length]
            if weights[rule] / sentence * high[cell] > threshold:
                outside[cell] = weights[rule] / sentence
                edges[edge, 0], edges[edge, 1], edges[edge, 2] = rule, nothing, 2 * cell + 1
                edge += 1

    for width in range(length, 0, -1):
        spans, row = length - width + 1, rows[width]
        lowest = FIRST_TAG if width == 1 else first_phrase
        for symbol in range(lowest, symbols):
            for start in range(spans):
                cell = bases[symbol] + row + start
                above = get(outside, cell)
                if above == 0:
                    continue
                if max(edge, item) > room:
                    return 0, 0
                items[item, 0], items[item, 1], first[item] = symbol, start, edge
                numbers[2 * cell + 1] = item
                item += 1
                if above * low[cell] > threshold:
                    low_outside[symbol * length + start] += above
                    edges[edge, 0], edges[edge, 1], edges[edge, 2] = NO_CHAIN, nothing, 2 * cell
                    edge += 1
                for rule in range(bounds[2 * symbol], bounds[2 * symbol + 1]):
                    child = rules[rule, 2]
                    at = bases[child] + row + start
                    if child >= lowest and above * weights[rule] * get(low, at) > threshold:
                        low_outside[child * length + start] += above * weights[rule]
                        edges[edge, 0], edges[edge, 1], edges[edge, 2] = rule, nothing, 2 * at
                        edge += 1

        for symbol in range(lowest, symbols):
            summed_until = 0
            own_rules = range(bounds[2 * symbol + 1], bounds[2 * symbol + 2])
            for start in range(spans):
                above = get(low_outside, symbol * length + start)
                if above == 0:
                    continue
                if max(edge, item) > room:
                    return 0, 0
                low_outside[symbol * length + start] = 0
                items[item, 0], items[item, 1], first[item] = symbol, start, edge
                numbers[2 * (bases[symbol] + row + start)] = item
                item += 1
                if width == 1:
                    edges[edge, 0], edges[edge, 1], edges[edge, 2] = WORD, nothing, nothing
                    edge += 1
                    continue
                if start >= summed_until:
                    # Each rule's sum over splits, for eight spans: most rules end here.
                    summed_until = start + LANES
                    for rule in own_rules:
                        left, right = rules[rule, 1], rules[rule, 2]
                        at_left, at_right = bases[left] + start, bases[right] + start
                        mass = spread(0.0)
                        least = max(shortest[left], width - longest[right])
                        for split in range(least, min(longest[left], width - shortest[right]) + 1):
                            after = load(high, at_right + get(rows, width - split) + split)
                            mass += load(high, at_left + get(rows, split)) * after
                        store(masses, rule * LANES, mass * spread(weights[rule]))
                lane = start + LANES - summed_until
                for rule in own_rules:
                    if above * get(masses, rule * LANES + lane) <= threshold:
                        continue
                    if edge > room:
                        return 0, 0
                    left, right = rules[rule, 1], rules[rule, 2]
                    through = above * weights[rule]
                    least = max(shortest[left], width - longest[right])
                    for split in range(least, min(longest[left], width - shortest[right]) + 1):
                        at_left = bases[left] + get(rows, split) + start
                        at_right = bases[right] + get(rows, width - split) + start + split
                        if through * get(high, at_left) * get(high, at_right) > threshold:
                            outside[at_left] += through * get(high, at_right)
                            outside[at_right] += through * get(high, at_left)
                            edges[edge, 0] = rule
                            edges[edge, 1], edges[edge, 2] = 2 * at_left + 1, 2 * at_right + 1
                            edge += 1

    items[item, 0], items[item, 1], first[item] = EMPTY, 0, edge
    first[item + 1], numbers[nothing] = edge, item
    for done in range(edge):
        edges[done, 1], edges[done, 2] = numbers[edges[done, 1]], numbers[edges[done, 2]]
    return edge, item + 1
