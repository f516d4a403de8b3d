"""One finding in plain words. No claim says more than its evidence covers."""

from ....stats.scoring.titles import metric_title
from ...analysis.records.findings import Finding
from ...analysis.records.questions import OWN_GROUP, TEST_GAP, TRAINING_GROUP
from .names import listed, side_names, upper_bound, value_name

_LARGEST_BOUND = 100.0
"""No two scores can differ by more, so a larger bound says nothing."""


def claim_of(finding: Finding, *, opens: bool = True) -> str:
    """Without a full stop. Unless it `opens` a sentence, it starts in lower case."""
    if finding.reading == "declined":
        ours, rest = "no", f" conclusion about any {subject_of(finding)}: {reason_of(finding)}"
    elif finding.reading == "difference":
        ours, rest = _difference(finding)
    else:
        ours, rest = _null(finding)
    return (ours[:1].upper() + ours[1:] if opens else ours) + rest


def _spoken_sides(finding: Finding) -> tuple[str, str]:
    """A setting is named once, and not again for its baseline."""
    a, b = side_names(finding)
    if b == finding.sides[1] or isinstance(finding.topic.values[-1], bool):
        return a, b
    return a, f"the baseline {value_name(finding.sides[1])}"


def limit_of(finding: Finding) -> str:
    """What it is confined to; empty for a general finding."""
    return "" if finding.general else f"{finding.speaks_for} only"


def reason_of(finding: Finding) -> str:
    return finding.answer.inference.reason or "it has no test"


def subject_of(finding: Finding) -> str:
    """What was looked for, to follow "any" or "no"."""
    question, (a, b) = finding.question, _spoken_sides(finding)
    models = _confined(finding)
    if finding.overall:
        return question.overall_subject + models
    if question == TEST_GAP:
        return f"gap between {a} and {b} sentences of equal length{models}"
    if question == OWN_GROUP:
        return f"advantage from training on one's own group{models}"
    return question.subject.format(a=a, b=b) + models


def _confined(finding: Finding) -> str:
    """A bound holds no more widely than a difference would."""
    if finding.speaks_for == "one training group":
        return " with models of one training group"
    if finding.general or finding.question == TEST_GAP:
        return ""
    if finding.question.about_training:
        return " in these models"
    if finding.reading == "declined":
        return ""
    return " on these documents" if finding.speaks_for == "these documents" else " in these runs"


def amount_of(finding: Finding) -> str:
    return f"{abs(finding.estimate or 0.0):.2f} {metric_title(finding.metric)}"


def bound_of(finding: Finding) -> str | None:
    if finding.bound is None or finding.bound >= _LARGEST_BOUND:
        return None
    return f"{upper_bound(finding.bound)} {metric_title(finding.metric)}"


def leader_of(finding: Finding) -> str:
    """The side with the higher score."""
    return _spoken_sides(finding)[(finding.estimate or 0.0) <= 0]


def _difference(finding: Finding) -> tuple[str, str]:
    """The first words if they are ours, and the rest."""
    question, general, (a, b) = finding.question, finding.general, _spoken_sides(finding)
    (high, low), amount = (a, b) if (finding.estimate or 0.0) > 0 else (b, a), amount_of(finding)
    if question == OWN_GROUP:
        way = "better" if (finding.estimate or 0.0) > 0 else "worse"
        others = "other groups'" if finding.overall else "the other group's"
        ours = "models" if general else "these models"
        return ours, f" parse their own group {amount} {way} than {others} models do"
    if finding.overall:
        return _among_groups(finding)
    if question == TEST_GAP:
        rest = f", {high} sentences are parsed {amount} better than {low} ones"
        return "at equal length", rest + _confined(finding)
    if question == TRAINING_GROUP and general:
        return "training", f" on {high} gives {amount} more than training on {low}"
    if question == TRAINING_GROUP:
        return "these", f" {high}-trained models score {amount} more than the {low}-trained ones"
    if finding.speaks_for == "these documents":
        return "on these documents", f", {high} scores {amount} more than {low}"
    if not general and finding.runs == 2:
        return "this run", f" of {high} scores {amount} more than this run of {low}"
    rest = f"{high} scores {amount} more than {low}"
    if not general:
        return "in these runs", f", {rest}"
    users_name = side_names(finding) == finding.sides
    return ("", rest) if users_name else (rest[:1], rest[1:])


def _among_groups(finding: Finding) -> tuple[str, str]:
    sizes = {p.group: d for p in finding.parts if (d := p.inference.difference) is not None}
    groups = listed(finding.topic.values, 0, "groups") or "groups"
    if finding.question == TEST_GAP:
        ours, rest = "at equal length", f", the {groups} are not parsed equally well"
        rest += _confined(finding)
    elif finding.general:
        ours, rest = "it matters", f" which of the {groups} a model is trained on"
    else:
        ours, rest = "these models", f" differ by which of the {groups} they were trained on"
    if sizes:
        best, worst = (end(sizes, key=sizes.__getitem__) for end in (max, min))
        rest += f": {best} lies {abs(sizes[best]):.2f} {metric_title(finding.metric)} above the "
        rest += f"rest, and {worst} lies {abs(sizes[worst]):.2f} below"
    return ours, rest


def _null(finding: Finding) -> tuple[str, str]:
    """It leads with the bound that it sets."""
    subject, bound = subject_of(finding), bound_of(finding)
    if finding.bound == 0:
        return "no", f" {subject}: the scores are the same throughout"
    if bound is None:
        seen = "survives correction" if finding.excludes_zero else "was found"
        return "no", f" {subject} {seen}, but the study cannot say how small it is"
    rest = f" {subject} is under {bound}"
    if finding.reading == "negligible":
        sign = f", though {_hint(finding)}" if finding.excludes_zero else ""
        return "any", f"{rest}, too small to matter{sign}"
    if finding.reading == "inconclusive":
        return "any", f"{rest}; none was found"
    return "any", f"{rest}; {_hint(finding)}, but that does not survive correction"


def _hint(finding: Finding) -> str:
    if finding.estimate is None:
        return "there is a sign of one"
    if not finding.question.signed:
        return f"it comes out as {finding.estimate:+.2f}"
    return f"{leader_of(finding)} leads by {abs(finding.estimate):.2f}"
