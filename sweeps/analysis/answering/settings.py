"""Measuring one value of an axis against the baseline, as the mean over a topic's pairs."""

from dataclasses import replace

from ....stats.inference.contrasts import Contrast, difference, mean_of
from ....stats.inference.estimates import Declined
from ....stats.inference.groups.halves import halves_difference
from ....stats.inference.units import Units
from ....stats.inference.verdicts import Basis, Evidence, basis_of, estimate_of
from ...plan.axes import Cell, Role, without
from ...plan.results import Result, split_by, values_of
from ..asking.pairs import pairs_of
from ..asking.selection import is_halves
from ..records.findings import Topic
from .counts import Finished, distinct_splits, joined_block, on_every_test, run_of, unit_count
from .measurement import Measurement, Test

_Sides = dict[Cell, tuple[list[Result], list[Result]]]


def measure_setting(topic: Topic, finished: Finished) -> Measurement:
    """Where a split tests too few authors or documents, its sentences take their place."""
    found, results = _measure(topic, finished), finished.of(topic.points)
    too_few = isinstance(found.test, Declined) and found.test.cause in ("few units", "lone unit")
    if not too_few or found.basis == "halves" or any(r.units.texts is None for r in results):
        return found
    again = _measure(topic, Finished(map(_by_sentence, results)))
    return found if isinstance(again.test, Declined) else replace(again, by_sentence=True)


def _by_sentence(result: Result) -> Result:
    assert result.units.texts is not None
    return replace(result, units=Units("sentences", result.units.texts))


def _measure(topic: Topic, finished: Finished) -> Measurement:
    splits = values_of(distinct_splits(finished.of(topic.points)), "data_seed")
    tests = len(values_of(topic.points, "test_on"))
    sides: _Sides = {}
    for cell, pair in pairs_of(topic.points, topic.question.axis, *topic.values).items():
        a, b = (
            on_every_test([r for r in finished.of(side) if r.axes["data_seed"] in splits], tests)
            for side in (pair.value, pair.baseline)
        )
        sides |= {cell: (a, b)} if a and b else {}
    used = [result for pair in sides.values() for side in pair for result in side]
    test, basis, samples = (_halves if is_halves(topic.points[0]) else _splits)(topic, sides)
    return Measurement(
        topic,
        test,
        basis,
        units=used[0].units.name if used else "units",
        unit_count=unit_count(used),
        splits=samples,
        runs=len(used) // tests,
    )


def _splits(topic: Topic, sides: _Sides) -> tuple[Test, Basis, int]:
    axis = topic.question.axis
    same_models = axis in topic.points[0].axes_with(Role.EVALUATION)
    by_split: dict[object, list[Contrast]] = {}
    for pair in sides.values():
        a, b = (split_by(side, "data_seed") for side in pair)
        for split in (split for split in a if split in b):
            blocks = (
                joined_block(own, topic.metric, None if same_models else own[0].axes[axis])
                for own in (a[split], b[split])
            )
            by_split.setdefault(split, []).append(difference(*blocks))
    evidence = Evidence(mean_of(list(map(mean_of, by_split.values()))) or None)
    return estimate_of(evidence), basis_of(evidence), len(by_split)


def _halves(topic: Topic, sides: _Sides) -> tuple[Test, Basis, int]:
    if not sides:
        return Declined("missing"), "halves", 0
    a, b = (
        [
            run_of(result, topic.metric, (without(dict(cell), ["train_on"]), result.axes["seed"]))
            for cell, pair in sides.items()
            for result in pair[side]
        ]
        for side in (0, 1)
    )
    repeats = {run.repeat for run in a} & {run.repeat for run in b}
    return halves_difference(a, b), "halves", len(repeats)
