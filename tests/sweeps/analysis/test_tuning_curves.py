import numpy as np
import pytest
from scipy import stats

from parsesweep.sweeps.analysis.tuning import Candidate, Choice
from parsesweep.sweeps.analysis.tuning_curves import CONFIDENCE, races, tuning_curve
from parsesweep.sweeps.report.words.search import race_sentences


def test_the_curve_is_the_median_best_of_so_many_draws():
    scores, rng = [61.0, 75.0, 70.0, 64.0, 72.0, 68.0, 55.0], np.random.default_rng(0)
    best = [np.median(rng.choice(scores, (20_001, size)).max(axis=1)) for size in range(1, 8)]
    assert tuning_curve((), scores).median == best


def test_the_band_holds_the_true_curve_at_all_budgets_as_often_as_stated():
    rng, truth = np.random.default_rng(0), stats.norm.ppf(0.5 ** (1 / np.arange(1, 17)), 70, 3)
    curves = [tuning_curve((), rng.normal(70, 3, 16)) for _ in range(500)]
    held = [np.all((curve.low <= truth) & (truth <= curve.high)) for curve in curves]
    assert CONFIDENCE <= np.mean(held) < 0.99


def searched(name, scores):
    candidates = [Candidate((("candidate", n),), {}, score) for n, score in enumerate(scores, 1)]
    return Choice("t", (("architecture", name),), "las", candidates[0], candidates)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([60] * 12 + [80] * 4, "a is ahead on dev data with 1 to 2 candidates and b is ahead"),
        ([60] * 12 + [80] * 4, "The order changes with the budget"),
        ([60] * 16, "with 1 to 16 candidates. The order does not change. The bands overlap except"),
        ([80] * 4 + [None] * 12, "The order changes with the budget"),
        ([70] * 16, "a and b are level"),
    ],
)
def test_the_words_say_who_is_ahead_at_which_budget(scores, words):
    (sentence,) = race_sentences(races([searched("a", [70] * 16), searched("b", scores)]))
    assert words in sentence
