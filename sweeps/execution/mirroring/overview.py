"""What the parent run shows of the report: the findings in words, as a table and as a plot."""

import re
from pathlib import Path

_SENTENCES = "summary.txt"
_SHOWN = (
    "findings.csv",
    "dev.csv",
    "figures/forest.png",
    "figures/tuning-curves.png",
    "tables/cost.md",
)


def overview_of(report: Path) -> tuple[str, dict[str, Path]]:
    """A description in Markdown, and the files to show beside the whole report."""
    path = report / _SENTENCES
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    plain = [re.sub(r"[\\`*_\[\]<>#|~&!]", r"\\\g<0>", line) for line in lines if line]
    where = "The forest plot and the whole report, `report/index.html`, are under **Artifacts**."
    files = {Path(path).name: report / path for path in _SHOWN}
    return "\n\n".join([*plain, where]) if plain else "", files
