"""Repeated halves: each group's authors are dealt into two halves, and everyone is tested."""

from collections.abc import Hashable, Iterator, Sequence
from types import MappingProxyType

from ...datasets.corpus.spec import ALL, GENERIC
from ...datasets.corpus.treebank import Treebank
from ...datasets.sampling.balance import Balance
from ...datasets.sampling.halves import HALVES, make_halves
from ...datasets.sampling.records import TreebankProfile
from ...datasets.sentence import Sentence
from ...infra.settings import setting_error
from ...stats.inference.contrast import Compares
from ...stats.inference.estimator import Basis
from ...stats.inference.halves import Halves
from ..plan.axes import Axes
from ..plan.plan import Plan
from ..plan.results import Point
from ..plan.scores import Scores
from .design import Deal, Design


class HalvesDesign(Design):
    name = "halves"
    title = "repeated halves"

    # Halves need equal words, not equal lengths: matching those loses a third of the sentences.
    grid = MappingProxyType({"balance": ["random"]})
    repeated = True
    takes_folds = False
    mixes_groups = False
    pools_given_split = True
    stops_placebos_early = True

    sampling = Halves
    scope = "halves"
    one_test_set = False
    paired_by = ("data_repeat", "data_half", "seed")
    run_noun = "model"
    single_tests = ("wilcoxon",)
    about_single_tests = (
        "wilcoxon pairs the two models of each repeat, half and seed, on the text that both were "
        "tested on. The pairs share that text, so its p covers no chance in the test authors."
    )
    pairs = "the models of each repeat, half and seed, on the text that both were tested on"

    balanced = "groups' training sets"
    caveat = "The findings are about parsers that are trained on at most half of the data."
    if_units_are_few = "Add data, or merge or leave out small groups."
    if_groups_are_blurred = "More authors or treebanks would help; over four repeats add little."

    def check(self, data_seeds: Sequence[int], test_on: Sequence[str]) -> None:
        if data_seeds[1:]:
            remedy = "Give one, and raise `repeats`: each repeat is a fresh deal."
            raise setting_error("grid.data_seed", "has several values in repeated halves", remedy)
        if mixed := {GENERIC, ALL} & {*test_on}:
            cause = f"'{min(mixed)}' is no test set in repeated halves"
            raise setting_error("evaluation.test_on", cause, "Leave it out: all text is tested.")

    def axes(self, treebank: Treebank, repeats: int) -> dict[str, Sequence[object]]:
        return {"data_repeat": range(1, repeats + 1), "data_half": HALVES}

    def deals(
        self, treebank: Treebank, balance: Balance, data_seed: int, repeats: int
    ) -> Iterator[Deal]:
        for half in make_halves(treebank, balance, data_seed, repeats):
            axes = {"data_repeat": half.repeat, "data_half": half.half}
            yield Deal(axes, half.split, half.unseen)

    def whole_test_set(self, treebank: Treebank, data_seed: int) -> list[Sentence]:
        if treebank.given is not None and treebank.spec.test_only:
            return treebank.given["test"]
        return treebank.sentences

    def place_of(self, axes: Axes) -> tuple[Hashable, int]:
        return (axes["data_seed"], axes["data_repeat"]), axes["data_half"]

    def expected_basis(
        self, scores: Scores[Point], profile: TreebankProfile, compares: Compares
    ) -> tuple[Basis, int]:
        return "halves", len(scores.values("data_repeat"))

    def described(self, plan: Plan, units: str, *, grouped: bool) -> str:
        return (
            f"We deal {'each group' if grouped else 'each treebank'} by {units} into two halves, "
            f"in {plan.repeats} random deal{'s' * (plan.repeats > 1)}. Models are trained on text "
            f"from one half, and tested on every {units} that gave nothing to their training."
        )

    def each_model(self, seeds: int) -> str:
        return ", each trained on text from a random half of the data"
