"""What a plan will be able to see, which findings it would decline, and what would help."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...stats.inference.estimates import Cause, Declined, is_absurd
from ...stats.inference.placebos import placebos_needed
from ...stats.scoring.titles import metric_title
from ..plan.plan import Plan
from ..plan.results import planned_points
from ..plan.scores import Scores
from ..questions.question import Scope
from .aims import Aims
from .expecting import expected
from .findings import Finding
from .hypotheses import EVERY, Hypothesis, primary_hypotheses
from .notes import Note, NoteKind, merged
from .primary import primary_findings
from .remarks import design_notes, few_placebos, finding_notes
from .shared_text import SharedText
from .tuning import Tuning

_RARELY_EXCEEDED = 5.0
"""Without a margin, a plan that sees no less than this is called blind."""
_MOST_NAMED = 4
_REMEDIES: dict[Cause, str] = {
    "no ids": "Name their attribute with `author` or `document`, or join a `table` that has it.",
    "dealt finer": 'Remove `split_by`, and set `design = "halves"`.',
}


@dataclass(frozen=True)
class Prospect:
    """Of one primary finding."""

    hypothesis: Hypothesis
    speaks_for: Scope
    detectable: float | None = None
    """The true difference that would be found four times in five, with noise of a usual size."""
    cause: Cause | None = None
    """Why it would be declined."""


@dataclass(frozen=True)
class Forecast:
    prospects: Sequence[Prospect]
    notes: Sequence[Note]
    sentences: Sequence[str]
    """The prospects in a few lines, however many treebanks there are. Notes come on top."""

    @property
    def can_answer(self) -> bool:
        """Whether it asks something, and no finding would be declined or unreplicated."""
        barred = (one.cause or one.speaks_for == "these models" for one in self.prospects)
        return bool(self.prospects) and not any(barred)


def forecast(plan: Plan) -> Forecast:
    """The judge's reading of test units of these sizes, with noise of a usual size."""
    planned = Scores.of(planned_points(plan))
    tuning = Tuning(plan, planned)
    aims = Aims(plan, tuning.chosen(planned))
    hypotheses = primary_hypotheses(aims)
    measured = list(map(expected, hypotheses))
    found = primary_findings(measured, SharedText(planned.finished(), plan.treebanks), plan.margin)
    findings = [finding for finding in found if finding.primary]
    prospects = list(map(_prospect, findings))
    notes = [
        *design_notes(aims, hypotheses, tuning),
        *_declined([finding for finding in findings if finding.treebank != EVERY]),
        *finding_notes(findings),
        *_blind(prospects, plan.margin),
    ]
    return Forecast(prospects, merged(notes), list(_sentences(prospects)))


def _prospect(finding: Finding) -> Prospect:
    asked, test = (finding.hypothesis, finding.speaks_for), finding.evidence.test
    level = finding.level * finding.hypothesis.plan.share
    if _lacks_draws(finding):
        return Prospect(*asked, cause="few placebos")
    if isinstance(test, Declined):
        return Prospect(*asked, cause=None if test.cause == "missing" else test.cause)
    return Prospect(*asked, test.detectable(level) if level else None)


def _lacks_draws(finding: Finding) -> bool:
    draws = finding.evidence.draws
    return bool(draws) and draws < placebos_needed(finding.level)


def _declined(findings: Sequence[Finding]) -> Iterator[Note]:
    refused: dict[tuple[str, str, str], dict[str, None]] = {}
    for finding in findings:
        asked, declined = finding.hypothesis, finding.declined
        if _lacks_draws(finding):
            yield few_placebos(asked.draws, finding.level, asked.treebank)
        elif declined and declined.cause != "missing":
            key = (
                asked.test_treebank or asked.treebank,
                declined.reason,
                _remedy(asked, declined.cause),
            )
            refused.setdefault(key, {})[asked.question.name] = None
    for (treebank, reason, remedy), questions in refused.items():
        facts = {"questions": tuple(questions), "reason": reason, "help": remedy}
        yield Note(NoteKind.DECLINED, facts, (treebank,))


def _remedy(asked: Hypothesis, cause: Cause) -> str:
    if cause in _REMEDIES:
        return _REMEDIES[cause]
    return asked.design.if_units_are_few


def _blind(prospects: Sequence[Prospect], margin: float | None) -> Iterator[Note]:
    """Of each question's best prospect, which is that across treebanks where there is one."""
    limit = margin or _RARELY_EXCEEDED
    blind: dict[str, dict[str, None]] = {}
    for (name, _), own in _by_question(prospects).items():
        if min(prospect.detectable or 0.0 for prospect in own) > limit:
            blind.setdefault(_what_helps(own[0].hypothesis), {})[name] = None
    for remedy, questions in blind.items():
        yield Note(NoteKind.BLIND, {"questions": tuple(questions), "size": limit, "help": remedy})


def _what_helps(asked: Hypothesis) -> str:
    if asked.question.about_groups:
        return asked.design.if_groups_are_blurred
    return "More seeds, more test text or more treebanks would help."


def _by_question(prospects: Sequence[Prospect]) -> dict[tuple[str, str], list[Prospect]]:
    """Those with a size."""
    found: dict[tuple[str, str], list[Prospect]] = {}
    for prospect in prospects:
        if prospect.detectable is not None:
            key = prospect.hypothesis.question.name, prospect.hypothesis.metric
            found.setdefault(key, []).append(prospect)
    return found


def _sentences(prospects: Sequence[Prospect]) -> Iterator[str]:
    for (name, metric), own in _by_question(prospects).items():
        home = [prospect for prospect in own if not prospect.hypothesis.test_treebank]
        sizes: dict[str, float] = {}
        for prospect in home or own:
            place = prospect.hypothesis.treebank
            sizes[place] = max(sizes.get(place, 0.0), prospect.detectable or 0.0)
        across = sizes.pop(EVERY, None)
        if all(map(is_absurd, [*sizes.values(), across or float("inf")])):
            yield f"{name}: cannot detect a difference of any plausible size."
            continue
        parts = [f"{_size(size)} on {place}" for place, size in sizes.items()]
        if len(parts) > _MOST_NAMED:
            parts = [f"{_size(min(sizes.values()))} to {_size(max(sizes.values()))} on each"]
        parts = ([f"{_size(across)} across treebanks"] if across else []) + parts
        sizes_named = ", ".join(parts)
        yield f"{name}: can detect a difference in {metric_title(metric)} of about {sizes_named}."


def _size(size: float) -> str:
    return "25 or more" if is_absurd(size) else f"{max(0.1, size):.1f}"
