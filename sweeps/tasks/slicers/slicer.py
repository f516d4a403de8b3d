"""What the analysis of slices asks of a kind of tree."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....datasets.sentence import Sentence
from ....datasets.tree_settings import TreeSettings
from ....stats.scoring.slices.arcs import Slicing
from ....stats.scoring.slices.frequency import Vocabulary
from ....stats.scoring.slices.items import Columns, Items

Sentences = Sequence[Sentence]


@dataclass(frozen=True)
class Compared:
    """One parse beside its gold tree, both as they are scored."""

    gold: Sentence
    parse: Sentence
    wrong: frozenset[int]
    """The places of the parse's arcs or brackets that count as wrong."""
    words: Sequence[range]
    """Those of each of the sentence's items."""


class Slicer(ABC):
    item: str
    partition: str
    """The one that names an item's kind, by which a gap is taken apart."""
    metrics: tuple[str, ...]
    """Those that are sums over items."""
    over_gold: tuple[str, ...] = ()
    """Of those, the ones whose denominator is the same for all models."""
    has_gold_items: bool
    """Whether all models have the same items, so that gold's classes are kept only once."""
    usage: tuple[str, ...]
    """The partitions whose use is compared between groups, besides constructions."""

    @abstractmethod
    def annotation(self, sentences: Sentences, trees: TreeSettings) -> Items:
        """The gold trees as columns, with all that `gold` needs."""

    def gold(self, annotation: Items, slicing: Slicing) -> Items:
        """The items of the gold trees, with their classes."""
        return annotation

    @abstractmethod
    def record(
        self,
        gold: Sentences,
        predicted: Sentences,
        scoring: Any,
        trees: TreeSettings,
        *,
        tags: bool,
        vocabulary: Vocabulary | None,
    ) -> Items:
        """What one model made of each item. `tags` is whether its own tags are scored."""

    @abstractmethod
    def fraction(self, counts: Columns, metric: str) -> tuple[NDArray[Any], ...]:
        """The numerator, the denominator, and gold's count: by item or sentence, as `counts` is."""

    @abstractmethod
    def read(self, text: str, places: Sequence[int] | None = None) -> list[Sentence]:
        """Predictions as a store holds them: all, or those in these places."""

    @abstractmethod
    def compared(
        self,
        gold: Sentence,
        parse: Sentence,
        failed: NDArray[np.bool_],
        scoring: Any,
        trees: TreeSettings,
    ) -> Compared:
        """`failed` says which of the sentence's items the record has as wrong."""
