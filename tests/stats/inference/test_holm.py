import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from parsesweep.stats.inference.holm import holm


def test_holm_equals_statsmodels(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # statsmodels collects on every call

    @given(st.lists(st.sampled_from([0.0, 0.01, 1.0]) | st.floats(0, 1), min_size=1, max_size=12))
    def check(values):
        assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])

    check()
    assert holm([]) == []


def test_weighted_holm_is_the_closed_weighted_bonferroni_test():
    rng = np.random.default_rng(0)
    sets = [list(s) for size in range(1, 6) for s in itertools.combinations(range(5), size)]
    for _ in range(20):
        values, weights = rng.random(5) ** 3, rng.uniform(1, 6, 5)
        closed = [
            max(min(1, *(values[s] * weights[s].sum() / weights[s])) for s in sets if one in s)
            for one in range(5)
        ]
        assert holm(values.tolist(), weights.tolist()) == pytest.approx(closed)
