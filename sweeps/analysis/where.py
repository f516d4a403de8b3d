"""Where each primary finding's difference lies: its slices, judged in two families."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ...stats.inference.decomposition import PARTS
from ...stats.inference.estimator import Evidence
from ...stats.inference.judge import Verdict, judge, judge_at_once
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


@dataclass(frozen=True)
class SliceFinding:
    finding: Finding
    sides: Sides
    """The finding's; among three or more groups, one of them and the rest."""
    slice: Slice
    estimate: SliceEstimate
    total: float
    """The overall difference between these sides."""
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
        """Claims first, then named constructions, then by the strength of the evidence."""
        found = (one for one in self.slices if one.is_apart)
        return sorted(found, key=lambda one: (not one.replicated, not one.named, -one.strength))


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
        SliceFinding(finding, sides, one, estimate, own.totals[sides], is_named, own.replicated)
        for finding, own in located
        for (sides, one), estimate in own.estimates.items()
        for is_named in [one.by == CONSTRUCTION and one.name in named]
        if estimate.items
        or abs(estimate.contribution) > 1e-9
        or (one.by == CONSTRUCTION and one.name in records.own)
    ]
    return Where(_judged(slices), list(_gaps(located)), unsliced)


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
            sliced = SlicedResults(records, results, metric)
            found = [(finding, sliced.located(finding)) for finding in findings]
        except Unsliced as reason:
            unsliced[str(reason)] += len(findings)
            continue
        for finding, own in found:
            if own:
                yield finding, without_tests(own) if finding.declined else own


def _judged(slices: Sequence[SliceFinding]) -> list[SliceFinding]:
    """A family's level is dealt to the findings as their own is, and evenly within each.

    Slices that can claim nothing are judged apart, so that they cost the others nothing.
    """
    found = [replace(one, reading="inconclusive") if one.estimate.common else one for one in slices]
    families: dict[tuple[bool, bool], list[int]] = {}
    for place, one in enumerate(slices):
        if one.estimate.difference:
            families.setdefault((one.named, one.replicated), []).append(place)
    for places in families.values():
        members = [slices[place] for place in places]
        sizes = Counter(id(one.finding) for one in members)
        weights = [(one.finding.level or 1.0) / sizes[id(one.finding)] for one in members]
        share = members[0].finding.evidence.share
        tests = (
            judge_at_once([getattr(one.estimate, name) for one in members], weights, share)
            for name in ("difference", "excess")
        )
        for place, verdict, excess in zip(places, *tests, strict=True):
            one = replace(slices[place], verdict=verdict, excess=excess)
            found[place] = replace(one, reading=_reading(one, verdict))
    return found


def _reading(one: SliceFinding, verdict: Verdict) -> SliceReading:
    if verdict.reading != "difference":
        return "inconclusive"
    if not one.replicated:
        return "unreplicated"
    return "stands out" if one.is_apart else "difference"


def _gaps(located: Sequence[tuple[Finding, Located]]) -> Iterator[GapParts]:
    """The parts of all gaps are one family."""
    rows: list[tuple[Finding, Sides]] = []
    family: list[Evidence] = []
    for finding, own in located:
        if own.parts and not own.parts[0].parts:
            rows.append((finding, finding.sides))
            family += own.parts
        for group in own.parts[0].parts if own.parts else ():
            rows.append((finding, (group, REST)))
            family += [replace(one, test=one.parts[group], parts={}) for one in own.parts]
    share = rows[0][0].evidence.share if rows else 1.0
    verdicts = iter(judge([replace(one, share=share) for one in family]))
    return (GapParts(*row, *(next(verdicts) for _ in PARTS)) for row in rows)
