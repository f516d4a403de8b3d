"""What a run should show."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from .runs import Curve


@dataclass(frozen=True)
class Entry:
    key: str
    """A trial's, with an ending `/N` if several runs show that trial."""
    name: str
    params: Mapping[str, object]
    other_params: Collection[str] = ()
    """A run that has one of these, beyond `params`, shows something else."""
    status: str | None = None
    """None if there is nothing to show yet."""
    scores: Mapping[str, float] = field(default_factory=dict)
    main_score: str | None = None
    """The name of the score that is shown again as `score`."""
    cell: str = ""
    """Names the runs that it is averaged with in the UI. Empty if it belongs in no mean."""
    columns: Sequence[str] = ()
    """The names of the scores whose means the UI shows."""
    is_untrue: Callable[[str], bool] = lambda name: False
    """Of a metric that a run has beyond `scores`. The others are earlier evaluations, and stay."""
    costs: Mapping[str, float] = field(default_factory=dict)
    """Metrics that may grow. Unlike a score, one that differs does not replace the run."""
    curve: Curve = ()
    tags: Mapping[str, object] = field(default_factory=dict)
    state: str = ""
    """Changes whenever the model is trained again."""
