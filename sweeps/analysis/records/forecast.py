"""What a plan will be able to see, before anything is trained."""

from collections.abc import Sequence
from dataclasses import dataclass

from .findings import Cause, Scope, Topic
from .notes import Note


@dataclass(frozen=True)
class Prospect:
    """Of one primary finding."""

    topic: Topic
    speaks_for: Scope
    detectable: float | None = None
    """The true difference that would be found four times in five, with noise of a usual size."""
    cause: Cause | None = None
    """Why it would be declined."""


@dataclass(frozen=True)
class Forecast:
    prospects: Sequence[Prospect]
    notes: Sequence[Note]
    sentences: Sequence[str]
    """The prospects in a few lines, however many treebanks there are. Notes come on top."""

    @property
    def can_answer(self) -> bool:
        """Whether it asks something, and no finding would be declined."""
        return bool(self.prospects) and not any(prospect.cause for prospect in self.prospects)
