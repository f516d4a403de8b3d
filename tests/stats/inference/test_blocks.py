import pytest

from tests.stats.blocks import block


def test_counts_are_summed_before_they_are_divided():
    assert block([[1, 0], [1, 9]], [1, 9]).scores.tolist() == [10, 100]


def test_unequal_units_are_worth_fewer_equal_ones():
    assert block([1, 2, 3, 4]).effective_units == 4
    assert block([0, 0, 0], [1, 1, 8]).effective_units == pytest.approx(100 / 66)
    assert block([0], [0]).effective_units == 0
