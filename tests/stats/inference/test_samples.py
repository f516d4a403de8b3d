import numpy as np
import pytest

from parsesweep.stats.inference.samples import (
    DRAWS,
    SIZES,
    draw_samples,
    largest_differences,
    sample_scores,
    scores_by_size,
)
from tests.stats.blocks import block, only, parsed, plain_score


@pytest.mark.parametrize(("sentences", "repeats"), [(30, True), (999, True), (1000, False)])
def test_only_sets_under_a_thousand_sentences_are_drawn_with_replacement(sentences, repeats):
    drawn = draw_samples(sentences, 1)
    assert drawn.shape == (4, 500) and 0 <= drawn.min() <= drawn.max() < sentences
    assert all((len(set(sample)) < 500) == repeats for sample in drawn)


def test_the_distribution_begins_with_the_tables_four_samples():
    (found,) = parsed(np.random.default_rng(1), {"a": 0.8}, sentences=1200)
    scores = sample_scores(found, 5)
    assert len(scores) == DRAWS
    expected = [plain_score(only(run, s) for run in found.scored) for s in draw_samples(1200, 5)]
    assert scores[:4] == pytest.approx(expected)


@pytest.mark.parametrize(("sentences", "correction"), [(600, 1), (2000, 1 - 500 / 2000)])
def test_samples_spread_as_sampling_theory_says(sentences, correction):
    values = np.random.default_rng(2).integers(40, 100, sentences)
    expected = np.sqrt(values.var() / 500 * correction)
    assert sample_scores(block(values), 1).std() == pytest.approx(expected, rel=0.05)


def test_the_largest_difference_is_within_each_four_samples():
    assert largest_differences(np.array([1.0, 5, 2, 3, 9, 9, 8, 9])).tolist() == [4, 1]


def test_the_spread_falls_with_the_root_of_the_size_also_beyond_the_test_set():
    values = np.random.default_rng(3).integers(40, 100, (2, 300))
    scores = scores_by_size(block(values), 1)
    expected = values.mean(axis=0).std() / np.sqrt(SIZES)
    assert scores.std(axis=0) == pytest.approx(expected, rel=0.08)
    assert scores.mean(axis=0) == pytest.approx(values.mean(), abs=0.2)
