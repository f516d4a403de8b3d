"""The questions about groups, in a report's order. Any other name is an axis: see `setting`."""

from .gap import Gap
from .own_group import OwnGroup
from .question import GroupQuestion
from .training_group import TrainingGroup

GROUP_QUESTIONS: dict[str, GroupQuestion] = {
    question.name: question for question in (Gap(), OwnGroup(), TrainingGroup())
}
