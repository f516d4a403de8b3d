"""Sentences and tables say no more than their findings do."""

import re

from parsesweep.sweeps.analysis.analyse import analyse
from parsesweep.sweeps.plan.comparison import Comparison
from parsesweep.sweeps.report.sections.score_tables import (
    abridged,
    primary_table,
    systems_table,
    tuning_sentence,
)
from parsesweep.sweeps.report.words.claims import claim_of
from parsesweep.sweeps.report.words.grouping import by_question
from parsesweep.sweeps.report.words.headlines import _nowhere, headlines
from tests.sweeps.analysis.invented import grid, study

TWO_PLACES = {"treebank": ["a", "b"], "rare_threshold": [0, 1]}


def test_a_bound_for_several_places_is_not_that_of_two_equal_systems():
    results = grid(lambda axes: 100 if axes["treebank"] == "a" else 80, **TWO_PLACES)
    equal, noisy = (f for f in analyse(study(results)).primary if not f.across)
    assert equal.bound == 0 and noisy.bound > 0.1
    assert float(re.search(r"under ([\d.]+)", _nowhere([equal, noisy]).text)[1]) > noisy.bound


def test_a_bound_from_single_runs_speaks_of_those_runs():
    (finding,) = analyse(study(grid(lambda _: 80, rare_threshold=[0, 1], seed=[1]))).primary
    assert " in these runs is under " in claim_of(finding)


def test_a_bound_among_three_groups_is_not_stated_for_two_of_them():
    results = grid(lambda _: 80, test_on=["x", "y", "z"])
    (finding,) = analyse(study(results)).primary
    assert claim_of(finding).startswith("Any gap between one group and the rest")


def test_a_finding_names_the_value_at_which_another_compared_axis_is_held():
    results = grid(lambda _: 80, architecture=["transition", "graph"], rare_threshold=[0, 1])
    analysis = analyse(study(results, comparison=Comparison({"rare_threshold": 0})))
    _, held = headlines(by_question(analysis), ())
    assert held.text.startswith("With rare-word threshold 0, ") and "graph" in held.text


def test_results_out_of_domain_are_kept_apart_from_the_mean():
    results = grid(
        lambda axes: 70 + 20 * axes["rare_threshold"],
        test_treebank=["a", "b", "c", "d"],
        **TWO_PLACES,
    )
    analysis = analyse(study(results))
    table = abridged(systems_table(analysis.system_scores[0]), 6, 8)
    assert [row[0].text for row in table.rows][:4] == ["a", "b", "Macro-average", "a → b"]
    *_, home, abroad = primary_table(by_question(analysis)).notes
    assert "of 2 treebanks" in home and "of 6 tests out of domain" in abroad


def test_one_groups_text_does_not_decide_which_group_is_better_to_train_on():
    def own_advantage(axes):
        return 80 + 9 * (axes["train_on"] == axes["test_on"])

    assert not analyse(study(grid(own_advantage, train_on=["x", "y"], test_on=["x"]))).primary
    results = grid(own_advantage, train_on=["x", "y"], test_on=["x", "generic"])
    (finding,) = analyse(study(results)).primary
    assert finding.question.name == "training-group" and abs(finding.estimate) < 2


def test_a_value_without_dev_scores_is_not_said_to_have_won():
    results = grid(lambda _: 80, learning_rate=[0.1, 0.2])
    analysis = analyse(study(results, comparison=Comparison(tune=("learning_rate",))))
    assert analysis.tuned and not tuning_sentence(analysis.tuned)
