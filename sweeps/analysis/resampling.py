"""Samples of the test set, for each treebank and architecture."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...datasets.corpus.spec import GENERIC
from ...stats.inference.contrasts import Block, Floats
from ...stats.inference.samples import largest_differences, sample_scores
from ..plan.results import USUAL, Result, block_of, narrowed, on_mixed_test, split_by

AS_IN_SECTION_5 = {"function_labels": True, **USUAL, "functions": True, "train_on": GENERIC}
"""Dakota and Kübler (2017) resample with function labels and the parser's own tags."""


@dataclass(frozen=True)
class Resampled:
    seeds: list[Result]
    block: Block
    scores: Floats
    largest: Floats


def resample_all(results: Sequence[Result]) -> list[Resampled]:
    found = []
    for members in split_by(results, "treebank", "architecture").values():
        seeds = narrowed(on_mixed_test(members), "seed", prefer=AS_IN_SECTION_5)
        block = block_of(seeds, seeds[0].metric)
        scores = sample_scores(block, block.split)
        found.append(Resampled(seeds, block, scores, largest_differences(scores)))
    return found
