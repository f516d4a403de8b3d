import numpy as np
import pytest
from scipy import stats

from parsesweep.stats.inference.estimates import Estimate
from parsesweep.stats.inference.looks import SHARES, ErrorParts, chance_of_a_verdict, error_parts


def test_the_looks_spend_the_error_rate_once():
    assert sum(SHARES) == pytest.approx(1)


def test_leaving_runs_out_tells_their_variance_from_the_texts():
    def estimate(runs):
        return Estimate(runs.mean(), np.sqrt(0.3 + runs.var(ddof=1) / len(runs)), 4)

    runs = np.array([0.1, 1.4, -0.7, 0.6, 2.0])
    parts = error_parts(estimate(runs), [estimate(np.delete(runs, n)) for n in range(5)])
    assert (parts.text, parts.per_run) == pytest.approx((0.3, runs.var(ddof=1)))


@pytest.mark.parametrize(("difference", "margin"), [(0.0, None), (0.2, 1.0), (0.7, 1.0), (2, None)])
def test_the_chance_of_a_verdict_is_that_of_simulated_further_runs(difference, margin):
    """With so many runs and units, the variances are as good as known."""
    rng, text, per_run = np.random.default_rng(0), 0.02, 60.0
    truth = rng.normal(difference, np.sqrt(per_run / 300), 100_000)
    last = np.abs(0.3 * difference + 0.7 * rng.normal(truth, np.sqrt(per_run / 700)))
    reach = stats.norm.isf(0.05 * SHARES[-1] / 2) * np.sqrt(text + per_run / 1000)
    expected = np.mean((last > reach) | (last + reach < (margin or 0)))
    found = chance_of_a_verdict(difference, ErrorParts(text, per_run), 300, 1000, 999, 0.05, margin)
    assert found == pytest.approx(expected, abs=0.01)
