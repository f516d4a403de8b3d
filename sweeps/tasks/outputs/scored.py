"""What every task takes and gives when it scores files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....datasets.readers.formats import FileFormat
from ....datasets.sentence import Sentence, Tally
from ....stats.scoring.bracket_counts import Counts
from ....stats.scoring.breakdown import Breakdown
from ....stats.scoring.slices.frequency import Vocabulary
from ....stats.scoring.slices.items import Items


@dataclass(frozen=True)
class ScoreRequest:
    """The files of one `score`. Those of each side are read one after the other."""

    gold: Sequence[Path]
    predicted: Sequence[Path]
    settings: Mapping[str, Any]
    encoding: str | None = None
    format: FileFormat | None = None
    columns: tuple[str, ...] = ()
    evalb_params: str | Path | None = None


@dataclass(frozen=True)
class Scored:
    """One file of predictions."""

    counts: Counts
    """Per gold sentence."""
    breakdown: Callable[[Sequence[int]], Breakdown]
    """Of the gold sentences in these places."""
    record: Callable[[Vocabulary | None], Items]
    """Per word or bracket, given the words of the training text if they are known."""
    trees: Callable[[int], tuple[Sentence, Sentence] | None]
    """The gold sentence in this place and its parse; None if that is over other words."""


FileScorer = Callable[[Path, Any, Tally], Scored]
"""Takes a file of predictions, the task's scoring settings, and a tally for what it notes."""


def of_side(side: str, notes: Tally) -> dict[str, int]:
    return {f"{side}: {note}": count for note, count in notes.items() if count}
