"""The questions that a study's design asks, and their answers."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from ...stats.inference.contrasts import Block, Contrast, difference, mean_of
from ...stats.inference.jackknife import jackknife_test
from ...stats.inference.questions import (
    RAW_GAP,
    askable,
    common_test,
    evidence_for,
)
from ...stats.inference.verdicts import Evidence, answer_all
from ..plan.results import Point, Result, block_of, narrowed, pooled_over, split_by, values_of
from ..tasks.kinds import TASKS
from .cells import across_architectures, members_of
from .records.findings import Finding as Finding
from .records.findings import Scope
from .records.findings import Topic as Topic

_POOLED = ("train_on", "test_on", "seed", "data_seed", "placebo")


def topics_of(planned: Sequence[Point], questions: Sequence[str]) -> list[Topic]:
    """Under one scorer setting: asking again under each would only weaken every answer."""
    points = _under_one_scorer(planned)
    topics = [
        Topic(cell, asked, members)
        for cell, members in pooled_over(points, *_POOLED).items()
        for asked in askable(values_of(members, "train_on"), values_of(members, "test_on"))
    ]
    real = [point for point in points if not point.axes.get("placebo")]
    topics += [
        Topic(cell, ("architecture", a, b), members)
        for a, b, both in architecture_pairs(real)
        for cell, members in across_architectures(both, *_POOLED).items()
        if share_training(members)
    ]
    return [topic for topic in topics if topic.asked[0] in questions]


def share_training(points: Sequence[Point]) -> bool:
    """Whether two architectures are trained on one set; excludes can keep them apart."""
    sets = split_by(points, "train_on", "data_seed").values()
    return any(len(values_of(members, "architecture")) > 1 for members in sets)


def distinct_splits(results: Sequence[Result]) -> list[Result]:
    """Without the data seeds that only repeat another's models, as given files make them do.

    Taken for splits, they would not vary at all, and so hide the variance over seeds.
    """
    first: dict[frozenset[str], int] = {}
    for (data_seed,), members in split_by(results, "data_seed").items():
        models = frozenset(r.trial for r in members if not r.axes.get("placebo"))
        first.setdefault(models, data_seed)
    return [result for result in results if result.axes["data_seed"] in first.values()]


def architecture_pairs(points: Sequence[Point]) -> Iterator[tuple[str, str, list[Point]]]:
    """Each two that make the same kind of tree for one treebank, with their points."""
    for members in split_by(points, "treebank").values():
        for ((a,), first), ((b,), second) in itertools.combinations(
            split_by(members, "architecture").items(), 2
        ):
            if first[0].kind == second[0].kind:
                yield a, b, first + second


def find(topics: Sequence[Topic], results: Sequence[Result]) -> list[Finding]:
    """`results` include those of placebo runs."""
    cells = pooled_over(results, *_POOLED)
    found = [distinct_splits(members_of(pooled_over(t.points, *_POOLED), cells)) for t in topics]
    evidence = list(map(evidence_of, topics, found))
    findings = []
    for topic, own, basis, answer in zip(
        topics, found, evidence, answer_all(evidence), strict=True
    ):
        raw = None
        if topic.asked[0] == "test-gap" and basis.contrast:
            contrast = evidence_of(as_raw(topic), own).contrast
            raw = jackknife_test(contrast) if contrast else None
        units = own[0].units.name if own else "units"
        splits = len({block.split for _, block in basis.contrast or ()})
        runs = sum(len(block.seeds) for _, block in basis.contrast or ())
        narrow = ("seeds", "single runs") if topic.question.about_training else ("single runs",)
        general = topic.asked[0] == "test-gap" or answer.basis not in narrow
        scope: Scope = "general" if general else "these models"
        findings.append(Finding(topic, answer, basis.placebos, units, splits, raw, runs, scope))
    return findings


def as_raw(topic: Topic) -> Topic:
    return dataclasses.replace(topic, asked=(RAW_GAP, *topic.asked[1:]))


def evidence_of(topic: Topic, results: Sequence[Result]) -> Evidence:
    """`results` are those of the topic's cell."""
    if topic.asked[0] == "architecture":
        return Evidence(_between_architectures(topic, results))
    metric = topic.points[0].metric
    draws: dict[int, dict[int, dict[tuple[str, str], Block]]] = {}
    runs = split_by(results, "placebo", "data_seed", "train_on", "test_on")
    for (draw, split, system, test), seeds in runs.items():
        draws.setdefault(draw or 0, {}).setdefault(split, {})[system, test] = block_of(
            seeds, metric
        )
    real = list(draws.pop(0, {}).values())
    placebos = [list(splits.values()) for splits in draws.values()]
    systems, tests = (values_of(topic.points, axis) for axis in ("train_on", "test_on"))
    return evidence_for(topic.asked, real, placebos, systems, tests)


def _between_architectures(topic: Topic, results: Sequence[Result]) -> Contrast | None:
    """On the test set that mixes the groups, as the mean over training groups and splits."""
    tests, metric = values_of(topic.points, "test_on"), topic.points[0].metric
    chosen = [common] if (common := common_test(tests)) else tests
    real = [r for r in results if not r.axes.get("placebo") and r.axes["test_on"] in chosen]
    splits = []
    for members in split_by(real, "data_seed").values():
        pairs = list(_pairs(members, topic.asked[1:], metric))
        splits += [mean_of(pairs)] if pairs else []
    return mean_of(splits) if splits else None


def _pairs(results: Sequence[Result], names: Sequence[str], metric: str) -> Iterator[Contrast]:
    for members in split_by(results, "train_on", "test_on").values():
        runs = split_by(members, "architecture")
        if all((name,) in runs for name in names):
            yield difference(*(block_of(runs[name,], metric) for name in names))


def _under_one_scorer(planned: Sequence[Point]) -> list[Point]:
    scoring = {field.name for s in TASKS.values() for field in dataclasses.fields(s.settings)}
    return [
        point
        for points in split_by(planned, "treebank", "architecture").values()
        for point in narrowed(points, *(set(points[0].axes) - scoring - {*points[0].decoding_axes}))
    ]
