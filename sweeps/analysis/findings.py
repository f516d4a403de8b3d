"""A finding: one hypothesis with its verdict, and what it speaks for."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...stats.inference.contrast import Compares
from ...stats.inference.estimates import Test
from ...stats.inference.judge import Verdict, judge
from ..questions.question import Question, Scope
from .hypotheses import Hypothesis
from .measure import Measured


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


@dataclass(frozen=True, kw_only=True)
class Finding(Verdict):
    hypothesis: Hypothesis
    speaks_for: Scope
    margin: float | None = None
    raw: Test | None = None
    """For a gap at equal length: the gap as it stands, uncorrected."""
    across: Across | None = None

    @property
    def question(self) -> Question:
        return self.hypothesis.question

    @property
    def treebank(self) -> str:
        return self.hypothesis.treebank

    @property
    def metric(self) -> str:
        return self.hypothesis.metric

    @property
    def primary(self) -> bool:
        """Only primary findings are claims."""
        return self.hypothesis.primary

    @property
    def sides(self) -> tuple[str, str]:
        return self.hypothesis.sides

    @property
    def overall(self) -> bool:
        return self.hypothesis.overall

    @property
    def general(self) -> bool:
        """False where it holds only for the models at hand, or for those of one group."""
        return self.speaks_for not in ("one training group", "these models")


def judged(
    family: Sequence[Measured], margin: float | None, weights: Sequence[float] = ()
) -> list[Finding]:
    verdicts = judge([one.evidence for one in family], margin, weights)
    return [
        Finding(
            **vars(verdict),
            hypothesis=one.hypothesis,
            speaks_for=_scope(one),
            margin=margin,
            raw=one.raw,
        )
        for one, verdict in zip(family, verdicts, strict=True)
    ]


def _scope(one: Measured) -> Scope:
    asked, evidence = one.hypothesis, one.evidence
    if not (evidence.replicated or evidence.placebos):
        return "these models"
    if asked.question.compares == Compares.SYSTEMS and evidence.basis == "seeds":
        return "training set"
    return asked.question.narrower_scope(asked.values, asked.scores) or asked.design.scope
