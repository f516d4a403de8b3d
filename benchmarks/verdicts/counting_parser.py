"""A shift-reduce parser that trains in a fraction of a second, by counting its oracle's moves."""

import dataclasses
import pickle
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import MappingProxyType
from typing import Any

from parsesweep.datasets.sentence import Sentence

Move = tuple[str, str]
"""Shift, left or right, with the relation of its arc."""
Moves = dict[tuple[object, ...], Move]
_SHIFT: Move = ("shift", "")
_SHARE_SEEN = 0.8
"""A seed draws this share of the training sentences."""


def learn(train: Iterable[Sentence], seed: int, lexical: bool = True) -> Moves:
    """The commonest move in each context. A `lexical` parser also learns its authors' words."""
    counts: defaultdict[tuple[object, ...], Counter[Move]] = defaultdict(Counter)
    rng = random.Random(seed)
    for sentence in train:
        if rng.random() < _SHARE_SEEN:
            for contexts, move in _oracle(sentence):
                for context in contexts[0 if lexical else 2 :]:
                    counts[context][move] += 1
    return {context: moves.most_common(1)[0][0] for context, moves in counts.items()}


def parsed(sentence: Sentence, moves: Moves) -> Sentence:
    def choose(a: int, b: int, ahead: int) -> Move:
        return next(filter(None, map(moves.get, _contexts(sentence, a, b, ahead))), _SHIFT)

    return _built(sentence, choose)


def _oracle(gold: Sentence) -> list[tuple[list[tuple[object, ...]], Move]]:
    heads, waiting, steps = (0, *gold.heads), Counter(gold.heads), []

    def choose(a: int, b: int, ahead: int) -> Move:
        move = _SHIFT
        if heads[a] == b or (heads[b] == a and not waiting[b]):
            head, dependent = (b, a) if heads[a] == b else (a, b)
            move = "left" if head == b else "right", gold.relations[dependent - 1]
            waiting[head] -= 1
        steps.append((_contexts(gold, a, b, ahead), move))
        return move

    _built(gold, choose)
    return steps


def _contexts(sentence: Sentence, a: int, b: int, ahead: int) -> list[tuple[object, ...]]:
    """From the narrowest, for the two words on top of the stack and the next one."""
    words, tags = sentence.words, sentence.tags
    pair = tags[a - 1], tags[b - 1]
    three = (*pair, tags[ahead - 1] if ahead <= len(tags) else None)
    return [(1, words[a - 1], *three), (2, words[b - 1], *three), three, pair]


def _built(sentence: Sentence, choose: Callable[[int, int, int], Move]) -> Sentence:
    size = len(sentence)
    heads, relations, stack, ahead = [0] * size, ["root"] * size, [], 1
    while ahead <= size or len(stack) > 1:
        side, relation = choose(stack[-2], stack[-1], ahead) if len(stack) > 1 else _SHIFT
        if side == "shift" and ahead <= size:
            stack.append(ahead)
            ahead += 1
        else:
            dependent = stack.pop(-2 if side == "left" else -1)
            heads[dependent - 1], relations[dependent - 1] = stack[-1], relation or "dep"
    return dataclasses.replace(sentence, heads=tuple(heads), relations=tuple(relations))


class CountingParser:
    """As a study's own parser."""

    kind = "dependency"

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        stream: int = 0
        """Another one gives other seeds, and so makes a second system that is just as good."""

    def __init__(self, settings: Settings, place: Any) -> None:
        self._seed, self._file = settings.seed + 1000 * settings.stream, place.model / "moves"

    def train(self, training: Any) -> None:
        self._file.write_bytes(pickle.dumps(learn(training.train, self._seed)))

    def parse(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        moves = pickle.loads(self._file.read_bytes())
        return (parsed(sentence, moves) for sentence in sentences)


class SearchedParser(CountingParser):
    """With a setting that changes nothing but its luck, and one that makes it worse."""

    ranges = MappingProxyType({"variant": {"low": 1, "high": 1_000_000}})

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        variant: int = 0
        spoilt: float = 0.0
        """The share of its relations that it gets wrong on purpose."""

    def __init__(self, settings: Settings, place: Any) -> None:
        self._seed, self._file = 10_000 * settings.variant + settings.seed, place.model / "moves"
        self._spoilt = settings.spoilt

    def parse(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        rng = random.Random(self._seed)
        for found in super().parse(sentences):
            names = ("orphan" if rng.random() < self._spoilt else n for n in found.relations)
            yield dataclasses.replace(found, relations=tuple(names))
