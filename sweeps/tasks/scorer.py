"""How trees are counted, scored and written: the part of a task that needs no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...datasets.sentence import Sentence
from ...datasets.tree_settings import TreeSettings
from ...stats.scoring.breakdown import Breakdown

Counts = dict[str, NDArray[np.int64]]
Fractions = dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]]
Sentences = Sequence[Sentence]


@dataclass(frozen=True)
class Scorer:
    settings: Any
    version: int
    """Part of every evaluation's key: raise it when the same trees would count otherwise."""
    count: Callable[[Sentences, Sentences, Any, TreeSettings], Counts]
    metrics: Callable[[Counts, Any], dict[str, float]]
    breakdown: Callable[[Sentences, Sentences, Any, TreeSettings], Breakdown]
    fractions: Callable[[Counts], Fractions]
    """The metrics that are tested for significance: numerator and denominator per sentence."""
    headline: tuple[str, ...]
    """The metrics of the papers' tables; findings rest on the last."""
    always_shown: tuple[str, ...]
    """Evaluation settings that are columns of the results even where a study leaves them be."""
    format: Callable[[Sentence], str]
    suffix: str

    def scores(self, gold: Sentences, found: Sentences, trees: TreeSettings) -> dict[str, float]:
        """The headline metrics under default settings, for dev data during training."""
        metrics = self.metrics(self.count(gold, found, self.settings(), trees), self.settings())
        return {name: metrics[name] for name in self.headline}

    def exact(self, counts: Counts) -> dict[str, Fraction]:
        return {
            name: Fraction(100 * int(part.sum()), max(1, int(whole.sum())))
            for name, (part, whole) in self.fractions(counts).items()
        }


def pooled(parts: Sequence[Counts]) -> Counts:
    names = [name for name in parts[0] if all(name in part for part in parts)]
    return {name: np.concatenate([part[name] for part in parts]) for name in names}
