"""Does one value of an axis, such as an architecture, score better than its baseline?"""

import functools
from collections.abc import Sequence
from typing import Any

from ...stats.inference.contrast import Compares, Contrast, system_difference
from ..plan.axes import title_of
from ..plan.results import Point
from ..plan.scores import Scores
from .question import Question, Wording

_HEADINGS = {"architecture": "Is one parser better than another?"}


class Setting(Question):
    compares = Compares.SYSTEMS

    def __init__(self, axis: str) -> None:
        self.name = self.axis = axis
        self.words = Wording(
            title=(title := title_of(axis)),
            heading=_HEADINGS.get(axis, f"Does the choice of {title} matter?"),
            asks=f"whether the choice of {title} changes the score",
            subject="difference between {a} and {b}",
            difference="{high} scores {amount} more than {low}",
            unreplicated="in these runs, {high} scores {amount} more than {low}",
        )

    def contrast(self, sides: Sequence[Any], scores: Scores[Point]) -> Contrast:
        value, baseline = sides
        return system_difference(value, baseline, scores.values("test_on"))


@functools.cache
def setting(axis: str) -> Setting:
    """The one question about this axis."""
    return Setting(axis)
