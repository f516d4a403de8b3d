"""The questions that a study can ask: three about groups, and one for each compared axis."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....datasets.corpus.spec import ALL, GENERIC
from ...plan.axes import title_of


@dataclass(frozen=True)
class Question:
    name: str
    """As in a study's `questions` and in findings.csv."""
    axis: str
    """The axis whose values are its sides."""
    title: str
    subject: str
    """What it looks for, to follow "any" or "no". `{a}` and `{b}` are the sides."""
    overall_subject: str = ""
    """The same among three or more groups, where no bound covers two groups by themselves."""
    about_groups: bool = False
    about_training: bool = False
    """Whether it compares models of different training groups, whose samples differ by chance."""
    signed: bool = True
    """Whether its estimate changes sign when the sides change places."""

    def groups(self, trained: Sequence[str], tested: Sequence[str]) -> list[str]:
        """The groups that it compares, given the sets that models are trained and tested on."""
        sides = groups_among(trained if self.about_training else tested)
        return sides if self.signed else [name for name in sides if name in tested]


TEST_GAP = Question(
    "test-gap",
    "test_on",
    "gap between test groups",
    "difference between {a} and {b} test sentences of equal length",
    "gap between one group and the rest at equal sentence length",
    about_groups=True,
)
OWN_GROUP = Question(
    "own-group-advantage",
    "train_on",
    "own-group advantage",
    "own-group advantage for {a} and {b}",
    "average own-group advantage",
    about_groups=True,
    about_training=True,
    signed=False,
)
TRAINING_GROUP = Question(
    "training-group",
    "train_on",
    "training group",
    "difference between training on {a} and on {b}",
    "difference between training on one group and on the others",
    about_groups=True,
    about_training=True,
)
GROUP_QUESTIONS = {question.name: question for question in (TEST_GAP, OWN_GROUP, TRAINING_GROUP)}


def question_named(name: str) -> Question:
    """Any other name than those about groups is an axis, whose side `b` is the baseline."""
    if name in GROUP_QUESTIONS:
        return GROUP_QUESTIONS[name]
    return Question(name, name, title_of(name), "difference between {a} and {b}")


def groups_among(sets: Sequence[str]) -> list[str]:
    return [name for name in sets if name not in (ALL, GENERIC)]
