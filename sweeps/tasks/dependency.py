"""Dependency parsing: heads and relations, scored by attachment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.readers.conll import format_conll, read_conll
from ...datasets.sentence import Sentence, Tally
from ...stats.scoring import attachment
from ...stats.scoring.breakdown import arc_breakdown
from .preprocessing import Preprocessing
from .task import Task


class _Dependency(Task):
    def training_trees(self, sentences: Sequence[Sentence], steps: Preprocessing) -> list[Sentence]:
        return list(sentences)

    def parser_input(self, sentence: Sentence, steps: Preprocessing, tally: Tally) -> Sentence:
        return steps.tagged(sentence.without_tree(), tally)

    def read_predictions(
        self, path: Path, gold: Treebank, scoring: Any, tally: Tally
    ) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
        return gold.sentences, list(read_conll(path, tally, encoding=gold.spec.encoding))


DEPENDENCY = _Dependency(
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
    testable=("uas", "las", "las_universal", "clas", "upos"),
    has_function_labels=False,
    usual_thresholds=(0, 1, 5),
)
