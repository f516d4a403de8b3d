"""Is a group's text parsed better by the models that were trained on that group?"""

from collections.abc import Sequence

import numpy as np

from ...stats.inference.contrast import Compares, Contrast
from ...stats.inference.runs import Floats
from ..plan.results import Point
from ..plan.scores import Scores
from .question import GroupQuestion, Wording


class OwnGroup(GroupQuestion):
    name = "own-group-advantage"
    axis = "train_on"
    compares = Compares.OWN_AND_OTHER
    words = Wording(
        title="own-group advantage",
        heading="Do models parse their own group better?",
        asks="whether a group's text is parsed better by models trained on that group",
        measure="own minus other models",
        subject="advantage from training on one's own group",
        difference="models parse their own group {amount} {way} than the other group's models do",
        unreplicated="these models parse their own group {amount} {way} than the other group's do",
        overall_subject="average own-group advantage",
        overall_difference="models parse their own group {amount} {way} than other groups' do",
        overall_unreplicated="these models parse their own group {amount} {way} than the others do",
    )

    def sides(self, scores: Scores[Point]) -> list[str]:
        tested = scores.values("test_on")
        return [name for name in super().sides(scores) if name in tested]

    def contrast(self, sides: Sequence[str], scores: Scores[Point]) -> Contrast:
        return Contrast(self.compares, _advantages(len(sides)), sides, sides, sides)


def _advantages(groups: int) -> Floats:
    """What each group's model scores on its text, beyond that model's quality and that text's ease.

    Two groups cannot tell theirs apart, and both get the mean.
    """
    if groups == 2:
        return np.array([np.eye(2) - 0.5] * 2)
    row, column = np.eye(groups)[:, :, None], np.eye(groups)[:, None, :]
    crossed = row * (1 - column) + (1 - row) * column
    elsewhere = (1 - row) * (1 - column) * (1 - np.eye(groups))
    return np.asarray(row * column + (elsewhere / (groups - 2) - crossed) / (groups - 1))
