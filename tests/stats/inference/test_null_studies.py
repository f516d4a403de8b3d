"""A small cut of benchmarks/null_studies.py, with bounds wide enough for its size."""

import pytest

from benchmarks.null_studies import DESIGNS, simulate

BY_NAME = {design.name: design for design in DESIGNS}


@pytest.mark.parametrize(
    ("design", "authors", "studies"),
    [("five splits", 10, 60), ("39 placebos", 4, 80)],
)
def test_findings_rarely_claim_a_difference_and_mostly_find_the_stated_one(
    design, authors, studies
):
    rates = simulate(BY_NAME[design], authors, studies, seed=7)
    assert rates["any claim"] <= 0.1
    assert rates["declined"] == 0
    assert 0.68 <= rates["found"] <= 0.97


def test_findings_hold_their_level_on_four_authors_where_tests_over_seeds_do_not():
    rates = simulate(BY_NAME["one split, no training-sample effect"], 4, 120, seed=7)
    assert rates["any claim"] <= 0.07
    assert min(rates["wilcoxon"], rates["permutation"]) > 0.15
