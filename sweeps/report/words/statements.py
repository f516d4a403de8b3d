"""Each finding as a claim with its evidence, for those who read them one by one."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....stats.inference.judge import Reading
from ...analysis.findings import Finding
from ...analysis.hypotheses import Hypothesis
from ...plan.axes import Cell
from ...questions.question import mixed_among
from ..formats.table import described, p_text, two_places
from .claims import claim_of
from .interval import INTERVAL

_COVERED = {
    "single runs": ", not in seeds",
    "seeds": " and seeds",
    "splits": " and in {samples} splits of this corpus",
    "halves": ", seeds and the half that was trained on",
    "placebos": " and placebo runs",
}


@dataclass(frozen=True)
class Statement:
    reading: Reading
    place: str
    claim: str
    evidence: str

    def __str__(self) -> str:
        return f"{self.place}: {self.claim} {self.evidence}".strip()


def places(hypotheses: Sequence[Hypothesis]) -> dict[Cell, str]:
    """Each cell's treebank and architecture, and the axes that tell it from the other cells."""
    same = unnamed(hypotheses)
    return {h.cell: described(item for item in h.cell if item[0] not in same) for h in hypotheses}


def unnamed(hypotheses: Sequence[Hypothesis]) -> dict[str, object]:
    """The axes with one value in all cells that have them, which `places` leaves out."""
    values: dict[str, set[object]] = {}
    for name, value in (item for one in hypotheses for item in one.cell):
        if name not in ("treebank", "architecture"):
            values.setdefault(name, set()).add(value)
    return {name: found.pop() for name, found in values.items() if len(found) == 1}


def statements(findings: Sequence[Finding]) -> list[Statement]:
    """Differences come first."""
    names = places([finding.hypothesis for finding in findings])
    ordered = sorted(findings, key=lambda finding: finding.reading != "difference")
    return [
        Statement(f.reading, names[f.hypothesis.cell], f"{claim_of(f)}.", _evidence(f))
        for f in ordered
    ]


def _evidence(finding: Finding) -> str:
    (a, b), parts = finding.sides, []
    if finding.difference is not None:
        name = finding.question.words.measure.format(a=a, b=b)
        ends = " to ".join(map(two_places, finding.interval or ()))
        within = f" ({INTERVAL} {ends})" if ends else ""
        parts.append(f"Measured as {name}: {two_places(finding.difference)}{within}.")
    if finding.p is not None and finding.p_holm is not None:
        parts.append(f"p {p_relation(finding.p)}, after correction {p_relation(finding.p_holm)}.")
    tests = finding.hypothesis.scores.values("test_on")
    if not finding.question.about_groups and not mixed_among(tests):
        parts.append(f"Tested on {' and '.join(tests)} sentences.")
    if finding.raw and finding.raw.difference is not None:
        parts.append(f"Without regard to length: {two_places(finding.raw.difference)}.")
    if finding.detectable and finding.reading != "difference":
        parts.append(f"The study could have seen {max(0.1, finding.detectable):.1f}.")
    if finding.p is not None:
        parts.append(_covered(finding))
    return " ".join(parts)


def p_relation(p: float) -> str:
    """`= 0.031` or `< 0.001`."""
    text = p_text(p)
    return f"< {text[1:]}" if text[0] == "<" else f"= {text}"


def _covered(finding: Finding) -> str:
    evidence = finding.evidence
    if evidence.placebos:
        return f"Tested against {len(evidence.placebos)} placebo runs."
    if finding.across and finding.reading != "unreplicated":
        return "Covers the chance within each of these treebanks."
    further = _COVERED[evidence.basis].format(samples=evidence.samples)
    only = " It speaks of these models only." * (finding.reading == "unreplicated")
    return f"Covers chance in test {evidence.unit}s{further}.{only}"
