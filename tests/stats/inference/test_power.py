import numpy as np

from parsesweep.stats.inference.estimates import Declined, is_absurd
from parsesweep.stats.inference.power import foresee_groups, foresee_systems
from parsesweep.sweeps.questions.table import GROUP_QUESTIONS
from tests.stats.blocks import QUESTIONS

COMPARES = [GROUP_QUESTIONS[name].compares for name in QUESTIONS]


def sizes(words, repeats=4):
    tests = (foresee_groups(c, {"a": words, "b": words}, "halves", repeats, 1) for c in COMPARES)
    return np.array([test.detectable(0.05 / 3) for test in tests])


def test_more_authors_help_every_question_and_more_repeats_not_the_gap():
    usual = sizes([1000] * 40)
    assert (sizes([1000] * 160) < 0.7 * usual).all()
    assert (sizes([1000] * 40, repeats=8) < usual).tolist() == [False, True, True]


def test_one_dominant_author_leaves_nothing_to_see():
    assert is_absurd(sizes([50_000, 500, 500, 500])[0])
    assert not is_absurd(sizes([1000] * 40)[0])


def test_two_authors_are_foreseen_to_be_declined():
    for compares in COMPARES:
        found = foresee_groups(compares, {"a": [900] * 9, "b": [900, 900, 0]}, "seeds", 1, 6)
        assert found == Declined("few units", group="b", units=2)
    assert foresee_systems([900, 900, 0], 3, 3) == Declined("few units", units=2)
