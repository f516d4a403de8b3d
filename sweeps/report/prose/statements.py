"""Findings in plain sentences. No sentence claims more than its evidence covers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ....stats.inference.comparisons import ALPHA
from ....stats.inference.questions import common_test
from ....stats.inference.verdicts import Verdict
from ...analysis.findings import Finding, Topic
from ...plan.axes import Cell
from ...plan.results import values_of
from ..render.table import described, p_text


@dataclass(frozen=True)
class Statement:
    verdict: Verdict
    place: str
    claim: str
    evidence: str
    general: bool
    """False where it speaks only of the models that were trained."""

    def __str__(self) -> str:
        return f"{self.place}: {self.claim} {self.evidence}".strip()


def places(topics: Sequence[Topic]) -> dict[Cell, str]:
    """Each cell's treebank and architecture, and the axes that tell it from the other cells."""
    same = unnamed(topics)
    return {t.cell: described(item for item in t.cell if item[0] not in same) for t in topics}


def unnamed(topics: Sequence[Topic]) -> dict[str, object]:
    """The axes with one value in all cells that have them, which `places` leaves out."""
    values: dict[str, set[object]] = {}
    for name, value in (item for topic in topics for item in topic.cell):
        if name not in ("treebank", "architecture"):
            values.setdefault(name, set()).add(value)
    return {name: found.pop() for name, found in values.items() if len(found) == 1}


def statements(findings: Sequence[Finding]) -> list[Statement]:
    """Differences come first."""
    names = places([finding.topic for finding in findings])
    ordered = sorted(findings, key=lambda f: -(f.answer.verdict == "difference") * (1 + f.general))
    return [
        Statement(f.answer.verdict, names[f.topic.cell], _claim(f), _evidence(f), f.general)
        for f in ordered
    ]


def summary(findings: Sequence[Finding]) -> str:
    if not findings:
        return "This study tests no question about groups or architectures."
    counts = Counter(finding.answer.verdict for finding in findings)
    particular = sum(f.answer.verdict == "difference" and not f.general for f in findings)
    parts = [
        f"{counts['difference'] - particular} with a difference",
        *([f"{particular} with one between these models only"] if particular else []),
        f"{counts['none']} with no detectable difference",
        f"{counts['declined']} left open",
    ]
    tested = f"tested together at α = {ALPHA} with Holm's correction"
    return f"{len(findings)} question(s), {tested}: {', '.join(parts)}."


def _claim(finding: Finding) -> str:
    (kind, a, b), answer = finding.topic.asked, finding.answer
    metric, general = finding.topic.points[0].metric.upper(), finding.general
    subject = {
        "test-gap": f"difference between {a} and {b} test sentences of equal length",
        "own-group-advantage": f"own-group advantage for {a} and {b}"
        + ("" if general else " in these models"),
        "training-group": f"difference between training on {a} and on {b}"
        if general
        else f"difference between these {a}-trained and {b}-trained models",
        "architecture": f"difference between {a} and {b}",
    }[kind]
    if answer.verdict == "declined":
        return f"No conclusion about any {subject}: {answer.inference.reason}."
    if answer.verdict == "none" and not answer.detectable:
        return f"No {subject}: the scores are the same throughout."
    if answer.verdict == "none":
        seen = f"{max(0.1, answer.detectable or 0):.1f} {metric}"
        return f"No detectable {subject}; the study could have seen {seen}."
    size = answer.inference.difference or 0.0
    (high, low), amount = (a, b) if size > 0 else (b, a), f"{abs(size):.2f} {metric}"
    runs = "This run of " if not general and finding.runs == 2 else ""
    among = "" if general or runs else "In these runs, "
    return {
        "test-gap": f"At equal length, {high} sentences are parsed {amount} better than "
        f"{low} ones.",
        "own-group-advantage": f"{'Models' if general else 'These models'} parse their own group "
        f"{amount} {'better' if size > 0 else 'worse'} than the other group's models do "
        f"({a} and {b}).",
        "training-group": f"Training on {high} gives {amount} more than training on {low}."
        if general
        else f"These {high}-trained models score {amount} more than the {low}-trained ones.",
        "architecture": f"{among}{runs}{high} scores {amount} more than {runs.lower()}{low}.",
    }[kind]


def _evidence(finding: Finding) -> str:
    answer, (kind, a, b) = finding.answer, finding.topic.asked
    found, parts = answer.inference, []
    if found.difference is not None:
        name = "Own model minus the other" if kind == "own-group-advantage" else f"{a} minus {b}"
        text = f"{name}: {found.difference:+.2f}"
        if found.low is not None:
            text += f" (95% interval {found.low:+.2f} to {found.high:+.2f})"
        if found.p is not None and answer.p_holm is not None:
            text += f", p {_relation(found.p)}, after correction {_relation(answer.p_holm)}"
        parts.append(f"{text}.")
    tests = values_of(finding.topic.points, "test_on")
    if kind == "architecture" and not common_test(tests):
        parts.append(f"Tested on {' and '.join(tests)} sentences.")
    if finding.raw and finding.raw.difference is not None:
        parts.append(f"Without regard to length: {finding.raw.difference:+.2f}.")
    if found.p is not None:
        parts.append(_scope(finding))
    return " ".join(parts)


def _relation(p: float) -> str:
    text = p_text(p)
    return f"< {text[1:]}" if text[0] == "<" else f"= {text}"


def _scope(finding: Finding) -> str:
    units, basis = f"test {finding.units}", finding.answer.basis
    if basis == "placebos":
        return f"Tested against {len(finding.placebos)} placebo runs."
    if basis == "splits":
        return f"Covers chance in {units} and in {finding.splits} splits of this corpus."
    covered = f"Covers chance in {units}" + (" and seeds" if basis == "seeds" else ", not in seeds")
    if finding.general:
        return f"{covered}."
    further = "more seeds" if finding.topic.asked[0] == "architecture" else "placebo runs"
    return f"{covered}. It speaks of these models only: {further} would go further."
