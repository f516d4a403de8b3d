"""A finding: one question in one place, and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ....stats.inference import estimates
from ....stats.inference.comparisons import ALPHA
from ....stats.inference.contrasts import Inference
from ....stats.inference.questions import Asked
from ....stats.inference.verdicts import Answer
from ...plan.axes import Cell
from ...plan.results import Point, values_of
from .questions import Question, question_named

EVERY = "(all)"
"""The `treebank` of a finding across treebanks, and side `a` of one among three or more groups."""
REST = "(rest)"
"""Side `b` of a group against the others."""
OTHERS = "(others)"
"""The `test_treebank` of a finding across tests out of domain."""

Reading = Literal["difference", "negligible", "suggestive", "inconclusive", "declined"]
Cause = estimates.Cause | Literal["few placebos"]
Scope = Literal[
    "general", "halves", "training set", "these documents", "one training group", "these models"
]
"""What a finding speaks for, from the widest to the narrowest: parsers trained on such text; those
trained on half of it; any seed on this training set; that, but only on test documents too few to
resample; models of the only group that was trained on; the models that were trained."""


@dataclass(frozen=True)
class Topic:
    """A question in its cell, with the scores that it needs."""

    cell: Cell
    """A primary topic's has only the treebank, and the axes that are held at one of several."""
    asked: Asked
    points: list[Point]
    chosen_metric: str | None = None
    primary: bool = False
    values: tuple[Any, ...] = ()
    """The groups; or the compared value and the baseline, as the axis has them."""
    pooled: tuple[str, ...] = ()
    """The system and data axes that it averages over."""

    @property
    def question(self) -> Question:
        return question_named(self.asked[0])

    @property
    def metric(self) -> str:
        return self.chosen_metric or self.points[0].metric

    @property
    def treebank(self) -> str:
        return str(dict(self.cell)["treebank"])

    @property
    def test_treebank(self) -> str | None:
        """None in domain."""
        tested = dict(self.cell).get("test_treebank")
        return None if tested == self.treebank else tested

    @property
    def draws(self) -> int:
        """The placebo draws that are planned for it."""
        return max(values_of(self.points, "placebo"), default=0)


@dataclass(frozen=True)
class Part:
    """One group against the rest, or its own advantage. The interval is 95% and uncorrected."""

    group: str
    inference: Inference
    p_holm: float | None = None
    """Corrected for the number of groups, and never below the overall test's."""
    reading: Reading = "declined"
    bound: float | None = None


@dataclass(frozen=True)
class Across:
    """What a finding across treebanks says besides the mean difference."""

    members: Sequence["Finding"]
    """The finding of each treebank in the mean, with the same sides up to their order."""
    higher: int
    """The difference is above zero on at least so many. Of an overall test: there is one."""
    lower: int
    others: tuple[float, float] | None = None
    """From five independent treebanks on: the 95% interval of the mean in treebanks like these."""
    next_treebank: tuple[float, float] | None = None
    """Likewise, the 95% interval of the difference in one more such treebank."""
    dependent: Sequence[Sequence[str]] = ()
    """Treebanks that share test text or models, and so count as one."""
    left_out: Sequence[str] = ()
    """Treebanks whose own finding has no test."""


@dataclass(frozen=True)
class Finding:
    topic: Topic
    answer: Answer
    placebos: Sequence[float]
    units: str
    splits: int
    """The splits or repeats that it rests on."""
    raw: Inference | None = None
    """For a gap at equal length: the gap as it stands, uncorrected."""
    runs: int = 0
    """The scores that it rests on."""
    speaks_for: Scope = "general"
    bound: float | None = None
    """The true difference is smaller in size than this: the far end of the 90% interval."""
    margin: float | None = None
    cause: Cause | None = None
    """Why it is declined."""
    unit_count: int = 0
    parts: Sequence[Part] = field(default=())
    """Among three or more groups."""
    across: Across | None = None

    @property
    def question(self) -> Question:
        return self.topic.question

    @property
    def treebank(self) -> str:
        return self.topic.treebank

    @property
    def metric(self) -> str:
        return self.topic.metric

    @property
    def primary(self) -> bool:
        """Only primary findings are claims."""
        return self.topic.primary

    @property
    def sides(self) -> tuple[str, str]:
        return self.topic.asked[1:]

    @property
    def overall(self) -> bool:
        """Whether it is one test among three or more groups, which `topic.values` names."""
        return self.sides[0] == EVERY

    @property
    def estimate(self) -> float | None:
        """Side a minus side b. Of the overall tests, only the own-group advantage has one."""
        return self.answer.inference.difference

    @property
    def interval(self) -> tuple[float, float] | None:
        """95%, uncorrected."""
        low, high = self.answer.inference.low, self.answer.inference.high
        return None if low is None or high is None else (low, high)

    @property
    def p(self) -> float | None:
        return self.answer.inference.p

    @property
    def p_holm(self) -> float | None:
        return self.answer.p_holm

    @property
    def detectable(self) -> float | None:
        """None also where no difference between two scores would be large enough."""
        return self.answer.detectable

    @property
    def under_margin(self) -> bool:
        """A `difference` can be so too."""
        return self.bound is not None and self.bound < (self.margin or 1e-9)

    @property
    def excludes_zero(self) -> bool:
        """Before correction. A `negligible` finding can do so too."""
        return self.p is not None and self.p <= ALPHA

    @property
    def reading(self) -> Reading:
        if self.answer.verdict != "none":
            return self.answer.verdict
        if self.under_margin:
            return "negligible"
        return "suggestive" if self.excludes_zero else "inconclusive"

    @property
    def general(self) -> bool:
        """False where it holds only for the models or documents at hand."""
        return self.speaks_for in ("general", "halves", "training set")
