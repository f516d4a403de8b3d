"""What a study compares: its design, its baseline, and the axes that it tunes."""

from dataclasses import dataclass, field
from typing import Any, Literal

Design = Literal["split", "halves"]


@dataclass(frozen=True)
class Comparison:
    """A study's `[comparison]` table."""

    baseline: dict[str, Any] = field(default_factory=dict)
    """The value of each axis that its others are tested against; by default the first."""
    tune: tuple[str, ...] = ()
    """Axes whose value is chosen on dev data, per treebank and system."""
