"""What the analysis and the report ask of a question."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...datasets.corpus.spec import ALL, GENERIC
from ...stats.inference.contrast import Compares, Contrast
from ..plan.results import Point
from ..plan.scores import Scores

Scope = Literal["general", "halves", "training set", "one training group", "these models"]
"""What a finding speaks for, from the widest to the narrowest: parsers trained on such text; those
trained on half of it; any seed on this training set; models of the only group that was trained on;
the models that were trained."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    """Templates. `{a}` and `{b}` are the sides, and `{high}` and `{low}` the same by their score.

    `{amount}` is the size with its metric, `{way}` is "better" or "worse", and `{groups}` counts
    three or more. Those are asked in one test, which the `overall` templates speak of.
    """

    title: str
    heading: str
    asks: str
    """To follow "we ask"."""
    measure: str = "{a} minus {b}"
    subject: str
    """What it looks for, to follow "any" or "no"."""
    difference: str
    unreplicated: str = ""
    """The difference, said of the models at hand."""
    overall_subject: str = ""
    overall_difference: str = ""
    overall_unreplicated: str = ""


class Question(ABC):
    name: str
    """As in a study's `questions` and in findings.csv."""
    axis: str
    """The axis whose values are its sides."""
    compares: Compares
    words: Wording

    @property
    def about_groups(self) -> bool:
        return self.compares != Compares.SYSTEMS

    @property
    def signed(self) -> bool:
        """Whether its estimate changes sign when the sides change places."""
        return self.compares != Compares.OWN_AND_OTHER

    @abstractmethod
    def contrast(self, sides: Sequence[Any], scores: Scores[Point]) -> Contrast:
        """Its rows are training sets, or for a setting the sides."""

    def narrower_scope(self, sides: Sequence[Any], scores: Scores[Point]) -> Scope | None:
        """Where these scores let it say less than their design would."""
        return None


class GroupQuestion(Question):
    """Its sides are two or more groups, and it is asked of every treebank that has them."""

    def usable(self, scores: Scores[Point]) -> Scores[Point]:
        """Without the scores that would favour a side."""
        return scores

    def sides(self, scores: Scores[Point]) -> list[str]:
        return groups_among(scores.values(self.axis))


def groups_among(sets: Sequence[str]) -> list[str]:
    return [name for name in sets if name not in (ALL, GENERIC)]


def mixed_among(sets: Sequence[str]) -> str | None:
    """The set that mixes the groups."""
    return next((name for name in (GENERIC, ALL) if name in sets), None)
