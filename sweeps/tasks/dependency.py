"""Dependency parsing: heads and relations, scored by attachment."""

import re
from collections.abc import Sequence
from typing import Any

from ...datasets.readers.conll import format_conll
from ...datasets.sentence import Sentence, Tally
from ...datasets.tree_settings import TreeSettings
from ...parsers.protocol import Parses
from ...stats.scoring import attachment
from ...stats.scoring.breakdown import arc_breakdown
from ...stats.scoring.well_formed import WELL_FORMED
from .outputs import arcs
from .preprocessing import Preprocessing
from .scorer import Counts
from .slicers.arcs import ArcSlicer
from .task import Task

_HAS_ID = re.compile(r"^#\s*sent_id\s*=", re.MULTILINE)
_ALIGNED_ONLY = ("mlas", "blex", "words_f1", "tokens_f1", "sentences_f1")


class _Dependency(Task):
    def training_trees(self, sentences: Sequence[Sentence], steps: Preprocessing) -> list[Sentence]:
        return list(sentences)

    def parser_input(self, sentence: Sentence, steps: Preprocessing, tally: Tally) -> Sentence:
        return steps.tagged(sentence.without_tree(), tally)

    def with_ids(self, trees: str, ids: Sequence[str]) -> dict[str, str]:
        blocks = zip(trees.split("\n\n")[:-1], ids, strict=True)
        named = (b if _HAS_ID.search(b) else f"# sent_id = {name}\n{b}" for b, name in blocks)
        return {self.suffix: "".join(f"{block}\n\n" for block in named)}

    def count_parses(
        self, gold: Sequence[Sentence], parses: Parses, scoring: Any, trees: TreeSettings
    ) -> Counts:
        """Tags are scored where they are the parser's own, and every sentence has gold ones."""
        tags = parses.tagged and all(sentence.tags for sentence in gold)
        return attachment.count_attachments(gold, parses.sentences, scoring, tags=tags)


DEPENDENCY = _Dependency(
    settings=attachment.AttachmentScoring,
    version=1,
    count=lambda gold, found, scoring, _: attachment.count_attachments(gold, found, scoring),
    metrics=lambda counts, _: attachment.attachment_metrics(counts),
    breakdown=lambda gold, found, scoring, _: arc_breakdown(gold, found, scoring),
    slicer=ArcSlicer(),
    fractions=attachment.attachment_fractions,
    headline=("uas", "las_universal"),
    dev_metric="las",
    always_shown=(),
    format=format_conll,
    suffix=".conllu",
    testable=("uas", "las", "las_universal", "clas", "upos", WELL_FORMED, *_ALIGNED_ONLY),
    aligned_only=_ALIGNED_ONLY,
    has_function_labels=False,
    score_files=arcs.score_files,
    against=arcs.against,
)
