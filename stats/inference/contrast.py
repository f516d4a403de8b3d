"""A question in numbers: weights on the table of scores by row and test set."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .runs import Floats


class Compares(Enum):
    """What differs between the sides. It decides which kinds of luck can fake a difference."""

    TEST_GROUPS = auto()
    """The same models on different text."""
    OWN_AND_OTHER = auto()
    """Each group's models on its own text and on the others'. A model's quality cancels out."""
    TRAINING_GROUPS = auto()
    """Models of different training text, on the same test text."""
    SYSTEMS = auto()
    """Models of the same training text, on the same test text."""

    @property
    def about_training(self) -> bool:
        return self in (Compares.OWN_AND_OTHER, Compares.TRAINING_GROUPS)

    @property
    def asks_for_leads(self) -> bool:
        """Whether its values are set against each other. Otherwise their mean is against zero."""
        return self in (Compares.TEST_GROUPS, Compares.TRAINING_GROUPS)


@dataclass(frozen=True, eq=False)
class Contrast:
    compares: Compares
    weights: Floats
    """(values, rows, test sets): each value as a weighted sum of scores. If the last axis has
    length one, the test sets are scored together as one text."""
    names: Sequence[str]
    """Of the values."""
    rows: Sequence[Hashable]
    tests: Sequence[str]
    at_equal_length: bool = False
    """Whether the values are the test sets' scores, adjusted for the lengths of their sentences."""

    @property
    def texts(self) -> list[Sequence[str]]:
        """The test sets behind each place on the last axis of the weights."""
        return [self.tests] if self.weights.shape[2] == 1 else [[name] for name in self.tests]


def system_difference(a: Hashable, b: Hashable, tests: Sequence[str]) -> Contrast:
    """Row a minus row b, on all the test text."""
    return Contrast(Compares.SYSTEMS, np.array([[[1.0], [-1.0]]]), ["difference"], [a, b], tests)


def system_score(row: Hashable, tests: Sequence[str]) -> Contrast:
    """One row's score on all the test text."""
    return Contrast(Compares.SYSTEMS, np.ones((1, 1, 1)), ["score"], [row], tests)
