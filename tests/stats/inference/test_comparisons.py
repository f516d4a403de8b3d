import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from parsesweep.stats.inference.comparisons import METHODS, compare, compare_family, holm
from tests.stats.blocks import block, parsed, plain_score, runs


@pytest.fixture
def no_collection(monkeypatch):
    """statsmodels collects garbage on every call, which is slow in a large test session."""
    monkeypatch.setattr("gc.collect", lambda: 0)


def family_of(seeds):
    rng = np.random.default_rng(1)
    accuracies = {"a": 0.8, "b": 0.79, "c": 0.75}
    sizes = {"authors": 30, "sentences": 120, "seeds": seeds}
    return {
        test: {found.system: found for found in parsed(rng, accuracies, test_on=test, **sizes)}
        for test in "xyz"
    }


def test_holm_equals_statsmodels(no_collection):
    @given(st.lists(st.sampled_from([0.0, 0.01, 1.0]) | st.floats(0, 1), min_size=1, max_size=12))
    def check(values):
        assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])

    check()
    assert holm([]) == []


@pytest.mark.parametrize("method", METHODS)
def test_a_family_is_every_pair_on_every_test_set_corrected_together(method, no_collection):
    blocks = family_of(1 if method == "sentence-permutation" else 6)
    family = compare_family(blocks, method)
    assert [t.test_on + t.a + t.b for t in family] == [
        test + pair for test in "xyz" for pair in ("ab", "ac", "bc")
    ]
    expected = multipletests([test.inference.p for test in family], method="holm")[1]
    assert [test.p_holm for test in family] == pytest.approx(expected)
    for test in family:
        a, b = (plain_score(blocks[test.test_on][name]) for name in (test.a, test.b))
        assert test.inference.method == method
        assert test.inference.difference == pytest.approx(a - b)


def test_no_corrected_p_rises_when_a_missing_system_arrives():
    blocks = family_of(6)
    early = compare_family({t: found | {"c": None} for t, found in blocks.items()}, "permutation")
    for before, after in zip(early, compare_family(blocks, "permutation"), strict=True):
        if before.b == "c":
            assert (before.p_holm, before.inference.reason) == (None, "results are missing")
        else:
            assert after.p_holm <= before.p_holm


def test_wilcoxon_pairs_seeds_by_their_number_as_scipy_would():
    a, b = np.array([80, 71, 65, 90, 55, 62]), np.array([70, 72, 60, 75, 58, 50])
    found = compare(runs(a), runs(b[::-1], seeds=range(5, -1, -1)), "wilcoxon")
    assert found.p == pytest.approx(stats.wilcoxon(a, b).pvalue)


def test_wilcoxon_pairs_only_common_seeds_and_declines_too_few():
    a, b, c = runs([5, 7, 99], seeds=[1, 2, 3]), runs([4, 4], seeds=[2, 1]), runs([1], seeds=[3])
    first, second, third = compare_family({"x": {"a": a, "b": b, "c": c}}, "wilcoxon")
    assert (first.inference.difference, first.inference.p) == (2.0, 0.5)
    assert (second.inference.p, second.p_holm, third.inference.difference) == (None, None, None)
    assert "fewer than two seeds" in second.inference.reason


def test_wilcoxon_sees_ties_that_floats_would_hide():
    a, b = np.array([[2], [3], [4], [5], [9]]), np.array([[1], [4], [3], [6], [2]])
    assert compare(block(a, 11), block(b, 11), "wilcoxon").p == (
        compare(block(a, 100), block(b, 100), "wilcoxon").p
    )


@pytest.mark.parametrize(("method", "seeds"), [("permutation", 1), ("sentence-permutation", 2)])
def test_a_method_declines_a_number_of_seeds_that_it_is_not_for(method, seeds):
    found = compare(runs([80] * seeds), runs([70] * seeds), method)
    assert (found.difference, found.p) == (10, None) and found.reason
