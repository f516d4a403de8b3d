"""Is one group's text parsed better than another's, at equal sentence length?"""

from collections.abc import Sequence

import numpy as np

from ...stats.inference.contrast import Compares, Contrast
from ..plan.results import Point
from ..plan.scores import Scores
from .question import GroupQuestion, Scope, Wording, groups_among


class Gap(GroupQuestion):
    name = "test-gap"
    axis = "test_on"
    compares = Compares.TEST_GROUPS
    words = Wording(
        title="gap between test groups",
        heading="Is one group's text parsed better?",
        asks="whether the groups' text is parsed equally well at equal sentence length",
        measure="{a} minus {b}, at equal sentence length",
        subject="gap between {a} and {b} sentences of equal length",
        difference="at equal length, {high} sentences are parsed {amount} better than {low} ones",
        overall_subject="gap between one group and the rest at equal sentence length",
        overall_difference="at equal length, the {groups} are not parsed equally well",
    )

    def usable(self, scores: Scores[Point]) -> Scores[Point]:
        """A group's own model would favour it, unless every group has one."""
        sides = self.sides(scores)
        if {*sides} <= {*scores.values("train_on")}:
            return scores
        return scores.keep(lambda point: point.axes["train_on"] not in sides) or scores

    def contrast(self, sides: Sequence[str], scores: Scores[Point]) -> Contrast:
        """A group's value is its score, as the mean over the training sets."""
        trained = scores.values("train_on")
        weights = np.eye(len(sides))[:, None, :] * np.ones((len(trained), 1)) / len(trained)
        return Contrast(self.compares, weights, sides, trained, sides, at_equal_length=True)

    def narrower_scope(self, sides: Sequence[str], scores: Scores[Point]) -> Scope | None:
        trained = {*groups_among(scores.values("train_on"))}
        return "one training group" if trained & {*sides} and not {*sides} <= trained else None
