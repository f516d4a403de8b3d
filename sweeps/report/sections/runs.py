"""Results in the shape that the papers' tables and figures expect: runs on one test set."""

import dataclasses
from collections.abc import Sequence

from ...plan.axes import Role, without
from ...plan.results import Result


def as_runs(results: Sequence[Result]) -> list[Result]:
    """Each model of repeated halves counts as one more seed."""
    numbers: dict[object, int] = {}

    def run(result: Result) -> Result:
        drawn = [axis for axis in result.axes_with(Role.CHANCE) if axis != "data_seed"]
        seed = numbers.setdefault(tuple(result.axes[axis] for axis in drawn), len(numbers) + 1)
        return dataclasses.replace(result, axes=dict(without(result.axes, drawn)) | {"seed": seed})

    return [run(result) if "data_half" in result.axes else result for result in results]


def in_domain(results: Sequence[Result]) -> list[Result]:
    """Those on their own treebank's test sets, without the axis that says so."""
    return [
        dataclasses.replace(result, axes=dict(without(result.axes, ["test_treebank"])))
        if "test_treebank" in result.axes
        else result
        for result in results
        if result.axes.get("test_treebank") in (None, result.axes["treebank"])
    ]
