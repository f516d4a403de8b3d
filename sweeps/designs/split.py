"""The papers' design: training, dev and test sets, once or for several data seeds or folds."""

from collections.abc import Hashable, Iterator, Sequence
from types import MappingProxyType

from ...datasets.corpus.spec import ALL
from ...datasets.corpus.treebank import Treebank
from ...datasets.sampling.balance import Balance
from ...datasets.sampling.records import TreebankProfile
from ...datasets.sampling.splits import make_splits
from ...datasets.sentence import Sentence
from ...stats.inference.contrast import Compares
from ...stats.inference.estimator import Basis
from ...stats.inference.single_tests import METHODS
from ...stats.inference.splits import Splits
from ..plan.axes import Axes
from ..plan.plan import Plan
from ..plan.results import Point
from ..plan.scores import Scores
from .design import Deal, Design


class SplitDesign(Design):
    name = "split"
    title = "a split"

    grid = MappingProxyType({})
    repeated = False
    takes_folds = True
    mixes_groups = True
    pools_given_split = False
    stops_placebos_early = False

    sampling = Splits
    scope = "general"
    one_test_set = True
    paired_by = ("seed",)
    run_noun = "seed"
    single_tests = METHODS
    about_single_tests = (
        "wilcoxon and permutation vary the seed alone, and sentence-permutation the test sentences "
        "alone; bootstrap and jackknife vary seeds and test authors (or documents) together, and "
        "give 95% intervals. None varies the training sample."
    )
    pairs = "seeds"

    balanced = "groups"
    caveat = ""
    if_units_are_few = if_groups_are_blurred = 'Set `design = "halves"`, which tests everyone.'

    def check(self, data_seeds: Sequence[int], test_on: Sequence[str]) -> None:
        """It can run any."""

    def axes(self, treebank: Treebank, repeats: int) -> dict[str, Sequence[object]]:
        return {"fold": range(1, (treebank.spec.folds or 1) + 1)}

    def deals(
        self, treebank: Treebank, balance: Balance, data_seed: int, repeats: int
    ) -> Iterator[Deal]:
        splits = make_splits(treebank, balance, data_seed)
        for fold, split in enumerate(splits, 1):
            yield Deal({"fold": fold} if splits[1:] else {}, split)

    def whole_test_set(self, treebank: Treebank, data_seed: int) -> list[Sentence]:
        if treebank.given is not None:
            return treebank.given["test"]
        if treebank.spec.folds:
            return treebank.sentences
        return make_splits(treebank, "none", data_seed)[0].test[ALL]

    def place_of(self, axes: Axes) -> tuple[Hashable, int]:
        return axes["data_seed"], 0

    def expected_basis(
        self, scores: Scores[Point], profile: TreebankProfile, compares: Compares
    ) -> tuple[Basis, int]:
        given = profile["split_by"] == "the given files"  # the same for every data seed
        if (splits := 1 if given else len(scores.values("data_seed"))) > 1:
            same_authors = profile["split_by"] == "sentence" or "fold" in profile["splits"][0]
            return "seeds" if compares.about_training and same_authors else "splits", splits
        seeds = len(scores.values("seed"))
        return "seeds" if seeds > 1 else "single runs", seeds

    def described(self, plan: Plan, units: str, *, grouped: bool) -> str:
        folds = max(trial.axes.get("fold", 0) for trial in plan.trials)
        into = f"{folds} folds for cross-validation" if folds else "training, dev and test sets"
        draws = len({trial.axes["data_seed"] for trial in plan.trials})
        return f"The data is split by {units} into {into}{f', {draws} times' * (draws > 1)}."

    def each_model(self, seeds: int) -> str:
        return f" with {seeds} seed{'s' * (seeds > 1)}"
