"""The terms of a study that its plan keeps: what is asked, under which design, and how judged."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...infra.settings import require

EVERY_QUESTION = ("test-gap", "own-group-advantage", "training-group", "architecture")
"""The default, as stored plans hold it. It asks all that a plan can, of any varied setting too."""
MAX_REPEATS = 100
MAX_BUDGET = 1000


@dataclass(frozen=True)
class Comparison:
    """A study's `[comparison]` table."""

    baseline: dict[str, Any] = field(default_factory=dict)
    """The value of each axis that its others are tested against; by default the first."""
    tune: tuple[str, ...] = ()
    """Axes whose value is chosen on dev data, per treebank and system."""
    budget: int | None = None
    """How many candidates are drawn from its ranges for each treebank and system."""

    def __post_init__(self) -> None:
        in_range = self.budget is None or 1 <= self.budget <= MAX_BUDGET
        require(in_range, "budget", f"must be from 1 to {MAX_BUDGET}")


@dataclass(frozen=True, kw_only=True)
class Terms:
    questions: tuple[str, ...] = EVERY_QUESTION
    """What the findings test. The fewer, the less each pays for Holm's correction."""
    keep: Literal["all", "best"] = "all"
    """`best` keeps one model per cell, and every trial's scores and predictions."""
    register: bool = False
    """Whether each cell's best model enters MLflow's registry."""
    design: str = "split"
    repeats: int = 4
    """How often the authors are dealt, in a design that repeats its deal."""
    margin: float | None = None
    """The smallest difference that matters, in points."""
    metric: tuple[str, ...] = ()
    """What the findings rest on. A task that has none of these uses `las_universal` or `f1`."""
    comparison: Comparison = field(default_factory=Comparison)
    constructions: dict[str, str] = field(default_factory=dict)
    """Patterns by name. They are named before the results are in, and so a family of their own."""
    examples: bool = True
    """Whether the report shows sentences of the corpus, which its licence may forbid."""

    def __post_init__(self) -> None:
        require(1 <= self.repeats <= MAX_REPEATS, "repeats", f"must be from 1 to {MAX_REPEATS}")
        in_range = self.margin is None or 0 < self.margin < 100
        require(in_range, "margin", "must lie between 0 and 100")
        require(len(set(self.metric)) == len(self.metric), "metric", "lists a value twice")
