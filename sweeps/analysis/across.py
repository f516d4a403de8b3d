"""One question over several treebanks: the mean difference, and on how many it holds."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TypeVar, get_args

from ...stats.inference.estimates import ALPHA, Declined, Estimate, Overall, Test
from ...stats.inference.estimator import Basis, Evidence
from ...stats.inference.placebos import placebo_estimate
from ...stats.inference.treebanks import anywhere, at_least, beyond, mean_over, one_sided
from ..questions.question import Scope
from .findings import Across, Finding
from .hypotheses import Hypothesis
from .measure import Measured
from .shared_text import SharedText

T = TypeVar("T")


class Pool:
    """The evidence on one question, each from its own treebank."""

    def __init__(self, asked: Hypothesis, measured: Sequence[Measured], shared: SharedText) -> None:
        self._hypothesis, self._measured = asked, measured
        tests = {position: self._aligned(one) for position, one in enumerate(measured)}
        self._tests = {n: test for n, test in tests.items() if not isinstance(test, Declined)}
        tested = list(self._tests)
        clusters = shared.clusters([measured[position].hypothesis for position in tested])
        self._clusters = [[tested[n] for n in cluster] for cluster in clusters]

    def measured(self) -> Measured:
        members = [self._measured[n].evidence for n in self._tests or range(len(self._measured))]
        parts = {
            group: self._mean({n: self._measured[n].evidence.parts[group] for n in self._tests})
            for group in (members[0].parts if self._tests else ())
        }
        bases = ("placebos" if one.placebos else one.basis for one in members)
        kinds = {one.unit for one in members}
        evidence = Evidence(
            self._test(),
            min(bases, key=get_args(Basis).index),
            parts,
            replicated=all(map(_is_replicated, members)),
            runs=sum(one.runs for one in members),
            samples=min(one.samples for one in members),
            units=sum(one.units for one in members),
            unit=kinds.pop() if len(kinds) == 1 else "unit",
            unfinished=any(one.unfinished for one in members),
            share=self._hypothesis.plan.share,
        )
        return Measured(self._hypothesis, evidence)

    def completed(self, finding: Finding, own: Sequence[Finding]) -> Finding:
        """`own` are the treebanks' findings, in the order of their evidence."""
        names = [_name(one.hypothesis) for one in own]
        estimates = self._clustered(self._tests, Estimate)
        wider = beyond(estimates) if all(estimates) else None
        confidence = finding.evidence.confidence
        across = Across(
            [own[position] for position in self._tests],
            higher=self._count(finding, own, 1.0),
            lower=self._count(finding, own, -1.0),
            others=wider[0].interval(confidence) if wider else None,
            next_treebank=wider[1].interval(confidence) if wider else None,
            dependent=[[names[n] for n in cluster] for cluster in self._clusters if cluster[1:]],
            left_out=[name for position, name in enumerate(names) if position not in self._tests],
        )
        scopes = [one.speaks_for for one in across.members or own]
        scope = max(scopes, key=get_args(Scope).index)
        return dataclasses.replace(finding, across=across, speaks_for=scope)

    @property
    def _independent(self) -> bool:
        return len(self._clusters) == len(self._tests)

    def _aligned(self, one: Measured) -> Test:
        """With the sides in the pool's order, and the error that its placebo draws show."""
        asked, test, draws = one.hypothesis, one.evidence.test, one.evidence.placebos
        if not one.evidence.has_own_error and len(draws) > 1 and isinstance(test, Estimate):
            test = placebo_estimate(test.difference, draws)
        if not isinstance(test, Estimate):
            return test
        turned = asked.question.signed and asked.values != self._hypothesis.values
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
        if finding.reading != "difference" or sign * (finding.difference or 1.0) < 0:
            return claimed
        level = finding.evidence.share * (ALPHA if finding.difference is None else ALPHA / 2)
        return max(1, claimed, at_least(list(values.values()), level, self._independent))


def _is_replicated(one: Evidence) -> bool:
    """Placebo draws give an error to a difference, but none to the groups of an overall test."""
    return one.replicated or (bool(one.placebos) and not isinstance(one.test, Overall))


def _name(asked: Hypothesis) -> str:
    return f"{asked.treebank} on {asked.test_treebank}" if asked.test_treebank else asked.treebank
