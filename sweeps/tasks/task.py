"""A task: all that differs between dependency and constituency parsing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...parsers.protocol import Parses
from .outputs.scored import FileScorer, ScoreRequest
from .preprocessing import Preprocessing
from .scorer import Counts, Scorer


@dataclass(frozen=True, kw_only=True)
class Task(Scorer, ABC):
    testable: tuple[str, ...]
    """The names that `fractions` can give, and so a study's `metric` can choose."""
    has_function_labels: bool
    """Whether a model can be trained with or without them, under the treebank's `trees`."""
    usual_thresholds: tuple[int, ...]
    """The rare-word thresholds that a drafted study tries."""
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

    @abstractmethod
    def training_trees(self, sentences: Sequence[Sentence], steps: Preprocessing) -> list[Sentence]:
        """Gold trees as a model learns from them."""

    @abstractmethod
    def parser_input(self, sentence: Sentence, steps: Preprocessing, tally: Tally) -> Sentence:
        """What a parser is given: nothing of the gold tree."""

    def count_parses(
        self, gold: Sequence[Sentence], parses: Parses, scoring: Any, trees: TreeSettings
    ) -> Counts:
        """The counts of one evaluation of a model."""
        return self.count(gold, parses.sentences, scoring, trees)

    def describe(self, treebank: Treebank) -> dict[str, Any]:
        """What this kind of tree adds to a treebank's profile."""
        return {}
