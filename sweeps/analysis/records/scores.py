"""Scores as a report shows them: by system, by group, by training size, and on dev data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...plan.axes import Axes, Cell


@dataclass(frozen=True)
class Score:
    mean: float
    runs: int
    """The seeds, splits or repeats in the mean."""
    deviation: float | None = None
    """Their standard deviation."""
    interval: tuple[float, float] | None = None
    """95%, over test units and runs. Overlap of two intervals is no test."""


@dataclass(frozen=True)
class ScoreRow:
    treebank: str
    test_treebank: str | None
    """None in domain."""
    scores: Mapping[Cell, Score]
    """By system, without those that have no result here."""


@dataclass(frozen=True)
class SystemScores:
    """Treebanks by systems, on all test text, as the mean over training groups."""

    metric: str
    systems: Sequence[Cell]
    """Each by the axes that tell it from the others; a lone system by its architecture."""
    baseline: Cell | None
    rows: Sequence[ScoreRow]
    macro: Mapping[Cell, float]
    """The mean of the rows in domain, for the systems that have all of two or more."""


@dataclass(frozen=True)
class GroupScore:
    """On one group's text as it stands, not at equal length; the mean over systems."""

    treebank: str
    metric: str
    train_on: str | None
    """None for the mean over the training sets."""
    test_on: str
    score: Score


@dataclass(frozen=True)
class Curve:
    """A learning curve."""

    treebank: str
    test_treebank: str | None
    metric: str
    system: Cell
    points: Sequence[tuple[int, Score]]
    """By rising `train_sentences`."""


@dataclass(frozen=True)
class Choice:
    """The values of the tuned axes that won on dev data."""

    treebank: str
    system: Cell
    metric: str
    chosen: Axes
    candidates: Sequence[tuple[Axes, float | None]]
    """Each with its mean dev score. Without any score, the first stands in."""

    @property
    def score(self) -> float | None:
        return next(score for values, score in self.candidates if values == self.chosen)
