"""Measuring a question about groups, as the mean over a topic's systems."""

from collections.abc import Sequence

from ....stats.inference.estimates import Declined, GroupEffects
from ....stats.inference.groups.halves import halves_effects
from ....stats.inference.groups.splits import split_effects
from ....stats.inference.questions import RAW_GAP, Blocks
from ....stats.inference.verdicts import Basis, Evidence, basis_of
from ...plan.axes import without
from ...plan.results import Result, block_of, pooled_over, split_by, values_of
from ..asking.selection import CHANCE, is_halves
from ..records.findings import Topic
from ..records.questions import TEST_GAP
from .counts import Finished, distinct_splits, repeat_of, run_of, unit_count
from .measurement import Measurement, statistic

_SETS = ("train_on", "test_on")


def measure_groups(topic: Topic, finished: Finished) -> Measurement:
    draws = split_by(distinct_splits(finished.of(topic.points)), "placebo")
    real = draws.pop((0,), None) or draws.pop((None,), [])
    effects = _effects(topic.question.name, topic, real)
    two = len(topic.values) == 2
    raw = None
    if two and topic.question == TEST_GAP and effects.runs:
        raw = _effects(RAW_GAP, topic, real).overall.inference()
    return Measurement(
        topic,
        effects.overall,
        _basis(topic, real),
        _placebos(topic, real, list(draws.values())) if effects.runs else [],
        raw,
        {} if two else effects.against_rest,
        real[0].units.name if real else "units",
        unit_count(real),
        effects.samples,
        effects.runs,
    )


def _effects(question: str, topic: Topic, results: Sequence[Result]) -> GroupEffects:
    if not results:
        return GroupEffects(Declined("missing"), {})
    trained, tested = (values_of(topic.points, axis) for axis in _SETS)
    if not is_halves(results[0]):
        return split_effects(question, _cells(results, topic.metric), tested, trained)
    planned = split_by(topic.points, "data_seed", "data_repeat")
    seeds = {repeat: values_of(own, "seed") for repeat, own in planned.items()}
    runs = []
    for result in results:
        # A seed may be its repeat's number, so it goes by its position.
        seed = seeds[repeat_of(result)].index(result.axes["seed"])
        variant = without(result.axes, (*_SETS, *CHANCE)), seed
        runs.append(run_of(result, topic.metric, variant))
    return halves_effects(question, runs, tested, trained)


def _cells(results: Sequence[Result], metric: str) -> list[Blocks]:
    return [
        {sets: block_of(seeds, metric) for sets, seeds in split_by(own, *_SETS).items()}
        for own in pooled_over(results, *_SETS, "seed").values()
    ]


def _basis(topic: Topic, real: Sequence[Result]) -> Basis:
    if is_halves(topic.points[0]):
        return "halves"
    blocks = [(1.0, block) for cell in _cells(real, topic.metric) for block in cell.values()]
    return basis_of(Evidence(blocks, about_training=topic.question.about_training))


def _placebos(
    topic: Topic, real: Sequence[Result], draws: Sequence[Sequence[Result]]
) -> list[float]:
    """A draw must have all that the real run has, or it would vary more than that does."""
    wanted = {without(result.axes, ["placebo"]) for result in real}
    alike = ([r for r in draw if without(r.axes, ["placebo"]) in wanted] for draw in draws)
    whole = (draw for draw in alike if len(draw) == len(real))
    values = (statistic(_effects(topic.question.name, topic, draw).overall) for draw in whole)
    return [value for value in values if value is not None]
