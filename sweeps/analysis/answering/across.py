"""One question over several treebanks: the mean difference, and on how many it holds."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import TypeVar, get_args

from ....stats.inference.comparisons import ALPHA
from ....stats.inference.estimates import Declined, Estimate, Overall
from ....stats.inference.permutation import placebo_estimate
from ....stats.inference.pooling.treebanks import anywhere, at_least, beyond, mean_over, one_sided
from ....stats.inference.verdicts import Basis
from ...plan.results import Result, split_by
from ..records.findings import Across, Finding, Scope, Topic
from .measurement import Measurement, Test

T = TypeVar("T")

SHARED_WORDS = 0.05
"""Test sets count as one from this share of the smaller's words; less is stock phrases."""
_NARROWEST_FIRST: tuple[Basis, ...] = ("single runs", "seeds", "splits", "halves", "placebos")


class SharedText:
    """Which treebanks are tested on the same sentences."""

    def __init__(self, results: Sequence[Result]) -> None:
        lengths: dict[str, dict[int, int]] = {}
        for (trained, tested), own in split_by(results, "treebank", "test_treebank").items():
            for result in {id(result.units): result for result in own}.values():
                if result.units.texts is not None:
                    texts = zip(
                        result.units.texts.tolist(), result.counts["length"].tolist(), strict=True
                    )
                    lengths.setdefault(tested or trained, {}).update(texts)
        words = {name: sum(own.values()) for name, own in lengths.items()}
        self._pairs = {
            frozenset((a, b))
            for a, b in itertools.combinations(lengths, 2)
            if sum(lengths[a][text] for text in lengths[a].keys() & lengths[b].keys())
            >= SHARED_WORDS * min(words[a], words[b])
        }

    def clusters(self, topics: Sequence[Topic]) -> list[list[int]]:
        """The positions of topics that are linked by their test text or their models."""
        clusters: list[list[int]] = []
        for position, topic in enumerate(topics):
            linked = [c for c in clusters if any(self._linked(topic, topics[n]) for n in c)]
            clusters = [cluster for cluster in clusters if cluster not in linked]
            clusters.append([*itertools.chain(*linked), position])
        return clusters

    def _linked(self, a: Topic, b: Topic) -> bool:
        tested = frozenset(topic.test_treebank or topic.treebank for topic in (a, b))
        return a.treebank == b.treebank or len(tested) == 1 or tested in self._pairs


class Pool:
    """The measurements of one question, each from its own treebank."""

    def __init__(self, topic: Topic, measured: Sequence[Measurement], shared: SharedText) -> None:
        self._topic, self._measured = topic, measured
        tests = {position: self._aligned(one) for position, one in enumerate(measured)}
        self._tests = {n: test for n, test in tests.items() if not isinstance(test, Declined)}
        tested = list(self._tests)
        clusters = shared.clusters([measured[position].topic for position in tested])
        self._clusters = [[tested[n] for n in cluster] for cluster in clusters]

    def measurement(self) -> Measurement:
        members = [self._measured[position] for position in self._tests] or self._measured
        parts = {
            group: self._mean({n: self._measured[n].parts[group] for n in self._tests})
            for group in (members[0].parts if self._tests else ())
        }
        bases = ("placebos" if one.placebos else one.basis for one in members)
        units = {one.units for one in members}
        return Measurement(
            self._topic,
            self._test(),
            min(bases, key=_NARROWEST_FIRST.index),
            parts=parts,
            units=units.pop() if len(units) == 1 else "units",
            unit_count=sum(one.unit_count for one in members),
            splits=min(one.splits for one in members),
            runs=sum(one.runs for one in members),
            by_sentence=any(one.by_sentence for one in members),
        )

    def completed(self, finding: Finding, own: Sequence[Finding]) -> Finding:
        """`own` are the treebanks' findings, in the order of their measurements."""
        names = [_name(one.topic) for one in own]
        estimates = self._clustered(self._tests, Estimate)
        wider = beyond(estimates) if all(estimates) else None
        across = Across(
            [own[position] for position in self._tests],
            higher=self._count(finding, own, 1.0),
            lower=self._count(finding, own, -1.0),
            others=wider[0].interval() if wider else None,
            next_treebank=wider[1].interval() if wider else None,
            dependent=[[names[n] for n in cluster] for cluster in self._clusters if cluster[1:]],
            left_out=[name for position, name in enumerate(names) if position not in self._tests],
        )
        scopes = [one.speaks_for for one in across.members or own]
        scope = max(scopes, key=get_args(Scope).index)
        return dataclasses.replace(finding, across=across, speaks_for=scope)

    @property
    def _independent(self) -> bool:
        return len(self._clusters) == len(self._tests)

    def _aligned(self, one: Measurement) -> Test:
        """With the sides in the pool's order, and the error that its placebo draws show."""
        test = one.test
        if one.basis != "halves" and len(one.placebos) > 1 and isinstance(test, Estimate):
            test = placebo_estimate(test.difference, one.placebos)
        if not isinstance(test, Estimate):
            return test
        turned = one.topic.question.signed and one.topic.values != self._topic.values
        return Estimate(-test.difference, test.error, test.degrees) if turned else test

    def _test(self) -> Test:
        if len(self._tests) < 2:
            refusals = [t for t in map(self._aligned, self._measured) if isinstance(t, Declined)]
            declined = min(refusals, key=lambda test: test.cause != "missing")
            return dataclasses.replace(declined, difference=None)
        overall = self._clustered(self._tests, Overall)
        return anywhere(overall) if all(overall) else self._mean(self._tests)

    def _mean(self, tests: Mapping[int, Test]) -> Estimate | Declined:
        for test in tests.values():
            if isinstance(test, Declined):
                return dataclasses.replace(test, difference=None)
        return mean_over(self._clustered(tests, Estimate))

    def _clustered(self, tests: Mapping[int, Test], kind: type[T]) -> list[list[T]]:
        return [
            [test for position in cluster if isinstance(test := tests[position], kind)]
            for cluster in self._clusters
        ]

    def _count(self, finding: Finding, own: Sequence[Finding], sign: float) -> int:
        """The treebanks' own claims; more only where the finding across them is a claim too."""
        tests = self._tests.items()
        values = {
            n: one_sided(test, sign) if isinstance(test, Estimate) else test.p if sign > 0 else 1.0
            for n, test in tests
        }
        claimed = sum(own[n].reading == "difference" and p < 0.5 for n, p in values.items())
        if finding.reading != "difference" or sign * (finding.estimate or 1.0) < 0:
            return claimed
        level = ALPHA if finding.estimate is None else ALPHA / 2
        return max(1, claimed, at_least(list(values.values()), level, self._independent))


def _name(topic: Topic) -> str:
    return f"{topic.treebank} on {topic.test_treebank}" if topic.test_treebank else topic.treebank
