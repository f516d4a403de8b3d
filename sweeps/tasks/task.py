"""A task: all that differs between dependency and constituency parsing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...parsers.protocol import Parses
from ...stats.scoring.breakdown import Breakdown
from .outputs.scored import FileScorer, ScoreRequest
from .preprocessing import Preprocessing
from .scorer import Counts, Fractions
from .slicers.slicer import Slicer

Sentences = Sequence[Sentence]


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    settings: Any
    version: int
    """Part of every evaluation's key: raise it when the same trees would count otherwise."""
    count: Callable[[Sentences, Sentences, Any, TreeSettings], Counts]
    metrics: Callable[[Counts, Any], dict[str, float]]
    breakdown: Callable[[Sentences, Sentences, Any, TreeSettings], Breakdown]
    slicer: Slicer
    fractions: Callable[[Counts], Fractions]
    """Of the metrics that can be tested for significance."""
    headline: tuple[str, ...]
    """The metrics that tables show; findings rest on the last."""
    dev_metric: str
    """The dev score that picks an epoch or a best model. Every stored curve has it."""
    always_shown: tuple[str, ...]
    """Evaluation settings that are columns of the results even where a study leaves them be."""
    format: Callable[[Sentence], str]
    suffix: str
    testable: tuple[str, ...]
    """The names that `fractions` can give, and so a study's `metric` can choose."""
    has_function_labels: bool
    """Whether a model can be trained with or without them, under the treebank's `trees`."""
    score_files: Callable[[ScoreRequest, Tally], dict[str, Any]]
    """The figures and settings that `score` prints."""
    against: Callable[[Treebank], FileScorer]
    """Prepares gold sentences once, to score any number of other parsers' files against them."""
    aligned_only: tuple[str, ...] = ()
    """Those of `testable` that take other parsers' files, aligned with the gold words."""

    @property
    def metric(self) -> str:
        """The one that findings and figures rest on, unless a study chooses another."""
        return self.headline[-1]

    def scores(self, gold: Sentences, found: Sentences, trees: TreeSettings) -> dict[str, float]:
        """The headline metrics and `dev_metric` under default settings, for use in training."""
        metrics = self.metrics(self.count(gold, found, self.settings(), trees), self.settings())
        return {name: metrics[name] for name in (*self.headline, self.dev_metric)}

    def exact(self, counts: Counts) -> dict[str, Fraction]:
        return {
            name: Fraction(100 * int(part.sum()), max(1, int(whole.sum())))
            for name, (part, whole) in self.fractions(counts).items()
        }

    @abstractmethod
    def training_trees(self, sentences: Sequence[Sentence], steps: Preprocessing) -> list[Sentence]:
        """Gold trees as a model learns from them."""

    @abstractmethod
    def parser_input(self, sentence: Sentence, steps: Preprocessing, tally: Tally) -> Sentence:
        """What a parser is given: nothing of the gold tree."""

    @abstractmethod
    def with_ids(self, trees: str, ids: Sequence[str]) -> dict[str, str]:
        """The files, by suffix, for a text that `format` wrote and its sentences' ids."""

    def count_parses(
        self, gold: Sequence[Sentence], parses: Parses, scoring: Any, trees: TreeSettings
    ) -> Counts:
        """The counts of one evaluation of a model."""
        return self.count(gold, parses.sentences, scoring, trees)

    def describe(self, treebank: Treebank) -> dict[str, Any]:
        """What this kind of tree adds to a treebank's profile."""
        return {}
