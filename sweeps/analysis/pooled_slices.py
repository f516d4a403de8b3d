"""A finding across treebanks in each slice: the mean of the treebanks' own slices."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...stats.inference.estimates import Estimate
from ...stats.inference.estimator import Evidence
from ...stats.inference.slices import SliceEstimate
from ...stats.inference.treebanks import mean_over
from ...stats.scoring.slices.items import CONSTRUCTION, Slice
from .across import Pool
from .findings import Finding
from .measure import Measured
from .shared_text import SharedText
from .slice_tables import Located, Sides


def pooled(
    finding: Finding, members: Sequence[tuple[Finding, Located]], shared: SharedText
) -> Located:
    """A slice is tested over the treebanks in which it is common, if there are two."""
    clusters = shared.clusters([member.hypothesis for member, _ in members])
    aligned = [_aligned(located, member, finding) for member, located in members]
    keys: dict[tuple[Sides, Slice], None] = {k: None for own in aligned for k in own.estimates}
    partitions = list({one.by: None for _, one in keys})
    # The contributions of a partition that some treebank lacks would not add up.
    shared_by = set.intersection(*({one.by for _, one in own.estimates} for own in aligned))
    kept = (key for key in keys if key[1].by in shared_by or key[1].by == CONSTRUCTION)
    estimates = {}
    for key in sorted(kept, key=lambda key: partitions.index(key[1].by)):
        found = {n: own.estimates[key] for n, own in enumerate(aligned) if key in own.estimates}
        estimates[key] = _mean(found, clusters, len(aligned))
    parts: list[Evidence] = []
    for same in zip(*(located.parts for _, located in members), strict=False):
        measured = [
            Measured(one.hypothesis, own) for (one, _), own in zip(members, same, strict=True)
        ]
        parts.append(Pool(finding.hypothesis, measured, shared).measured().evidence)
    totals = {s: statistics.fmean(own.totals[s] for own in aligned) for s in aligned[0].totals}
    replicated = all(located.replicated for located in aligned)
    return Located(estimates, totals, sum(own.items for own in aligned), replicated, parts)


def _aligned(located: Located, member: Finding, whole: Finding) -> Located:
    """A treebank may list its two groups in the other order."""
    if member.sides == whole.sides:
        return located
    sign = -1 if member.question.signed else 1

    def turned(test: Estimate | None) -> Estimate | None:
        return test and replace(test, difference=sign * test.difference)

    estimates = {
        (whole.sides, place): replace(
            one,
            value=one.value and sign * one.value,
            excess_value=one.excess_value and sign * one.excess_value,
            contribution=sign * one.contribution,
            difference=turned(one.difference),
            excess=turned(one.excess),
        )
        for (_, place), one in located.estimates.items()
    }
    totals = {whole.sides: sign * located.totals[member.sides]}
    return replace(located, estimates=estimates, totals=totals)


def _mean(
    found: Mapping[int, SliceEstimate], clusters: Sequence[Sequence[int]], treebanks: int
) -> SliceEstimate:
    """A treebank that lacks the slice contributes nothing through it."""
    contribution = sum(one.contribution for one in found.values()) / treebanks
    tested = {place: one for place, one in found.items() if one.difference}
    used = tested if len(tested) > 1 else {n: o for n, o in found.items() if o.value is not None}
    items = sum(one.items for one in (used or found).values())
    if not used:
        return SliceEstimate(items, None, contribution, treebanks=0)
    value = statistics.fmean(one.value or 0.0 for one in used.values())
    excess = statistics.fmean(one.excess_value or 0.0 for one in used.values())

    def mean_of(name: str) -> Estimate | None:
        tests = ([getattr(tested[n], name) for n in own if n in tested] for own in clusters)
        return mean_over(list(filter(None, tests))) if len(tested) > 1 else None

    tests = mean_of("difference"), mean_of("excess")
    return SliceEstimate(items, value, contribution, *tests, excess, len(tested) > 1, len(used))
