from dataclasses import replace

import numpy as np
import pytest

from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.halves import Halves
from parsesweep.stats.inference.splits import Splits
from tests.stats.blocks import (
    QUESTIONS,
    THREE,
    TWO,
    answer,
    changed,
    contrast_of,
    halves,
    numbers,
    split,
)


def three_splits(groups):
    rng = np.random.default_rng(2)
    return [run for n in range(3) for run in split(rng, groups, first=6 * n, sample=n)]


DESIGNS = {
    "one split": (Splits, lambda groups: split(np.random.default_rng(1), groups)),
    "three splits": (Splits, three_splits),
    "halves": (Halves, halves),
    "halves of dialogues": (Halves, lambda groups: halves(groups, linked=True)),
}


def sliced(run, test, own):
    """All words; short sentences; most authors; two authors; the first group's text; nothing."""
    author = own.units.numbers % 100
    kept = [True, own.lengths < 15, author % 3 > 0, np.isin(author, [6, 7]), test == "a", False]
    masks = np.array([np.broadcast_to(mask, author.shape) for mask in kept])
    return replace(own, part=own.part * masks, whole=own.whole * masks)


def assert_same(found, expected):
    assert replace(found, test=None, parts={}) == replace(expected, test=None, parts={})
    assert list(found.parts) == list(expected.parts)
    for a, b in zip(*([one.test, *one.parts.values()] for one in (found, expected)), strict=True):
        assert type(a) is type(b) and numbers(a) == pytest.approx(numbers(b))


@pytest.mark.parametrize("groups", [TWO, THREE])
@pytest.mark.parametrize("question", [*QUESTIONS, "raw-gap", "systems"])
@pytest.mark.parametrize("design", DESIGNS)
def test_many_columns_at_once_equal_each_column_alone(design, question, groups):
    sampling, runs_of = DESIGNS[design]
    contrast, runs = contrast_of(question, groups), changed(runs_of(groups), sliced)
    found = estimate(contrast, runs, sampling, columns=6)
    for n, evidence in enumerate(found):
        alone = changed(runs, lambda r, t, s, n=n: replace(s, part=s.part[[n]], whole=s.whole[[n]]))
        assert_same(evidence, *estimate(contrast, alone, sampling))
    assert len({evidence.test.p for evidence in found[:3]} - {None}) == 3
    assert found[5].test.cause == "nothing scored"


@pytest.mark.parametrize("question", [*QUESTIONS, "systems"])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_order_of_the_runs_changes_nothing(design, question):
    sampling, runs_of = DESIGNS[design]
    contrast, runs = contrast_of(question, THREE), runs_of(THREE)
    mixed = list(np.random.default_rng(3).permutation(runs))
    assert_same(*estimate(contrast, mixed, sampling), *estimate(contrast, runs, sampling))


@pytest.mark.parametrize("sampling", [Splits, Halves])
def test_without_runs_every_column_is_missing(sampling):
    found = estimate(contrast_of("test-gap"), [], sampling, columns=2)
    assert [(one.test.cause, one.is_late) for one in found] == [("missing", True)] * 2


@pytest.mark.parametrize(
    ("seeds", "basis", "replicated"),
    [(1, "single runs", {"test-gap"}), (2, "seeds", {"test-gap", "systems"})],
)
def test_one_split_replicates_no_training_sample_and_one_seed_no_system(seeds, basis, replicated):
    runs = split(np.random.default_rng(1), seeds=seeds)
    found = {question: answer(question, runs) for question in [*QUESTIONS, "systems"]}
    assert {one.basis for one in found.values()} == {basis}
    assert {question for question, one in found.items() if one.replicated} == replicated


def test_seeds_on_one_side_do_not_replicate_the_other():
    found = answer("systems", split(np.random.default_rng(1), seeds=3)[:4])
    assert (found.basis, found.replicated) == ("single runs", False)


def test_small_groups_are_declined_in_the_overall_test_and_in_each_part():
    found = answer("test-gap", split(np.random.default_rng(6), THREE, authors=2), THREE)
    reasons = {test.reason for test in (found.test, *found.parts.values())}
    assert reasons == {"the test set of a has 2 author(s), and 3 are needed"}
