"""Is one group's text better to train on, whoever is tested?"""

from collections.abc import Sequence

import numpy as np

from ...stats.inference.contrast import Compares, Contrast
from ..plan.results import Point
from ..plan.scores import Scores
from .question import GroupQuestion, Wording, groups_among


class TrainingGroup(GroupQuestion):
    name = "training-group"
    axis = "train_on"
    compares = Compares.TRAINING_GROUPS
    words = Wording(
        title="training group",
        heading="Is one group's text better to train on?",
        asks="whether one group's text is better to train on",
        measure="trained on {a} minus trained on {b}",
        subject="difference between training on {a} and on {b}",
        difference="training on {high} gives {amount} more than training on {low}",
        unreplicated="these {high}-trained models score {amount} more than the {low}-trained ones",
        overall_subject="difference between training on one group and on the others",
        overall_difference="it matters which of the {groups} a model is trained on",
        overall_unreplicated="these models, each trained on one of the {groups}, score unequally",
    )

    def usable(self, scores: Scores[Point]) -> Scores[Point]:
        """A group's own text would favour its model, unless every group's is tested."""
        sides = self.sides(scores)
        if {*sides} <= {*scores.values("test_on")}:
            return scores
        return scores.keep(lambda point: point.axes["test_on"] not in sides)

    def contrast(self, sides: Sequence[str], scores: Scores[Point]) -> Contrast:
        """A group's value is its models' score, as the mean over the test groups."""
        sets = scores.values("test_on")
        tests = groups_among(sets) or sets[:1]
        weights = np.eye(len(sides))[:, :, None] * np.ones(len(tests)) / len(tests)
        return Contrast(self.compares, weights, sides, sides, tests)
