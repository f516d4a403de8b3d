"""How long a network trains when no one says: small training sets need more epochs."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from ..infra.settings import require

BY_DATA: Any = None
"""The default of a field that takes its value from the size of the training set."""

S = TypeVar("S")


@dataclass(frozen=True)
class EpochRule:
    """The epochs fall as a power of the number of batches in each, from `most` to `fewest`."""

    fewest: int
    most: int
    enough_batches: int
    """With this many batches in an epoch, the fewest epochs finish the learning."""
    power: float

    def epochs(self, batches: float) -> int:
        needed = self.fewest * (self.enough_batches / max(batches, 1)) ** self.power
        return min(max(round(needed), self.fewest), self.most)

    def applied(self, settings: S, batches: float) -> S:
        """With `epochs` filled in, unless it is given. More epochs do not score dev more often:
        beside a small training set, that would take longer than the training."""
        given: Any = settings
        if given.epochs is not BY_DATA:
            return settings
        epochs = self.epochs(batches)
        every = math.ceil(epochs / self.fewest) if epochs > self.fewest else 0
        return dataclasses.replace(given, epochs=epochs, dev_every=given.dev_every or every)


def require_length(settings: Any) -> None:
    """For the `__post_init__` of a network's settings."""
    require(settings.epochs is BY_DATA or settings.epochs >= 1, "epochs", "must be at least 1")
    require(settings.dev_every >= 0, "dev_every", "must be at least 0")


def between_scores(settings: Any, curve: list[dict[str, float]]) -> Iterator[range]:
    """The epochs that follow `curve`, in runs that each end in its next point."""
    every, done = settings.dev_every or 1, int(curve[-1]["step"]) if curve else 0
    for last in reversed(range(settings.epochs, done, -every)):
        yield range(max(last - every, done) + 1, last + 1)
