"""Each finding as a claim with its evidence, for those who read them one by one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ....stats.inference.comparisons import ALPHA
from ....stats.inference.questions import common_test
from ....stats.inference.verdicts import Verdict
from ...analysis.records.findings import Finding, Topic
from ...analysis.records.questions import OWN_GROUP
from ...plan.axes import Cell
from ...plan.results import values_of
from ..formats.table import described, p_text
from .claims import claim_of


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
        Statement(f.answer.verdict, names[f.topic.cell], f"{claim_of(f)}.", _evidence(f), f.general)
        for f in ordered
    ]


def summary(findings: Sequence[Finding]) -> str:
    if not findings:
        return "This study tests no question about groups or settings."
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


def _evidence(finding: Finding) -> str:
    (a, b), found, parts = finding.sides, finding.answer.inference, []
    if found.difference is not None:
        name = "Own model minus the other" if finding.question == OWN_GROUP else f"{a} minus {b}"
        interval = finding.interval
        within = f" (95% interval {interval[0]:+.2f} to {interval[1]:+.2f})" if interval else ""
        parts.append(f"{name}: {found.difference:+.2f}{within}.")
    if found.p is not None and finding.p_holm is not None:
        parts.append(f"p {p_relation(found.p)}, after correction {p_relation(finding.p_holm)}.")
    tests = values_of(finding.topic.points, "test_on")
    if tests and not finding.question.about_groups and not common_test(tests):
        parts.append(f"Tested on {' and '.join(tests)} sentences.")
    if finding.raw and finding.raw.difference is not None:
        parts.append(f"Without regard to length: {finding.raw.difference:+.2f}.")
    if finding.detectable and finding.reading != "difference":
        parts.append(f"The study could have seen {max(0.1, finding.detectable):.1f}.")
    if found.p is not None:
        parts.append(_scope(finding))
    return " ".join(parts)


def p_relation(p: float) -> str:
    """`= 0.031` or `< 0.001`."""
    text = p_text(p)
    return f"< {text[1:]}" if text[0] == "<" else f"= {text}"


def _scope(finding: Finding) -> str:
    units, basis = f"test {finding.units}", finding.answer.basis
    if basis == "placebos":
        return f"Tested against {len(finding.placebos)} placebo runs."
    if finding.across:
        return "Covers the chance within each of these treebanks."
    if finding.speaks_for == "halves":
        return f"Covers chance in {units}, seeds and the half that was trained on."
    if basis == "splits":
        return f"Covers chance in {units} and in {finding.splits} splits of this corpus."
    seeds = ", not in seeds" if basis == "single runs" else " and seeds"
    if finding.general:
        return f"Covers chance in {units}{seeds}."
    if finding.speaks_for == "these documents":
        return f"Covers chance in {units}{seeds}. It speaks of these documents only."
    further = "repeated halves" if finding.question.about_groups else "more seeds"
    only = f"It speaks of these models only: {further} would go further."
    return f"Covers chance in {units}{seeds}. {only}"
