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
from ..stats.breakdown import Breakdown, arc_breakdown, bracket_breakdown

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
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _bracket_metrics(counts: Counts, scoring: brackets.BracketScoring) -> dict[str, float]:
    short = brackets.bracket_metrics(brackets.within(counts, scoring.cutoff))
    within = {f"{name}_within_cutoff": short[name] for name in ("precision", "recall", "f1")}
    return brackets.bracket_metrics(counts) | within | {"unparsed": int(counts["unparsed"].sum())}


def _bracket_fractions(counts: Counts) -> Fractions:
    matched, gold, test = (counts[name] for name in ("matched", "gold", "test"))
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
        breakdown=lambda gold, found, scoring, _: arc_breakdown(gold, found, scoring),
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
        breakdown=bracket_breakdown,
        fractions=_bracket_fractions,
        headline=("f1",),
        always_shown=("tags", "preset", "functions"),
        format=lambda sentence: format_tree(sentence) + "\n",
        suffix=".mrg",
    ),
}
