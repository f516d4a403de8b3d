"""Measuring a question about groups, as the mean over a topic's systems."""

from collections.abc import Sequence

from ....stats.inference.estimates import GroupEffects
from ....stats.inference.groups.halves import halves_effects
from ....stats.inference.groups.runs import Run
from ....stats.inference.groups.splits import split_effects
from ....stats.inference.questions import RAW_GAP, Blocks
from ....stats.inference.verdicts import Basis, Evidence, basis_of
from ...plan.axes import without
from ...plan.results import Result, block_of, pooled_over, split_by, values_of
from ..asking.selection import CHANCE, is_halves
from ..records.findings import Topic
from ..records.questions import TEST_GAP
from .counts import Finished, distinct_splits, run_of, unit_block, unit_count
from .measurement import Measurement, statistic

_SETS = ("train_on", "test_on")


def measure_groups(topic: Topic, finished: Finished) -> Measurement:
    draws = split_by(distinct_splits(finished.of(topic.points)), "placebo")
    real = draws.pop((0,), None) or draws.pop((None,), [])
    counts = _Counts(topic, real)
    effects, two = counts.effects(topic.question.name), len(topic.values) == 2
    raw = None
    if two and topic.question == TEST_GAP and effects.runs:
        raw = counts.effects(RAW_GAP).overall.inference()
    return Measurement(
        topic,
        effects.overall,
        counts.basis(),
        _placebos(topic, real, list(draws.values())) if effects.runs else [],
        raw,
        {} if two else effects.against_rest,
        real[0].units.name if real else "units",
        unit_count(real),
        effects.samples,
        effects.runs,
    )


class _Counts:
    """The results of the real labels or of one placebo draw, as their design's estimator wants."""

    def __init__(self, topic: Topic, results: Sequence[Result]) -> None:
        self._topic, self._halves = topic, is_halves(topic.points[0])
        self._runs = _runs(results, topic.metric) if self._halves else []
        self._cells = [] if self._halves else _cells(results, topic)
        planned = [point for point in topic.points if not point.axes.get("placebo")]
        self._sets = values_of(planned, "test_on"), values_of(planned, "train_on")

    def effects(self, question: str) -> GroupEffects:
        if self._halves:
            return halves_effects(question, self._runs, *self._sets)
        return split_effects(question, self._cells, *self._sets)

    def basis(self) -> Basis:
        blocks = [(1.0, block) for cell in self._cells for block in cell.values()]
        evidence = Evidence(blocks, about_training=self._topic.question.about_training)
        return "halves" if self._halves else basis_of(evidence)


def _runs(results: Sequence[Result], metric: str) -> list[Run]:
    free = (*_SETS, *(name for name in CHANCE if name != "seed"))
    return [run_of(result, metric, without(result.axes, free)) for result in results]


def _cells(results: Sequence[Result], topic: Topic) -> list[Blocks]:
    block = block_of if topic.question == TEST_GAP else unit_block
    return [
        {sets: block(seeds, topic.metric) for sets, seeds in split_by(own, *_SETS).items()}
        for own in pooled_over(results, *_SETS, "seed").values()
    ]


def _placebos(
    topic: Topic, real: Sequence[Result], draws: Sequence[Sequence[Result]]
) -> list[float]:
    """A draw must have all that the real run has, or it would vary more than that does."""
    wanted = {without(result.axes, ["placebo"]) for result in real}
    alike = ([r for r in draw if without(r.axes, ["placebo"]) in wanted] for draw in draws)
    whole = (draw for draw in alike if len(draw) == len(real))
    tests = (_Counts(topic, draw).effects(topic.question.name).overall for draw in whole)
    values = map(statistic, tests)
    return [value for value in values if value is not None]
