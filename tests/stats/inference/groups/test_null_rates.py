"""A small cut of benchmarks/halves/generated.py, with bounds wide enough for its size."""

import numpy as np
import pytest

from benchmarks.halves.corpus import Corpus
from benchmarks.halves.generated import SCENARIOS, simulate
from benchmarks.halves.rates import QUESTIONS
from parsesweep.stats.inference.estimates import Declined, is_absurd
from parsesweep.stats.inference.groups.power import foresee

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "studies"), [("heavy tails", 200), ("four groups", 80)])
def test_findings_hold_their_level_and_see_what_was_foreseen(name, studies):
    scenario = BY_NAME[name]
    rates = simulate(scenario, studies, seed=7)
    corpus = Corpus(scenario, np.random.default_rng(7))
    words = corpus.words.sum(axis=1)
    foreseen = foresee({g: words[corpus.group == n] for n, g in enumerate(scenario.groups)})
    assert rates["any", "claim"] <= 0.1
    for question in QUESTIONS:
        assert rates[question, "declined"] == 0
        assert rates[question, "p ≤ 0.05"] <= 0.11
        assert rates[question, "negligible at +margin"] <= 0.12
        assert 0.65 <= rates[question, "found"] <= 0.95
        assert 0.8 <= rates[question, "stated error"] / rates[question, "true spread"] <= 1.5
    # The other forecasts are set for real parsers, whose noise is not what is assumed here.
    foreseen_gap = foreseen["test-gap"].detectable(0.05 / 3)
    assert foreseen_gap == pytest.approx(rates["test-gap", "detectable"], rel=0.4)


def sizes(words, **design):
    found = foresee({"a": words, "b": words}, **design)
    return np.array([found[question].detectable(0.05 / 3) for question in QUESTIONS])


def test_more_authors_help_every_question_and_more_repeats_not_the_gap():
    usual = sizes([1000] * 40)
    assert (sizes([1000] * 160) < 0.7 * usual).all()
    assert (sizes([1000] * 40, repeats=8) < usual).tolist() == [False, True, True]


def test_one_dominant_author_leaves_nothing_to_see():
    assert is_absurd(sizes([50_000, 500, 500, 500])[0])
    assert not is_absurd(sizes([1000] * 40)[0])


def test_a_group_of_two_authors_is_foreseen_to_be_declined():
    found = foresee({"a": [900] * 9, "b": [900, 900, 0]}, "split", seeds=6)
    assert found == dict.fromkeys(QUESTIONS, Declined("few units", group="b", units=2))
    assert foresee({"all": [900] * 9}) == {}
