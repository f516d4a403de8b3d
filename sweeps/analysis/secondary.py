"""Secondary findings: each question in each single cell, where nothing is pooled."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from ...stats.inference.contrasts import Block, Contrast, difference, mean_of
from ...stats.inference.jackknife import jackknife_test
from ...stats.inference.questions import RAW_GAP, askable, common_test, evidence_for
from ...stats.inference.verdicts import Evidence, basis_of, estimate_of
from ..plan.results import Point, Result, block_of, pooled_over, split_by, values_of
from .answering.counts import Finished, distinct_splits, unit_block
from .answering.judging import judge
from .answering.measurement import Measurement
from .answering.primary import measure
from .asking.aims import Aims
from .asking.selection import CHANCE, is_halves, under_one_scorer
from .asking.topics import cell_topics, has_many_groups
from .cells import across_architectures, members_of
from .records.findings import Finding, Topic
from .records.questions import TEST_GAP

_POOLED = ("train_on", "test_on", *CHANCE)


def topics_of(planned: Sequence[Point], questions: Sequence[str]) -> list[Topic]:
    """On a split, as the papers ask them: of each two groups, and of each two architectures."""
    points = under_one_scorer(planned)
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


def architecture_pairs(points: Sequence[Point]) -> Iterator[tuple[str, str, list[Point]]]:
    """Each two that make the same kind of tree for one treebank, with their points."""
    for members in split_by(points, "treebank").values():
        for ((a,), first), ((b,), second) in itertools.combinations(
            split_by(members, "architecture").items(), 2
        ):
            if first[0].kind == second[0].kind:
                yield a, b, first + second


def find(
    topics: Sequence[Topic], results: Sequence[Result], margin: float | None = None
) -> list[Finding]:
    """Answers what `topics_of` asks, as one family. `results` include those of placebo runs."""
    cells = pooled_over(results, *_POOLED)
    found = (distinct_splits(members_of(pooled_over(t.points, *_POOLED), cells)) for t in topics)
    return judge(list(map(_measure, topics, found)), margin)


def secondary_findings(
    aims: Aims, results: Sequence[Result], primary: Sequence[Finding], margin: float | None
) -> list[Finding]:
    """Two families: the papers' questions on a split, and the other single cells."""
    of_the_papers = [
        dataclasses.replace(topic, chosen_metric=metric)
        for metric, points in aims.by_metric.items()
        for topic in topics_of([point for point in points if not is_halves(point)], aims.questions)
        if not (topic.question.about_groups and has_many_groups(topic.points))
    ]
    answered = {_identity(finding.topic) for finding in primary}
    others = [topic for topic in cell_topics(aims) if _identity(topic) not in answered]
    finished = Finished(results)
    measured = [measure(topic, finished) for topic in others]
    return find(of_the_papers, results, margin) + judge(measured, margin)


def _identity(topic: Topic) -> tuple[object, ...]:
    return topic.asked, topic.metric, frozenset(map(id, topic.points))


def _measure(topic: Topic, results: Sequence[Result]) -> Measurement:
    evidence = evidence_of(topic, results)
    blocks = [block for _, block in evidence.contrast or ()]
    raw = None
    if topic.question == TEST_GAP and blocks:
        contrast = evidence_of(as_raw(topic), results).contrast
        raw = jackknife_test(contrast) if contrast else None
    own = dataclasses.replace(evidence, placebos=())
    return Measurement(
        topic,
        estimate_of(own),
        basis_of(own),
        evidence.placebos,
        raw,
        units=results[0].units.name if results else "units",
        unit_count=len({unit for block in blocks for unit in block.by_unit[0].tolist()}),
        splits=len({block.split for block in blocks}),
        runs=sum(len(block.seeds) for block in blocks),
    )


def as_raw(topic: Topic) -> Topic:
    return dataclasses.replace(topic, asked=(RAW_GAP, *topic.asked[1:]))


def evidence_of(topic: Topic, results: Sequence[Result]) -> Evidence:
    """`results` are those of the topic's cell."""
    if topic.asked[0] == "architecture":
        return Evidence(_between_architectures(topic, results))
    block = unit_block if topic.question.about_training else block_of
    draws: dict[int, dict[int, dict[tuple[str, str], Block]]] = {}
    runs = split_by(results, "placebo", "data_seed", "train_on", "test_on")
    for (draw, split, system, test), seeds in runs.items():
        draws.setdefault(draw or 0, {}).setdefault(split, {})[system, test] = block(
            seeds, topic.metric
        )
    real = list(draws.pop(0, {}).values())
    placebos = [list(splits.values()) for splits in draws.values()]
    systems, tests = (values_of(topic.points, axis) for axis in ("train_on", "test_on"))
    return evidence_for(topic.asked, real, placebos, systems, tests)


def _between_architectures(topic: Topic, results: Sequence[Result]) -> Contrast | None:
    """On the test set that mixes the groups, as the mean over training groups and splits."""
    tests, metric = values_of(topic.points, "test_on"), topic.metric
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
            yield difference(*(unit_block(runs[name,], metric) for name in names))
