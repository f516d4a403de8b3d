"""What the planner, the analysis and the report ask of a design."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...datasets.corpus.treebank import Treebank
from ...datasets.sampling.balance import Balance, Groups
from ...datasets.sampling.records import TreebankProfile
from ...datasets.sampling.splits import Split
from ...datasets.sentence import Sentence
from ...stats.inference.contrast import Compares
from ...stats.inference.estimator import Basis, Sampling
from ..plan.axes import Axes
from ..plan.plan import Plan
from ..plan.results import Point
from ..plan.scores import Scores
from ..questions.question import Scope


@dataclass(frozen=True)
class Deal:
    """Training, dev and test sets, with the axes that tell them from the other deals'."""

    axes: Axes
    split: Split
    unseen: Mapping[str, Groups] | None = None
    """Where each training set has test sets of its own."""

    def tests(self, train_on: str) -> Groups:
        return self.split.test if self.unseen is None else self.unseen[train_on]


class Design(ABC):
    name: str
    """As in a study's `design`."""
    title: str

    grid: Mapping[str, Any]
    """Its own defaults of the data axes."""
    repeated: bool
    """Whether it deals `repeats` times, each with a seed of its own unless the study names any."""
    takes_folds: bool
    mixes_groups: bool
    """Whether a mixture of the groups is trained and tested on by default."""
    pools_given_split: bool
    stops_placebos_early: bool

    sampling: type[Sampling]
    scope: Scope
    """What its replicated findings speak for."""
    one_test_set: bool
    """Whether the runs of one cell are all tested on the same sentences."""
    paired_by: tuple[str, ...]
    """The axes that count the runs of a cell. Single tests pair the runs that agree in them."""
    run_noun: str
    """What one of those runs is called."""
    single_tests: tuple[str, ...]
    about_single_tests: str
    pairs: str
    """What Wilcoxon's test pairs, to follow "over"."""

    balanced: str
    """What its balancing evens out."""
    caveat: str
    """A sentence for the methods, on what its findings are about."""
    if_units_are_few: str
    if_groups_are_blurred: str
    """What would help where a difference between groups would probably be missed."""

    @abstractmethod
    def check(self, data_seeds: Sequence[int], test_on: Sequence[str]) -> None:
        """Refuses a grid that it cannot run."""

    @abstractmethod
    def axes(self, treebank: Treebank, repeats: int) -> dict[str, Sequence[object]]:
        """The values that `deals` will cross."""

    @abstractmethod
    def deals(
        self, treebank: Treebank, balance: Balance, data_seed: int, repeats: int
    ) -> Iterator[Deal]: ...

    @abstractmethod
    def whole_test_set(self, treebank: Treebank, data_seed: int) -> list[Sentence]:
        """What other treebanks' models are scored on: all that its own could be, unbalanced."""

    @abstractmethod
    def place_of(self, axes: Axes) -> tuple[Hashable, int]:
        """A run's `sample` and `half`, for its `sampling`."""

    @abstractmethod
    def expected_basis(
        self, scores: Scores[Point], profile: TreebankProfile, compares: Compares
    ) -> tuple[Basis, int]:
        """What a finished study will rest on, with the number of its repeats, splits or seeds."""

    @abstractmethod
    def described(self, plan: Plan, units: str, *, grouped: bool) -> str:
        """How the data was dealt, for the methods."""

    @abstractmethod
    def each_model(self, seeds: int) -> str:
        """To follow the number of models on the first screen."""
