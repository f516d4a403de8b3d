"""For a study in stages: whether more runs could decide its open findings, or what else would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...stats.inference.estimates import ALPHA, Estimate
from ...stats.inference.looks import HOPELESS, chance_of_a_verdict, error_parts
from ..plan.axes import title_of
from ..plan.plan import Plan
from .findings import Finding
from .hypotheses import EVERY
from .measure import measure
from .notes import Note, NoteKind
from .primary import primary_findings
from .shared_text import SharedText

_OPEN = ("suggestive", "inconclusive")
"""More runs cure neither a `declined` finding nor an `unreplicated` one."""


@dataclass(frozen=True)
class Outlook:
    finding: Finding
    is_hopeless: bool = False
    """Whether the last look would probably leave it open too."""
    needs_text: bool | None = None
    """Whether the test text would then be most of its error. None if the error has no parts."""


def outlooks(plan: Plan, primary: Sequence[Finding], shared: SharedText) -> list[Outlook]:
    """Of each open finding, at the look that the plan has reached."""
    if not plan.look or not any(finding.reading in _OPEN for finding in primary):
        return []
    runs, last, found = plan.look, plan.looks[-1], []
    fewer = [_without_run(plan, primary, shared, run) for run in range(1, runs + 1)]
    # Holm's correction hands the levels of the differences on to the other findings.
    left = sum(finding.level for finding in primary if finding.reading != "difference")
    for finding, *others in zip(primary, *fewer, strict=True):
        if finding.reading not in _OPEN:
            continue
        test = finding.evidence.test
        without = [t for other in others if isinstance(t := other.evidence.test, Estimate)]
        if not isinstance(test, Estimate) or len(without) < runs:
            found.append(Outlook(finding))
            continue
        parts, level = error_parts(test, without), ALPHA * finding.level / left
        units = finding.evidence.units
        chance = chance_of_a_verdict(test.difference, parts, runs, last, units, level, plan.margin)
        found.append(Outlook(finding, chance < HOPELESS, parts.text >= parts.per_run / last))
    return found


def _without_run(
    plan: Plan, primary: Sequence[Finding], shared: SharedText, run: int
) -> list[Finding]:
    asked = (finding.hypothesis for finding in primary if finding.treebank != EVERY)
    fewer = (replace(h, scores=h.scores.keep(lambda p: p.axes[plan.staged] != run)) for h in asked)
    return primary_findings(list(map(measure, fewer)), shared, plan.margin)


def stage_notes(plan: Plan, primary: Sequence[Finding], shared: SharedText) -> Iterator[Note]:
    """That a stage is under way, or else what the findings that are still open would need."""
    if plan.look is None:
        return
    noun = title_of(plan.staged)
    if plan.runs > plan.look:
        kind = NoteKind.BETWEEN_LOOKS if plan.look else NoteKind.BEFORE_A_LOOK
        yield Note(kind, {"runs": plan.look, "planned": plan.runs, "noun": noun})
        return
    lacking: dict[tuple[NoteKind, str], dict[str, None]] = {}
    for outlook in outlooks(plan, primary, shared):
        if outlook.needs_text is not None:
            kind = NoteKind.NEEDS_TEXT if outlook.needs_text else NoteKind.NEEDS_RUNS
            finding = outlook.finding
            lacking.setdefault((kind, finding.treebank), {})[finding.question.name] = None
    facts = {"runs": plan.look, "last": plan.looks[-1], "noun": noun}
    facts["help"] = "" if plan.margin else "Only with a `margin` can a difference be ruled out."
    for (kind, treebank), questions in lacking.items():
        place = "across treebanks" if treebank == EVERY else treebank
        yield Note(kind, facts | {"questions": tuple(questions)}, (place,))
