"""Sentences and tables say no more than their findings do."""

import dataclasses
import re

import pytest

from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.study_results import read_study_results
from parsesweep.sweeps.report.sections.score_tables import (
    abridged,
    primary_table,
    systems_table,
)
from parsesweep.sweeps.report.words.claims import bound_of, claim_of
from parsesweep.sweeps.report.words.grouping import by_question
from parsesweep.sweeps.report.words.headlines import _nowhere, headlines
from parsesweep.sweeps.report.words.search import tuning_sentence
from tests.sweeps.report.invented import SETTINGS, store_of, write_treebanks

THRESHOLDS = "grid.rare_threshold=[0,1]"


@pytest.fixture
def analysed(tmp_path):
    def analysis(accuracy, *changes, treebanks=1, genres=0, **options):
        text = SETTINGS + write_treebanks(tmp_path, treebanks, genres, 120 * max(1, genres))
        stored = store_of(tmp_path, text, lambda axes, _: accuracy(axes), *changes, **options)
        return Analysis(read_study_results(*stored))

    return analysis


def test_a_bound_for_several_places_is_not_that_of_two_equal_systems(analysed):
    analysis = analysed(
        lambda axes: 1 if axes["treebank"] == "t1" else 0.8, THRESHOLDS, treebanks=2
    )
    equal, noisy = (finding for finding in analysis.primary if not finding.across)
    assert equal.bound == 0 and noisy.bound == max(map(abs, noisy.interval)) > 0.1
    assert float(re.search(r"under ([\d.]+)", _nowhere([equal, noisy]).text)[1]) > noisy.bound


@pytest.mark.parametrize("gain", [0, 0.1])
def test_single_runs_show_neither_a_difference_nor_a_bound(analysed, gain):
    analysis = analysed(lambda a: 0.8 + gain * a["rare_threshold"], THRESHOLDS, "grid.seed=1")
    (finding,) = analysis.primary
    assert (finding.reading, finding.bound) == ("unreplicated", None)
    assert re.fullmatch(r"In these runs, .* from luck in training", claim_of(finding))


def test_one_training_sample_a_group_is_not_made_up_for_by_seeds(analysed):
    analysis = analysed(lambda axes: 0.8 + 0.05 * (axes["train_on"] == "genre0"), genres=2)
    (finding,) = (one for one in analysis.primary if one.question.name == "training-group")
    assert finding.reading == "unreplicated" and "one training sample" in claim_of(finding)


def test_a_bound_among_three_groups_is_not_stated_for_two_of_them(analysed):
    (finding,) = analysed(
        lambda _: 0.8, "grid.train_on=all", "design=halves", "repeats=2", genres=3
    ).primary
    assert claim_of(finding).startswith("Any gap between one group and the rest")


def test_a_finding_names_the_value_at_which_another_compared_axis_is_held(analysed):
    changes = "grid.architecture=[transition,graph]", "comparison.baseline={rare_threshold=0}"
    _, held = headlines(by_question(analysed(lambda _: 0.8, THRESHOLDS, *changes)), ())
    assert held.text.startswith("With rare-word threshold 0, ") and "graph" in held.text


def test_results_out_of_domain_are_kept_apart_from_the_mean(analysed):
    changes = [THRESHOLDS, "grid.treebank=[t1,t2]"]
    changes += ["treebanks.t1.test_treebanks=[t2,t3,t4]", "treebanks.t2.test_treebanks=[t1,t3,t4]"]
    analysis = analysed(lambda axes: 0.7 + 0.2 * axes["rare_threshold"], *changes, treebanks=4)
    table = abridged(systems_table(analysis.system_scores[0]), 6, 8)
    assert [row[0].text for row in table.rows][:4] == ["t1", "t2", "Macro-average", "t1 → t2"]
    *_, home, abroad = primary_table(by_question(analysis)).notes
    assert "of 2 treebanks" in home and "of 6 tests out of domain" in abroad


@pytest.mark.parametrize(("tests", "findings"), [("genre0", 0), ("[genre0,generic]", 1)])
def test_one_groups_text_does_not_decide_which_is_better_to_train_on(analysed, tests, findings):
    def own_advantage(axes):
        return 0.8 + 0.09 * (axes["train_on"] == axes["test_on"])

    primary = analysed(own_advantage, f"evaluation.test_on={tests}", genres=2).primary
    assert [finding.question.name for finding in primary] == ["training-group"] * findings
    assert all(abs(finding.difference) < 2 for finding in primary)


def test_a_value_without_dev_scores_is_not_said_to_have_won(analysed):
    changes = "grid.learning_rate=[0.1,0.2]", "comparison.tune=[learning_rate]"
    analysis = analysed(lambda _: 0.8, *changes, skip=lambda trial: True)
    assert analysis.tuned and not tuning_sentence(analysis.study.plan, analysis.tuned)


def test_a_bound_within_the_margin_is_not_rounded_across_it(analysed):
    (finding,) = analysed(lambda axes: 0.8, THRESHOLDS, "margin=0.25").primary
    said = [bound_of(dataclasses.replace(finding, bound=bound)) for bound in (0.12, 0.21, 0.26)]
    assert said == ["0.2 LAS", "0.25 LAS", "0.3 LAS"]
