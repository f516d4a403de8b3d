import pytest

from parsesweep.stats.inference.contrasts import estimate
from parsesweep.stats.inference.questions import RAW_GAP, askable, contrast_of, evidence_for
from tests.stats.blocks import block, scored

NAMES = ["f", "m", "generic"]
SCORES = {"f": (80, 70, 76), "m": (77, 75, 74), "generic": (79, 72, 75)}


def split(shift=0, seeds=1, without=()):
    """`shift` is added to the f model on the f test set."""
    return {
        (system, test): scored([[score + shift * (system == test == "f")] * 3] * seeds)
        for system, scores in SCORES.items()
        for test, score in zip(NAMES, scores, strict=True)
        if (system, test) not in without
    }


@pytest.mark.parametrize(
    ("systems", "tests", "kinds"),
    [
        (NAMES, NAMES, [RAW_GAP, "test-gap", "own-group-advantage", "training-group"]),
        (["f", "m"], ["f", "m"], [RAW_GAP, "test-gap", "own-group-advantage"]),
        (["generic"], NAMES, [RAW_GAP, "test-gap"]),
        (["f", "m"], ["all"], ["training-group"]),
        (["all"], ["all"], []),
    ],
)
def test_a_design_asks_only_what_its_sets_can_answer(systems, tests, kinds):
    assert askable(systems, tests) == [(kind, "f", "m") for kind in kinds]


def test_three_groups_ask_every_question_of_every_pair():
    assert len(set(askable(list("abc"), [*"abc", "all"]))) == 4 * 3


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (RAW_GAP, (10 + 2 + 7) / 3),
        ("test-gap", (10 + 2 + 7) / 3),
        ("own-group-advantage", ((80 - 77) + (75 - 70)) / 2),
        ("training-group", 76 - 74),
    ],
)
def test_each_question_is_its_sum_of_scores(kind, expected):
    assert estimate(contrast_of((kind, "f", "m"), split(), NAMES, NAMES)) == pytest.approx(expected)


def test_only_the_test_gap_holds_length_equal():
    blocks = {("all", "f"): block([2, 2, 4], [2, 2, 8]), ("all", "m"): block([2, 4, 4], [2, 8, 8])}
    raw, equal = (
        estimate(contrast_of((kind, "f", "m"), blocks, ["all"], ["f", "m"]))
        for kind in (RAW_GAP, "test-gap")
    )
    assert (raw, equal) == pytest.approx((100 * (8 / 12 - 10 / 18), 0))


def test_evidence_is_the_mean_of_the_splits_that_are_complete():
    asked, late = ("own-group-advantage", "f", "m"), split(20, without=[("m", "m")])
    found = evidence_for(asked, [split(), late, split(4)], [], NAMES, NAMES)
    assert estimate(found.contrast) == pytest.approx(5)
    assert evidence_for(asked, [late], [[split()]], NAMES, NAMES).contrast is None


def test_placebo_draws_with_other_numbers_of_seeds_or_splits_are_left_out():
    late = split(seeds=2, without=[("m", "m")])
    draws = [[split(2, seeds=2)], [split(4)], [split(6, seeds=2)] * 2, [late], [split(8, seeds=2)]]
    found = evidence_for(("own-group-advantage", "f", "m"), [split(seeds=2)], draws, NAMES, NAMES)
    assert found.placebos == pytest.approx([5, 8])


def test_a_placebo_draw_without_a_common_length_is_no_zero():
    def draw(length):
        return [{("all", "f"): block([1], [2]), ("all", "m"): block([2], [length])}]

    found = evidence_for(("test-gap", "f", "m"), draw(2), [draw(9), draw(2)], ["all"], ["f", "m"])
    assert found.placebos == [-50]
