"""Constituency parsing: labelled brackets, scored by PARSEVAL."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.labels import function_labels, strip_functions
from ...datasets.readers.constituency.escapes import unescape_word
from ...datasets.readers.trees import format_tree
from ...datasets.sentence import Sentence, Tally
from ...infra.settings import key_values
from ...stats.scoring import brackets
from ...stats.scoring.breakdown import bracket_breakdown
from ...stats.scoring.well_formed import WELL_FORMED, well_formed_fraction
from .outputs import brackets as bracket_outputs
from .preprocessing import Preprocessing
from .scorer import Counts, Fractions
from .slicers.brackets import BracketSlicer
from .task import Task

_SLICER = BracketSlicer()


class _Constituency(Task):
    def training_trees(self, sentences: Sequence[Sentence], steps: Preprocessing) -> list[Sentence]:
        return [_as_learnt(sentence, steps) for sentence in sentences]

    def parser_input(self, sentence: Sentence, steps: Preprocessing, tally: Tally) -> Sentence:
        words = tuple(map(unescape_word, sentence.words))
        bare = dataclasses.replace(sentence.without_tree(), words=words)
        return _as_learnt(steps.tagged(bare, tally), steps)

    def with_ids(self, trees: str, ids: Sequence[str]) -> dict[str, str]:
        """The ids stand apart, one to a line, since EVALB takes no comments."""
        return {self.suffix: trees, ".ids": "".join(f"{name}\n" for name in ids)}

    def describe(self, treebank: Treebank) -> dict[str, Any]:
        trees = treebank.spec.trees
        stripped = (strip_functions(sentence, trees) for sentence in treebank.sentences)
        return {
            "tags": len({tag for sentence in stripped for tag in sentence.tags or ()}),
            "functions": len(function_labels(treebank.sentences, trees)),
            "trees": key_values(trees),
        }


def _as_learnt(sentence: Sentence, steps: Preprocessing) -> Sentence:
    return sentence if steps.function_labels else strip_functions(sentence, steps.trees)


def _bracket_metrics(counts: Counts, scoring: brackets.BracketScoring) -> dict[str, float]:
    short = brackets.bracket_metrics(brackets.within(counts, scoring.cutoff))
    within = {f"{name}_within_cutoff": short[name] for name in ("precision", "recall", "f1")}
    return brackets.bracket_metrics(counts) | within | {"unparsed": int(counts["unparsed"].sum())}


def _bracket_fractions(counts: Counts) -> Fractions:
    fractions = {name: _SLICER.fraction(counts, name) for name in _SLICER.metrics}
    return {name: (own[0], own[1]) for name, own in fractions.items()} | well_formed_fraction(
        counts
    )


CONSTITUENCY = _Constituency(
    settings=brackets.BracketScoring,
    version=1,
    count=brackets.count_brackets,
    metrics=_bracket_metrics,
    breakdown=bracket_breakdown,
    slicer=_SLICER,
    fractions=_bracket_fractions,
    headline=("f1",),
    dev_metric="f1",
    always_shown=("tags", "preset", "functions"),
    format=lambda sentence: format_tree(sentence) + "\n",
    suffix=".mrg",
    testable=("f1", "precision", "recall", WELL_FORMED),
    has_function_labels=True,
    score_files=bracket_outputs.score_files,
    against=bracket_outputs.against,
)
