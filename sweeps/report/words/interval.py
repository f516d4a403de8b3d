"""The one interval of a finding: its name, and what a reader is told about it."""

from collections.abc import Sequence

from ....stats.inference.estimates import ALPHA
from ...analysis.findings import Finding

INTERVAL = f"{1 - ALPHA:.0%} interval"


def interval_caption(findings: Sequence[Finding]) -> str:
    """For a forest plot. The sentences and tables give the same interval, so it is told once."""
    text = f"Each line is the finding's {INTERVAL}"
    if any(finding.evidence.share < 1 for finding in findings):
        text += ", widened because the study looked at its results in stages"
    if any(finding.bound and finding.reading != "difference" for finding in findings):
        text += "; a bound in the text is its far end, rounded up"
    return f"{text}."
