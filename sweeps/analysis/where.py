"""Where each primary finding's difference lies: its slices, judged in two families."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ...stats.inference.estimates import Estimate, Test
from ...stats.inference.judge import Verdict, judge_at_once
from ...stats.inference.slices import SliceEstimate
from ...stats.scoring.slices.items import CONSTRUCTION, Slice
from ..plan.item_records import ItemRecords, Unsliced
from ..tasks.kinds import TASKS
from .findings import Finding
from .hypotheses import REST
from .pooled_slices import pooled
from .shared_text import SharedText
from .slice_tables import Located, Sides, SlicedResults, without_tests

SliceReading = Literal["stands out", "difference", "inconclusive", "too rare", "unreplicated"]
_PART_WEIGHT = 10
"""A gap's mix and its rate each get the level of so many slices."""
_Gap = tuple[Finding, Sides, Sequence[Estimate]]


@dataclass(frozen=True)
class SliceFinding:
    finding: Finding
    sides: Sides
    """The finding's; among three or more groups, one of them and the rest."""
    slice: Slice
    estimate: SliceEstimate
    total: float
    """The overall difference between these sides."""
    all_items: int
    named: bool
    """Whether the study named this construction beforehand."""
    replicated: bool
    reading: SliceReading = "too rare"
    verdict: Verdict | None = None
    """On its difference, with an interval that holds together with all of its family's."""
    excess: Verdict | None = None

    @property
    def difference(self) -> float | None:
        return self.verdict.difference if self.verdict else self.estimate.value

    @property
    def is_apart(self) -> bool:
        """Whether its difference and its excess both exclude zero, on the same side.

        One bad slice gives all others an excess of the opposite sign, so that alone says nothing.
        """
        if not self.verdict or not self.excess:
            return False
        same_side = (self.verdict.difference or 0) * (self.excess.difference or 0) > 0
        return same_side and self.verdict.reading == self.excess.reading == "difference"

    @property
    def strength(self) -> float:
        """In standard errors, of the weaker of its difference and its excess, if they agree."""
        tests = [t for t in (self.estimate.difference, self.estimate.excess) if t and t.error]
        if len(tests) < 2 or tests[0].difference * tests[1].difference <= 0:
            return 0.0
        return min(abs(test.difference) / test.error for test in tests)

    @property
    def explains(self) -> float:
        """How much of the variation between items goes if this slice has a difference of its own.

        Slices overlap, so an effect in one shows in others. This is largest for the one it is in.
        """
        items, excess = self.estimate.items, self.estimate.excess_value or 0.0
        return excess**2 * items * self.all_items / max(1, self.all_items - items)


@dataclass(frozen=True)
class GapParts:
    """A gap between groups, with sentence length ignored, as the sum of a mix and a rate."""

    finding: Finding
    sides: Sides
    mix: Verdict
    rate: Verdict


@dataclass(frozen=True)
class Where:
    slices: Sequence[SliceFinding] = ()
    gaps: Sequence[GapParts] = ()
    unsliced: Counter[str] = field(default_factory=Counter)
    """The findings that have no slices, by the reason."""

    @property
    def apart(self) -> list[SliceFinding]:
        """Claims first, then named constructions, then by how much they explain."""
        found = (one for one in self.slices if one.is_apart)
        return sorted(found, key=lambda one: (not one.replicated, not one.named, -one.explains))


def where_of(
    primary: Sequence[Finding], records: ItemRecords, shared: SharedText, named: Collection[str]
) -> Where:
    """`named` are the constructions that were named beforehand."""
    unsliced = Counter[str]()
    found = {id(finding): own for finding, own in _of_treebanks(primary, records, unsliced)}
    for finding in primary:
        members = finding.across.members if finding.across else ()
        if members[1:] and all(id(member) in found for member in members):
            found[id(finding)] = pooled(finding, [(m, found[id(m)]) for m in members], shared)
    located = [(finding, found[id(finding)]) for finding in primary if id(finding) in found]
    slices = [
        SliceFinding(
            finding, sides, one, estimate, own.totals[sides], own.items, is_named, own.replicated
        )
        for finding, own in located
        for (sides, one), estimate in own.estimates.items()
        for is_named in [one.by == CONSTRUCTION and one.name in named]
        if estimate.items
        or abs(estimate.contribution) > 1e-9
        or (one.by == CONSTRUCTION and one.name in records.own)
    ]
    return Where(*_judged(slices, list(_gaps(located))), unsliced)


def _of_treebanks(
    primary: Sequence[Finding], records: ItemRecords, unsliced: Counter[str]
) -> Iterator[tuple[Finding, Located]]:
    places: dict[object, list[Finding]] = {}
    for finding in primary:
        if not finding.across and finding.evidence.runs:
            place = finding.treebank, finding.hypothesis.test_treebank, finding.metric
            places.setdefault(place, []).append(finding)
    for findings in places.values():
        results = [result for one in findings for result in one.hypothesis.scores.finished()]
        try:
            if (metric := findings[0].metric) not in TASKS[results[0].kind].slicer.metrics:
                raise Unsliced("their metric is no sum over words or brackets")
            found = SlicedResults(records, results, metric).located(findings)
        except Unsliced as reason:
            unsliced[str(reason)] += len(findings)
            continue
        for finding, own in zip(findings, found, strict=True):
            if own:
                yield finding, without_tests(own) if finding.declined else own


def _judged(
    slices: Sequence[SliceFinding], gaps: Sequence[_Gap]
) -> tuple[list[SliceFinding], list[GapParts]]:
    """A family's level is dealt to the findings as their own is, and evenly within each.

    The parts of gaps go with the automatic slices. Slices that can claim nothing are judged apart,
    so that they cost the others nothing.
    """
    found = [replace(one, reading="inconclusive") if one.estimate.common else one for one in slices]
    parts: list[GapParts] = []
    for named, replicated in itertools.product((False, True), repeat=2):
        places, tests, excesses = [], [], []
        for place, one in enumerate(slices):
            difference, excess = one.estimate.difference, one.estimate.excess
            if difference and excess and (one.named, one.replicated) == (named, replicated):
                places.append(place)
                tests.append((one.finding, 1, difference))
                excesses.append(excess)
        own_gaps = gaps if replicated and not named else ()
        tests += [(finding, _PART_WEIGHT, test) for finding, _, own in own_gaps for test in own]
        sizes = Counter[int]()
        for finding, weight, _ in tests:
            sizes[id(finding)] += weight
        weights = [(f.level or 1.0) * weight / sizes[id(f)] for f, weight, _ in tests]
        estimates = [test for *_, test in tests]
        share = min((finding.evidence.share for finding, *_ in tests), default=1.0)
        verdicts = judge_at_once(estimates, weights, share)
        beyond = judge_at_once([*excesses, *estimates[len(places) :]], weights, share)
        for place, verdict, of_excess in zip(places, verdicts, beyond, strict=False):
            one = replace(slices[place], verdict=within_scale(verdict), excess=of_excess)
            found[place] = replace(one, reading=_reading(one, verdict))
        rest = iter(verdicts[len(places) :])
        parts += [
            GapParts(finding, sides, next(rest), next(rest)) for finding, sides, _ in own_gaps
        ]
    return found, parts


def within_scale(verdict: Verdict) -> Verdict:
    """Scores are percentages, but with few runs an interval can reach far beyond ±100."""
    if not verdict.interval:
        return verdict
    low, high = (min(max(end, -100.0), 100.0) for end in verdict.interval)
    return replace(verdict, interval=(low, high))


def _reading(one: SliceFinding, verdict: Verdict) -> SliceReading:
    if verdict.reading != "difference":
        return "inconclusive"
    if not one.replicated:
        return "unreplicated"
    return "stands out" if one.is_apart else "difference"


def _gaps(located: Sequence[tuple[Finding, Located]]) -> Iterator[_Gap]:
    """Those whose mix and rate can be tested; among three or more groups, each against the rest."""
    for finding, own in located:
        groups = own.parts[0].parts if own.parts else {}
        by_sides: dict[Sides, list[Test]]
        by_sides = {(group, REST): [one.parts[group] for one in own.parts] for group in groups}
        for sides, tests in (by_sides or {finding.sides: [one.test for one in own.parts]}).items():
            if len(estimates := [test for test in tests if isinstance(test, Estimate)]) == 2:
                yield finding, sides, estimates
