"""From a family of measurements to findings: Holm's correction, bounds and detectable sizes."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

from ....stats.inference.comparisons import ALPHA
from ....stats.inference.contrasts import Inference
from ....stats.inference.estimates import Declined, Estimate, Overall, is_absurd
from ....stats.inference.permutation import (
    placebo_detectable,
    placebo_estimate,
    placebo_settled,
    placebo_test,
    placebos_needed,
)
from ....stats.inference.pooling.family import weighted_holm
from ....stats.inference.verdicts import Answer, Verdict
from ..records.findings import Cause, Finding, Part
from .measurement import Measurement, Test, scope_of, statistic

_EQUIVALENCE = 1 - 2 * ALPHA
"""An interval of this confidence inside the margin is two one-sided tests at ALPHA."""


def judge(
    family: Sequence[Measurement], margin: float | None = None, weights: Sequence[float] = ()
) -> list[Finding]:
    """One Holm family, so that a study without any effect claims one at most ALPHA of the time."""
    inferences = list(map(_inference, family))
    # A question that its design cannot answer costs the others nothing; one that is late does.
    counted = {
        position: weights[position] if weights else 1.0
        for position, one in enumerate(family)
        if inferences[position].p is not None or one.is_late
    }
    values = [1.0 if (p := inferences[position].p) is None else p for position in counted]
    adjusted = dict(zip(counted, weighted_holm(values, list(counted.values())), strict=True))
    total, findings = sum(counted.values()), []
    for position, (one, inference) in enumerate(zip(family, inferences, strict=True)):
        answer = Answer("declined", "placebos" if one.placebos else one.basis, inference)
        cause: Cause | None = one.test.cause if isinstance(one.test, Declined) else None
        bound = None
        if inference.p is not None:
            level = ALPHA * counted[position] / total
            answer = _answer(one, answer, adjusted[position], level)
            cause = "few placebos" if answer.verdict == "declined" else None
            bound = _bound(one)
        findings.append(_finding(one, answer, bound, margin, cause))
    return findings


def is_settled(one: Measurement) -> bool:
    """Whether the placebo draws so far rule out a difference, whatever the others will be."""
    observed, planned = statistic(one.test), one.topic.draws
    if observed is None or len(one.placebos) < min(2, planned):
        return False
    return placebo_settled(observed, one.placebos, planned, signed=_is_signed(one))


def _is_signed(one: Measurement) -> bool:
    return not isinstance(one.test, Overall)


def _has_stopped(one: Measurement, level: float) -> bool:
    """Whether its draws are too few for this level only because no more were needed."""
    return len(one.placebos) < placebos_needed(level) <= one.topic.draws and is_settled(one)


def _in_place_of_draws(one: Measurement) -> Test:
    """A few draws have no quantiles. Halves have an error of their own; else the draws' spread."""
    if one.basis == "halves" or not _is_signed(one):
        return one.test
    return placebo_estimate(statistic(one.test) or 0.0, one.placebos)


def _inference(one: Measurement, confidence: float = 1 - ALPHA) -> Inference:
    test, observed = one.test, statistic(one.test)
    if one.placebos and observed is not None:
        found = placebo_test(observed, one.placebos, confidence, _is_signed(one))
        if not _has_stopped(one, ALPHA) or not isinstance(
            test := _in_place_of_draws(one), Estimate
        ):
            return found
        return Inference(found.method, test.difference, found.p, *test.interval(confidence))
    if isinstance(test, Estimate):
        return Inference(
            test.inference().method, test.difference, test.p, *test.interval(confidence)
        )
    unmeasured = isinstance(test, Declined) and test.cause in ("missing", "nothing scored")
    return dataclasses.replace(test.inference(), method="") if unmeasured else test.inference()


def _answer(one: Measurement, declined: Answer, p_holm: float, level: float) -> Answer:
    verdict: Verdict = "difference" if p_holm <= ALPHA + 1e-12 else "none"
    inference, draws, needed = declined.inference, len(one.placebos), placebos_needed(level)
    stopped = bool(draws) and _has_stopped(one, level)
    if verdict == "none" and 0 < draws < needed and not stopped:
        reason = (
            f"{draws} placebo draws cannot reach significance among {round(ALPHA / level)} "
            f"question(s); {needed} would"
        )
        inference = dataclasses.replace(inference, reason=reason)
        return Answer("declined", declined.basis, inference, p_holm)
    if draws and _is_signed(one) and not stopped:
        size = placebo_detectable(one.placebos, level)
    else:
        test = _in_place_of_draws(one) if stopped else one.test
        size = None if isinstance(test, Declined) else test.detectable(level)
    return Answer(verdict, declined.basis, inference, p_holm, _worth_stating(size))


def _bound(one: Measurement) -> float | None:
    """Of an overall test, the largest of its parts': each group lies within it of the rest."""
    ends: list[float | None] = []
    if isinstance(one.test, Overall):
        for part in one.parts.values():
            ends += part.interval(_EQUIVALENCE) if isinstance(part, Estimate) else [None]
    else:
        found = _inference(one, _EQUIVALENCE)
        ends += found.low, found.high
    return _worth_stating(max(math.inf if end is None else abs(end) for end in ends))


def _worth_stating(size: float | None) -> float | None:
    return None if size is None or is_absurd(size) else size


def _finding(
    one: Measurement, answer: Answer, bound: float | None, margin: float | None, cause: Cause | None
) -> Finding:
    return Finding(
        one.topic,
        answer,
        one.placebos,
        one.units,
        one.splits,
        one.raw,
        one.runs,
        speaks_for=scope_of(one, answer.basis),
        bound=bound,
        margin=margin,
        cause=cause,
        unit_count=one.unit_count,
        parts=list(_parts(one, answer, margin)),
    )


def _parts(one: Measurement, overall: Answer, margin: float | None) -> Iterator[Part]:
    """A group differs from the rest only where the overall test finds a difference."""
    if not one.parts:
        return
    alone = [dataclasses.replace(one, test=t, placebos=(), parts={}) for t in one.parts.values()]
    for group, finding in zip(one.parts, judge(alone, margin), strict=True):
        answer = finding.answer
        if answer.p_holm is not None:
            p_holm = max(answer.p_holm, 1.0 if overall.p_holm is None else overall.p_holm)
            verdict = answer.verdict if overall.verdict == "difference" else "none"
            answer = dataclasses.replace(answer, verdict=verdict, p_holm=p_holm)
        reading = dataclasses.replace(finding, answer=answer).reading
        yield Part(group, answer.inference, answer.p_holm, reading, finding.bound)
