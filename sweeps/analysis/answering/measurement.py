"""An estimate with all that its finding will say, before the correction for its family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ....stats.inference.contrasts import Inference
from ....stats.inference.estimates import Declined, Estimate, Overall
from ....stats.inference.verdicts import Basis
from ...plan.results import values_of
from ..records.findings import Scope, Topic
from ..records.questions import groups_among

Test = Estimate | Overall | Declined


@dataclass(frozen=True)
class Measurement:
    topic: Topic
    test: Test
    basis: Basis
    """The widest source of chance that `test` covers. Placebo draws take its place."""
    placebos: Sequence[float] = ()
    """The `statistic` of each finished draw."""
    raw: Inference | None = None
    parts: Mapping[str, Estimate | Declined] = field(default_factory=dict)
    units: str = "units"
    unit_count: int = 0
    splits: int = 0
    runs: int = 0
    by_sentence: bool = False
    """Whether sentences are resampled because the test authors or documents are too few."""

    @property
    def is_late(self) -> bool:
        return isinstance(self.test, Declined) and self.test.cause == "missing"


def statistic(test: Test) -> float | None:
    """What is set against placebo draws."""
    return test.statistic if isinstance(test, Overall) else test.difference


def scope_of(one: Measurement, basis: Basis) -> Scope:
    """Two training samples give models that truly differ, whatever their labels mean."""
    topic, question, halves = one.topic, one.topic.question, one.basis == "halves"
    if question.about_groups and not question.about_training:
        trained = set(groups_among(values_of(topic.points, "train_on")))
        sides = set(topic.values or topic.asked[1:])
        if trained & sides and not sides <= trained:
            return "one training group"
        return "halves" if halves else "general"
    if halves:
        return "halves"
    if one.by_sentence and basis != "single runs":
        return "these documents"
    if basis in ("placebos", "splits"):
        return "general"
    return "training set" if basis == "seeds" and not question.about_training else "these models"
