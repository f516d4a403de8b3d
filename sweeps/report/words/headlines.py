"""What a study found, in at most five sentences, however many findings it has."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....stats.scoring.titles import metric_title
from ...analysis.findings import Finding
from .claims import bound_of, claim_of, leader_of, reason_of, subject_of
from .grouping import PrimaryFindings, QuestionFindings, length_misleads, members_of, weight_of
from .interval import INTERVAL
from .names import counted, listed, side_names, treebank_name

MOST_SENTENCES = 5


@dataclass(frozen=True)
class Headline:
    text: str
    reading: str = ""
    """Of the finding that it leads with, or `artefact`, or `mixed`."""

    def __str__(self) -> str:
        return self.text


def headlines(answers: PrimaryFindings, unbalanced: Collection[str]) -> list[Headline]:
    """`unbalanced` are the treebanks in which balancing made one group's sentences longer."""
    last = [*_misleading(answers, unbalanced), *_declined(answers)]
    last = last[: MOST_SENTENCES - min(3, len(answers.asked))]
    room = MOST_SENTENCES - len(last)
    stories = [story for asked in answers.asked for story in _stories(asked, answers)]
    if len(stories) > room:
        stories = [asked.leading for asked in answers.asked]
    if len(stories) > room:
        stories.sort(key=lambda story: min(map(weight_of, story)))
        stories, rest = stories[: room - 1], stories[room - 1 :]
        questions = listed((story[0].question.words.title for story in rest), 3, "more questions")
        untold = [finding for story in rest for finding in story]
        text = f"Of the {len(untold)} findings on {questions}, {_tally(untold)}."
        last.insert(0, Headline(text))
    return [*(_headline(story, answers) for story in stories), *last]


def _stories(asked: QuestionFindings, answers: PrimaryFindings) -> list[Sequence[Finding]]:
    """The findings of one place, which differ in their metric or in the value that is compared."""
    places: dict[str, list[Finding]] = {}
    for finding in asked.leading:
        places.setdefault(answers.place(finding), []).append(finding)
    return list(places.values())


def _headline(story: Sequence[Finding], answers: PrimaryFindings) -> Headline:
    one_place = len(set(map(answers.place, story))) == 1
    rivals = [finding for finding in story if finding.metric == story[0].metric]
    winner = ""
    if not one_place:
        lead = min(story, key=weight_of)
        if lead.reading not in ("difference", "unreplicated"):
            return _nowhere(story)
    elif len(rivals) > 1 and not story[0].question.about_groups:
        best = max(rivals, key=lambda finding: finding.difference or 0.0)
        name = side_names(best)[(best.difference or 0.0) <= 0]
        winner = f"of the {len(rivals) + 1}, {name} scores highest"
        winner += " in these runs" * (best.reading == "unreplicated")
        lead = min([best, *rivals], key=lambda finding: finding.reading != "difference")
    else:
        lead = min(rivals, key=weight_of)
    opening = answers.opening(lead)
    text = opening + claim_of(lead, opens=not opening) + _sureness(lead)
    others = [finding for finding in story if finding is not lead]
    clauses = [text, _spread(lead), *_others(others, lead, answers), winner]
    told = [*story, *(one for one in members_of(lead) if one.reading == "difference")]
    return Headline("; ".join(filter(None, clauses)) + ".", _badge(lead, told))


def _badge(lead: Finding, told: Sequence[Finding]) -> str:
    """That nothing matters is claimed of a sentence only if it holds for all of it."""
    mixed = lead.reading == "negligible" and any(one.reading != "negligible" for one in told)
    return "mixed" if mixed else lead.reading


def _sureness(finding: Finding) -> str:
    if finding.reading != "difference" or not finding.interval:
        return ""
    sign = 1 if (finding.difference or 0.0) > 0 else -1
    low, high = sorted(sign * end for end in finding.interval)
    small = ", which is too little to matter" if finding.under_margin else ""
    return f" ({INTERVAL} {low:.2f} to {high:.2f}){small}"


def _spread(finding: Finding) -> str:
    """What single treebanks add to a finding across them."""
    if not (across := finding.across):
        return ""
    count = len(across.members)
    if finding.reading == "difference":
        along, against = across.higher, across.lower
        if (finding.difference or 0.0) < 0:
            along, against = against, along
        if along or against:
            every = "both" if count == 2 else f"all {count}"
            some = every if along == count else f"at least {along} of the {count}"
            parts = [f"that holds on {some}"] * bool(along)
            return ", and ".join(
                parts + [f"the reverse holds on at least {against}"] * bool(against)
            )
        return ""
    if not (differing := [one for one in across.members if one.reading == "difference"]):
        return ""
    if len(differing) == 1:
        return f"on {treebank_name(differing[0])} alone, {_briefly(differing[0])}"
    return f"{listed(map(treebank_name, differing), 3, 'of them')} each show a difference"


def _others(others: Sequence[Finding], lead: Finding, answers: PrimaryFindings) -> list[str]:
    """A lone one is named, and so are a few differences. The rest are counted."""
    differences = [finding for finding in others if finding.reading == "difference"]
    named = others if len(others) == 1 else differences if len(differences) <= 2 else []
    rest = [finding for finding in others if all(finding is not one for one in named)]
    if len(rest) == 1:
        return [_other(one, lead, answers) for one in (*named, *rest)]
    counts = [f"of the other {len(rest)} comparisons, {_tally(rest)}"] if rest else []
    return [*(_other(one, lead, answers) for one in named), *counts]


def _other(other: Finding, lead: Finding, answers: PrimaryFindings) -> str:
    where = [f"on {answers.place(other)}"] * (answers.place(other) != answers.place(lead))
    where += [f"in {metric_title(other.metric)}"] * (other.metric != lead.metric)
    if other.sides != lead.sides:
        same_baseline = other.sides[1] == lead.sides[1]
        where.append(f"for {' and '.join(side_names(other)[: 1 if same_baseline else 2])}")
    return f"{' '.join(where)}, {_briefly(other)}"


def _briefly(finding: Finding) -> str:
    """Where the sentence has already said what is compared."""
    if finding.reading == "unreplicated":
        if finding.difference is None or not finding.question.signed:
            return "the finding is unreplicated"
        return f"{leader_of(finding)} leads by {abs(finding.difference):.2f}, unreplicated"
    if finding.reading != "difference":
        bound = bound_of(finding)
        return f"any difference is under {bound.split()[0]}" if bound else "none was found"
    if finding.difference is None:
        return "the groups differ"
    if not finding.question.signed:
        return f"the advantage is {finding.difference:.2f}"
    return f"{leader_of(finding)} leads by {abs(finding.difference):.2f}"


def _tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.reading for finding in sorted(findings, key=weight_of))
    return listed(
        f"{count} {'shows' if count == 1 else 'show'} a difference"
        if reading == "difference"
        else f"{count} {'is' if count == 1 else 'are'} {reading}"
        for reading, count in counts.items()
    )


def _nowhere(story: Sequence[Finding]) -> Headline:
    """Several places without a difference, under the widest of their bounds."""
    widest = max(story, key=lambda one: math.inf if one.bound is None else one.bound)
    same = len({frozenset(finding.sides) for finding in story}) == 1
    among = widest.question.words.overall_subject or f"effect of the {widest.question.words.title}"
    subject = subject_of(widest) if same else among
    readings = {finding.reading for finding in story}
    reading = readings.pop() if len(readings) == 1 else "inconclusive"
    every = f"all {len(story)} comparisons"
    if bound := bound_of(widest):
        return Headline(f"Any {subject} is under {bound} in {every}: {_tally(story)}.", reading)
    return Headline(f"No {subject} is established in {every}: {_tally(story)}.", reading)


def _misleading(answers: PrimaryFindings, unbalanced: Collection[str]) -> list[Headline]:
    gaps = [f for asked in answers.asked for f in asked.findings if length_misleads(f)]
    gaps = [finding for finding in gaps if finding.treebank in unbalanced]
    if not gaps or not (raw := gaps[0].raw) or raw.difference is None:
        return []
    better = side_names(gaps[0])[raw.difference < 0]
    where = f"{opening}the" if (opening := answers.opening(gaps[0])) else "The"
    text = (
        f"{where} raw scores favour {better} sentences by {abs(raw.difference):.2f} "
        f"{metric_title(gaps[0].metric)}, but balancing made the groups' lengths differ: at equal "
        "length, no gap shows."
    )
    return [Headline(text, "artefact")]


def _declined(answers: PrimaryFindings) -> list[Headline]:
    """One for each cause."""
    by_cause: dict[object, list[Finding]] = {}
    for finding in answers.declined:
        by_cause.setdefault(finding.declined and finding.declined.cause, []).append(finding)
    found = []
    for findings in by_cause.values():
        single = [finding for finding in findings if not finding.across] or findings
        questions = listed((f.question.words.title for f in single), 3, "questions")
        places = listed(map(treebank_name, single), 3, "treebanks")
        reasons = {reason_of(finding) for finding in single}
        count = f" ({counted(len(findings), 'finding')})" if findings[1:] else ""
        text = f"No conclusion on {questions}{f' for {places}' * answers.several_places}{count}: "
        text += f"{'for one, ' * (len(reasons) > 1)}{reason_of(single[0])}."
        found.append(Headline(text, "declined"))
    return found
