"""The questions' weights, on tables of scores that are small enough to work out."""

import numpy as np
import pytest

from parsesweep.stats.inference.contrast import system_score
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.runs import Run
from parsesweep.stats.inference.splits import Splits
from tests.stats.blocks import FOUR, answer, counts

NAMES = ["f", "m", "generic"]
SCORES = [(80, 70, 76), (77, 75, 74), (79, 72, 75)]


def runs_of(table, names):
    return [
        Run(row, {test: counts([score] * 3) for test, score in zip(names, scores, strict=True)})
        for row, scores in zip(names, table, strict=True)
    ]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("raw-gap", (10 + 2 + 7) / 3),
        ("test-gap", (10 + 2 + 7) / 3),
        ("own-group-advantage", ((80 - 77) + (75 - 70)) / 2),
        ("training-group", ((80 - 77) + (70 - 75)) / 2),
        ("systems", ((80 + 70 + 76) - (77 + 75 + 74)) / 3),
    ],
)
def test_each_question_is_its_sum_of_scores(question, expected):
    found = answer(question, runs_of(SCORES, NAMES), NAMES)
    assert found.test.difference == pytest.approx(expected)


@pytest.mark.parametrize("groups", [3, 4])
def test_each_groups_own_advantage_is_told_from_its_models_quality_and_its_texts_ease(groups):
    quality, ease, own = np.random.default_rng(1).normal(0, 3, (3, groups))
    table, names = 70 + quality[:, None] + ease + np.diag(own), FOUR[:groups]
    found = answer("own-group-advantage", runs_of(table, names), names)
    assert found.test.difference == pytest.approx(own.mean())
    assert [part.difference for part in found.parts.values()] == pytest.approx(own)


def test_a_systems_score_is_on_its_test_sets_as_one_text():
    tested = {"x": counts([1, 2], 4), "y": counts([9], 12, units=[5])}
    (found,) = estimate(system_score("a", ["x", "y"]), [Run("a", tested)], Splits)
    assert found.test.difference == pytest.approx(100 * 12 / 20)
