"""Results in the shape that the papers' tables and figures expect: seeds of one system."""

import dataclasses

from ...designs.design import Design
from ...plan.axes import without
from ...plan.results import Result
from ...plan.scores import Scores


def as_seeds(results: Scores[Result], design: Design) -> Scores[Result]:
    """Each run of a cell counts as one more seed, whatever else tells it from the others."""
    if design.paired_by == ("seed",):
        return results
    numbers = {run: seed for seed, run in enumerate(results.by(*design.paired_by), 1)}

    def renumbered(result: Result) -> Result:
        seed = numbers[tuple(map(result.axes.get, design.paired_by))]
        axes = dict(without(result.axes, design.paired_by)) | {"seed": seed}
        return dataclasses.replace(result, axes=axes)

    return Scores.of(map(renumbered, results))
