"""How each kind of tree is counted, scored and written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.conll import format_conll
from ..datasets.sentence import Sentence, TreeKind
from ..datasets.tree_settings import TreeSettings
from ..datasets.trees import format_tree
from ..stats import attachment, brackets

Counts = dict[str, NDArray[np.int64]]
Sentences = Sequence[Sentence]


@dataclass(frozen=True)
class Scorer:
    settings: Any
    version: int
    """Part of every evaluation's key: raise it when the same trees would count otherwise."""
    count: Callable[[Sentences, Sentences, Any, TreeSettings], Counts]
    metrics: Callable[[Counts, Any], dict[str, float]]
    fractions: Callable[[Counts], dict[str, tuple[int, int]]]
    """The metrics that are tested for significance, as numerator and denominator."""
    headline: tuple[str, ...]
    always_shown: tuple[str, ...]
    """Evaluation settings that are columns of the results even where a study leaves them be."""
    format: Callable[[Sentence], str]
    suffix: str

    def scores(self, gold: Sentences, found: Sentences, trees: TreeSettings) -> dict[str, float]:
        """The headline metrics under default settings, for dev data during training."""
        metrics = self.metrics(self.count(gold, found, self.settings(), trees), self.settings())
        return {name: metrics[name] for name in self.headline}

    def exact(self, counts: Counts) -> dict[str, Fraction]:
        fractions = self.fractions(counts).items()
        return {name: Fraction(100 * part, whole or 1) for name, (part, whole) in fractions}


def pooled(parts: Sequence[Counts]) -> Counts:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _bracket_metrics(counts: Counts, scoring: brackets.BracketScoring) -> dict[str, float]:
    short = brackets.bracket_metrics(brackets.within(counts, scoring.cutoff))
    within = {f"{name}_within_cutoff": short[name] for name in ("precision", "recall", "f1")}
    return brackets.bracket_metrics(counts) | within | {"unparsed": int(counts["unparsed"].sum())}


def _bracket_fractions(counts: Counts) -> dict[str, tuple[int, int]]:
    matched, gold, test = (int(counts[name].sum()) for name in ("matched", "gold", "test"))
    return {
        "f1": (2 * matched, gold + test),
        "precision": (matched, test),
        "recall": (matched, gold),
    }


SCORERS: dict[TreeKind, Scorer] = {
    "dependency": Scorer(
        settings=attachment.AttachmentScoring,
        version=1,
        count=lambda gold, found, scoring, _: attachment.count_attachments(gold, found, scoring),
        metrics=lambda counts, _: attachment.attachment_metrics(counts),
        fractions=attachment.attachment_fractions,
        headline=("uas", "las"),
        always_shown=(),
        format=format_conll,
        suffix=".conllu",
    ),
    "constituency": Scorer(
        settings=brackets.BracketScoring,
        version=1,
        count=brackets.count_brackets,
        metrics=_bracket_metrics,
        fractions=_bracket_fractions,
        headline=("f1",),
        always_shown=("tags", "preset", "functions"),
        format=lambda sentence: format_tree(sentence) + "\n",
        suffix=".mrg",
    ),
}
