"""A small cut of benchmarks/halves/generated.py, with bounds wide enough for its size."""

import numpy as np
import pytest

from benchmarks.halves.corpus import Corpus
from benchmarks.halves.generated import SCENARIOS, simulate
from parsesweep.stats.inference.contrast import Compares
from parsesweep.stats.inference.power import foresee_groups
from tests.stats.blocks import QUESTIONS

BY_NAME = {scenario.name: scenario for scenario in SCENARIOS}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "studies"), [("heavy tails", 150), ("four groups", 60)])
def test_findings_hold_their_level_and_see_what_was_foreseen(name, studies):
    scenario = BY_NAME[name]
    rates = simulate(scenario, studies, seed=7)
    corpus = Corpus(scenario, np.random.default_rng(7))
    words = corpus.words.sum(axis=1)
    by_group = {name: words[corpus.group == n] for n, name in enumerate(scenario.groups)}
    assert rates["any", "claim"] <= 0.1
    for question in QUESTIONS:
        assert rates[question, "declined"] == 0
        assert rates[question, "p ≤ 0.05"] <= 0.11
        assert rates[question, "negligible at +margin"] <= 0.07
        assert 0.65 <= rates[question, "found"] <= 0.95
        assert 0.8 <= rates[question, "stated error"] / rates[question, "true spread"] <= 1.5
    # The other forecasts are set for real parsers, whose noise is not what is assumed here.
    foreseen = foresee_groups(Compares.TEST_GROUPS, by_group, "halves", 4, 1).detectable(0.05 / 3)
    assert foreseen == pytest.approx(rates["test-gap", "detectable"], rel=0.4)
