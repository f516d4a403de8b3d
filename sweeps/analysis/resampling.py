"""Samples of the test set, for each treebank and architecture."""

from dataclasses import dataclass

from ...datasets.corpus.spec import GENERIC
from ...stats.inference.blocks import Block
from ...stats.inference.runs import Floats
from ...stats.inference.samples import largest_differences, sample_scores
from ..designs.design import Design
from ..plan.results import Result
from ..plan.scores import USUAL, Scores
from .measure import block_of
from .selection import on_mixed_test, on_whole_text

AS_IN_SECTION_5 = {"function_labels": True, **USUAL, "functions": True, "train_on": GENERIC}
"""Dakota and Kübler (2017) resample with function labels and the parser's own tags."""


@dataclass(frozen=True)
class Resampled:
    seeds: Scores[Result]
    """The results of one system, in one split or half."""
    block: Block
    scores: Floats
    largest: Floats


def resample_all(results: Scores[Result], design: Design) -> list[Resampled]:
    """Where each model has test text of its own, all that of the first one is resampled."""
    found = []
    for own in results.by("treebank", "architecture").values():
        tested = on_mixed_test(own) if design.one_test_set else on_whole_text(own)
        seeds = tested.narrowed("seed", "test_on", prefer=AS_IN_SECTION_5)
        block = block_of(seeds, seeds[0].metric, design)
        scores = sample_scores(block, seeds[0].axes["data_seed"])
        found.append(Resampled(seeds, block, scores, largest_differences(scores)))
    return found
