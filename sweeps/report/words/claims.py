"""One finding in plain words. No claim says more than its evidence covers."""

from ....stats.scoring.titles import metric_title
from ...analysis.findings import Finding
from ..formats.table import two_places
from .names import listed, side_names, upper_bound, value_name


def claim_of(finding: Finding, *, opens: bool = True) -> str:
    """Without a full stop. Unless it `opens` a sentence, it starts in lower case."""
    if finding.reading == "declined":
        text = f"no conclusion about any {subject_of(finding)}: {reason_of(finding)}"
    elif finding.reading == "unreplicated":
        text = _unreplicated(finding)
    elif finding.reading == "difference":
        text = _difference(finding)
        if text.startswith(finding.sides if not finding.overall else ()):
            return text  # a user's name keeps its case
    else:
        text = _null(finding)
    return text[:1].upper() + text[1:] if opens else text


def _spoken_sides(finding: Finding) -> tuple[str, str]:
    """A setting is named once, and not again for its baseline."""
    a, b = side_names(finding)
    if b == finding.sides[1] or isinstance(finding.hypothesis.values[-1], bool):
        return a, b
    return a, f"the baseline {value_name(finding.sides[1])}"


def limit_of(finding: Finding) -> str:
    """What it is confined to; empty for a general finding."""
    return "" if finding.general else f"{finding.speaks_for} only"


def reason_of(finding: Finding) -> str:
    return finding.declined.reason if finding.declined else ""


def subject_of(finding: Finding) -> str:
    """What was looked for, to follow "any" or "no"."""
    words = finding.question.words
    return _filled(words.overall_subject if finding.overall else words.subject, finding)


def bound_of(finding: Finding) -> str | None:
    """The far end of its interval, rounded up, but not across the margin that it lies within."""
    if finding.bound is None:
        return None
    text = upper_bound(finding.bound)
    if finding.margin and finding.bound < finding.margin < float(text):
        text = f"{finding.margin:g}"
    return f"{text} {metric_title(finding.metric)}"


def leader_of(finding: Finding) -> str:
    """The side with the higher score."""
    return _spoken_sides(finding)[(finding.difference or 0.0) <= 0]


def _filled(template: str, finding: Finding) -> str:
    """A bound holds no more widely than a difference would, so both name their limit."""
    (a, b), difference = _spoken_sides(finding), finding.difference or 0.0
    text = template.format(
        a=a,
        b=b,
        high=a if difference > 0 else b,
        low=b if difference > 0 else a,
        amount=f"{abs(difference):.2f} {metric_title(finding.metric)}",
        way="better" if difference > 0 else "worse",
        groups=listed(finding.hypothesis.values, 0, "groups"),
    )
    return text + " with models of one training group" * (
        finding.speaks_for == "one training group"
    )


def _difference(finding: Finding) -> str:
    words = finding.question.words
    template = words.overall_difference if finding.overall else words.difference
    return _filled(template, finding) + _extremes(finding)


def _unreplicated(finding: Finding) -> str:
    words, about_training = finding.question.words, finding.question.compares.about_training
    seen = _filled(words.overall_unreplicated if finding.overall else words.unreplicated, finding)
    if finding.difference is not None and abs(finding.difference) < 0.005:
        seen = f"these models show no {subject_of(finding)}"
    if about_training:
        return f"{seen}, but one training sample per group cannot tell that from the sample's luck"
    return f"{seen}, but one run a side cannot tell that from luck in training"


def _extremes(finding: Finding) -> str:
    """Of an overall test without a size of its own: the groups that lie farthest from the rest."""
    sizes = {
        group: d for group, part in finding.parts.items() if (d := part.difference) is not None
    }
    if finding.difference is not None or not sizes:
        return ""
    best, worst = (end(sizes, key=sizes.__getitem__) for end in (max, min))
    above = f"{best} lies {abs(sizes[best]):.2f} {metric_title(finding.metric)} above the rest"
    return f": {above}, and {worst} lies {abs(sizes[worst]):.2f} below"


def _null(finding: Finding) -> str:
    """It leads with the bound that it sets."""
    subject, bound = subject_of(finding), bound_of(finding)
    if finding.bound == 0:
        return f"no {subject}: the scores are the same throughout"
    if bound is None:
        seen = "survives correction" if finding.excludes_zero else "was found"
        return f"no {subject} {seen}, but the study cannot say how small it is"
    text = f"any {subject} is under {bound}"
    if finding.reading == "negligible":
        return f"{text}, too small to matter" + f", though {_hint(finding)}" * finding.excludes_zero
    if finding.reading == "inconclusive":
        return f"{text}; none was found"
    return f"{text}; {_hint(finding)}, but that does not survive correction"


def _hint(finding: Finding) -> str:
    if finding.difference is None:
        return "there is a sign of one"
    if not finding.question.signed:
        return f"it comes out as {two_places(finding.difference)}"
    return f"{leader_of(finding)} leads by {abs(finding.difference):.2f}"
