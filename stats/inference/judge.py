"""The one judge: from a family of evidence to what may be claimed of each question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .estimates import ALPHA, Declined, Estimate, Overall, Test, is_absurd
from .estimator import Basis, Evidence
from .holm import holm
from .placebos import Draws, placebo_estimate, placebos_needed

Reading = Literal[
    "difference", "negligible", "suggestive", "inconclusive", "unreplicated", "declined"
]
"""Only the first two are claims."""
_ROUNDING = 1e-12
_NO_MARGIN = 1e-9
"""Without a margin, only a difference of exactly zero is negligible."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    evidence: Evidence
    reading: Reading
    difference: float | None = None
    """Side a minus side b. An overall test of three or more groups may have none."""
    interval: tuple[float, float] | None = None
    """95%, uncorrected; but see `judge_at_once`."""
    p: float | None = None
    """Uncorrected for the family. In stages, it and the interval allow for the other looks."""
    p_holm: float | None = None
    bound: float | None = None
    """The far end of the interval; of an overall test, the farthest of its groups'."""
    detectable: float | None = None
    """The true difference that would be found four times in five; None if no plausible one."""
    level: float = 0.0
    """Its share of ALPHA in the family."""
    under_margin: bool = False
    """Shown to be so, after correction. A `difference` can be so too."""
    declined: Declined | None = None
    parts: Mapping[str, "Verdict"] = field(default_factory=dict)
    """By group, corrected for their number. A group differs only if the overall test says so."""

    @property
    def basis(self) -> Basis:
        return "placebos" if self.evidence.placebos else self.evidence.basis

    @property
    def excludes_zero(self) -> bool:
        """Before correction. A `negligible` finding can do so too."""
        return self.p is not None and self.p <= ALPHA


def judge(
    family: Sequence[Evidence], margin: float | None = None, weights: Sequence[float] = ()
) -> list[Verdict]:
    """Holm's correction keeps false claims of a difference, and of none, at ALPHA in the family."""
    levels = _levels(family, weights)
    found = [_alone(one, level or ALPHA) for one, level in zip(family, levels, strict=True)]
    counted = [place for place, level in enumerate(levels) if level]
    shares = [levels[place] for place in counted]
    tested = [one.p if one.reading == "inconclusive" else None for one in found]
    differs = holm([1.0 if (p := tested[n]) is None else p for n in counted], shares)
    within = holm([_p_within(family[n], margin or _NO_MARGIN, levels[n]) for n in counted], shares)
    for place, p_holm, p_within in zip(counted, differs, within, strict=True):
        if found[place].reading == "inconclusive":
            found[place] = _corrected(found[place], p_holm, p_within, levels[place])
    return [
        replace(one, level=level, parts=_parts(one, margin, level) if one.evidence.parts else {})
        for one, level in zip(found, levels, strict=True)
    ]


def judge_at_once(
    tests: Sequence[Estimate], weights: Sequence[float] = (), share: float = 1.0
) -> list[Verdict]:
    """As `judge`, for many estimates whose intervals are to be read side by side.

    Each interval is at its question's share of ALPHA (Bonferroni), so all hold together in 95% of
    studies, and a `difference` is an interval without zero. `share` is as in `Evidence`.
    """
    family, verdicts = [Evidence(test, "single runs") for test in tests], []
    levels = (share * level for level in _levels(family, weights))
    for test, one, level in zip(tests, family, levels, strict=True):
        p = test.p
        verdicts.append(
            Verdict(
                evidence=one,
                reading="difference" if p <= level else "inconclusive",
                difference=test.difference,
                interval=test.interval(1 - level),
                p=p,
                detectable=test.detectable(level),
                level=level,
            )
        )
    return verdicts


def _levels(family: Sequence[Evidence], weights: Sequence[float] = ()) -> list[float]:
    """Each question's share of ALPHA.

    One that its design cannot answer costs the others nothing. One that is late does, so that no
    corrected p rises when a sweep goes on.
    """
    counted = [
        weight * bool(one.is_late or one.draws or (one.replicated and one.test.p is not None))
        for one, weight in zip(family, weights or [1.0] * len(family), strict=True)
    ]
    total = sum(counted)
    return [weight and ALPHA * weight / total for weight in counted]


def is_settled(one: Evidence) -> bool:
    """Whether the placebo draws so far rule out a difference, whatever the others will be."""
    draws = _draws(one)
    return draws is not None and len(one.placebos) >= min(2, one.draws) and draws.settle(one.draws)


def _draws(one: Evidence) -> Draws | None:
    if not one.placebos or one.statistic is None:
        return None
    return Draws(one.statistic, one.placebos, signed=not isinstance(one.test, Overall))


def _has_stopped(one: Evidence, level: float) -> bool:
    """Whether its draws are too few for this level only because no more were needed."""
    return len(one.placebos) < placebos_needed(level) <= one.draws and is_settled(one)


def _sized_by(one: Evidence, level: float) -> Test | Draws:
    """What gives the intervals and sizes.

    Draws that stopped early have no quantiles. Halves then have an error of their own, and other
    designs take the spread of the draws.
    """
    if (draws := _draws(one)) is None or not draws.signed:
        return one.test
    if not _has_stopped(one, level):
        return draws
    return one.test if one.has_own_error else placebo_estimate(draws.observed, one.placebos)


def _alone(one: Evidence, level: float) -> Verdict:
    """All that does not depend on the other questions' results."""
    tested = _draws(one) or one.test
    if isinstance(tested, Declined):
        return Verdict(
            evidence=one, reading="declined", difference=tested.difference, declined=tested
        )
    sized = _sized_by(one, level)
    shown = sized if _has_stopped(one, level) else _sized_by(one, ALPHA)
    shown = tested if isinstance(shown, Declined) else shown
    found = Verdict(
        evidence=one,
        reading="unreplicated",
        difference=shown.difference,
        interval=_interval(shown, one),
        p=min(1.0, tested.p / one.share),
    )
    if not _has_size(one):
        return replace(found, reading="inconclusive") if one.placebos else found
    intervals = [found.interval]
    if isinstance(one.test, Overall):
        intervals = [_interval(part, one) for part in one.parts.values()]
    ends = [abs(end) for interval in intervals for end in interval or [float("inf")]]
    return replace(
        found,
        reading="inconclusive",
        bound=_if_plausible(max(ends, default=None)),
        detectable=_if_plausible(
            None if isinstance(sized, Declined) else sized.detectable(level * one.share)
        ),
    )


def _interval(test: Test | Draws, one: Evidence) -> tuple[float, float] | None:
    if isinstance(test, Estimate):
        return test.interval(one.confidence)
    return test.interval() if isinstance(test, Draws) else None


def _has_size(one: Evidence) -> bool:
    """Placebo draws of an F statistic test it, but leave its groups' errors unreplicated."""
    return one.replicated or (bool(one.placebos) and not isinstance(one.test, Overall))


def _if_plausible(size: float | None) -> float | None:
    return None if size is None or is_absurd(size) else size


def _p_within(one: Evidence, margin: float, level: float) -> float:
    """Three or more groups lie within the margin only if each of them does."""
    tests = one.parts.values() if isinstance(one.test, Overall) else [_sized_by(one, level)]
    values = (t.p_within(margin) if isinstance(t, Estimate | Draws) else 1.0 for t in tests)
    return min(1.0, max(values, default=1.0) / one.share) if _has_size(one) else 1.0


def _corrected(found: Verdict, p_holm: float, p_within: float, level: float) -> Verdict:
    one, needed = found.evidence, placebos_needed(level)
    found = replace(found, p_holm=p_holm, under_margin=p_within <= ALPHA + _ROUNDING)
    if p_holm <= ALPHA + _ROUNDING:
        return replace(found, reading="difference")
    if 0 < len(one.placebos) < needed and not _has_stopped(one, level):
        declined = Declined("few placebos", units=len(one.placebos), fewest=needed)
        return replace(
            found, reading="declined", declined=declined, detectable=None, under_margin=False
        )
    return replace(found, reading=_short_of_a_difference(found))


def _short_of_a_difference(found: Verdict) -> Reading:
    if found.under_margin:
        return "negligible"
    return "suggestive" if found.excludes_zero else "inconclusive"


def _parts(overall: Verdict, margin: float | None, level: float) -> dict[str, Verdict]:
    one = overall.evidence
    alone = [replace(one, test=t, parts={}, placebos=(), draws=0) for t in one.parts.values()]
    parts = dict(zip(one.parts, judge(alone, margin), strict=True))
    for group, part in parts.items():
        if part.p_holm is not None:
            p_holm = max(part.p_holm, 1.0 if overall.p_holm is None else overall.p_holm)
            share = part.level * level / ALPHA
            within = _p_within(part.evidence, margin or _NO_MARGIN, share) <= share
            within |= overall.under_margin and isinstance(one.test, Overall)
            part = replace(part, under_margin=within)
            differs = part.reading == overall.reading == "difference"
            reading = part.reading if differs else _short_of_a_difference(part)
            parts[group] = replace(part, p_holm=p_holm, reading=reading)
    return parts
