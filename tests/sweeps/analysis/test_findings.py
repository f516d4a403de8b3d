"""Findings from invented counts, in which we know what is there."""

import json
import zlib

import numpy as np
import pandas as pd
import pytest

import parsesweep
from parsesweep.sweeps.report.words.statements import statements
from tests.sweeps.support import STUDY, cli, invent_results, planned_store, write_study

pytestmark = pytest.mark.usefixtures("few_figures")

LARGE = (
    "treebanks.toy.generated={sentences=2400,authors=120}",
    "treebanks.toy.min_test_sentences=300",
)


def report_with(tmp_path, accuracy, *changes):
    def draw(axes, sentences):
        rng = np.random.default_rng(zlib.crc32(repr(axes).encode()))
        words = np.array([len(sentence) for sentence in sentences])
        return words, words, rng.binomial(words, accuracy(axes, words))

    plan, store = planned_store(tmp_path, *changes)
    invent_results(plan, store, draw)
    return parsesweep.report(store.root)


def said(report):
    return statements(report.analysis.primary)


def own_group(axes, _):
    return 0.8 + 0.1 * (axes["train_on"] == axes["test_on"] and not axes.get("placebo"))


def test_without_an_effect_the_report_says_what_it_could_have_seen(tmp_path):
    report = report_with(tmp_path, lambda axes, words: 0.8, "design=halves", "repeats=1")
    primary = report.findings.query("primary")
    assert list(primary.question) == ["test-gap", "own-group-advantage", "training-group"]
    for statement, row in zip(said(report), primary.itertuples(), strict=True):
        assert statement.claim.startswith("Any ") and " is under " in statement.claim
        assert f"The study could have seen {row.detectable:.1f}." in statement.evidence
    page = report.page.read_text()
    assert page.index(said(report)[0].claim) < page.index("<table")


def test_one_split_is_unreplicated_and_several_speak_of_training(tmp_path):
    report = report_with(tmp_path, own_group, *LARGE)
    assert set(report.findings.verdict) == {"none"}
    first = said(report)[1]
    assert first.reading == "unreplicated" and 'design = "halves"' in report.warnings[0]
    assert first.claim.startswith("These models parse their own group") and "better" in first.claim
    assert "these models only" in first.evidence

    report = report_with(tmp_path, own_group, *LARGE, "grid.data_seed=[1,2,3]", "grid.seed=1")
    scores = report.results.query("metric == 'las_universal' and test_on != 'generic'")
    means = scores.groupby(scores.train_on == scores.test_on).value.mean()
    advantage = f"{means[True] - means[False]:.2f} LAS better"
    assert said(report)[0].claim.startswith(f"Models parse their own group {advantage}")
    assert "3 splits" in said(report)[0].evidence


def test_a_claim_names_the_better_side_whichever_it_is(tmp_path):
    def accuracy(axes, _):
        better = (
            axes["train_on"] == "male",
            axes["test_on"] == "male",
            axes["architecture"] == "graph",
        )
        return 0.6 + 0.1 * sum(better)

    report = report_with(tmp_path, accuracy, *LARGE, "grid.architecture=[transition,graph]")
    claims = {" ".join(s.claim.split()[:4]) for s in said(report) if "any" not in s.claim.lower()}
    assert {"At equal length, male", "These male-trained models score"} < claims
    assert sum(claim.startswith("graph scores") for claim in claims) == 1
    assert set(report.tests.factor) == {"train_on", "architecture"}


def test_placebo_runs_place_the_real_difference_and_stay_out_of_the_tables(tmp_path):
    changes = "placebo=19", "questions=own-group-advantage", "grid.seed=1"
    report = report_with(tmp_path, own_group, *changes)
    (finding,) = report.findings.query("primary").itertuples()
    assert (finding.basis, finding.placebos, finding.p) == ("placebos", 19, 1 / 20)
    assert "against 19 placebo runs" in said(report)[0].evidence
    assert set(report.results.placebo) == set(range(20)) and "placebo" not in report.tests
    assert len(report.frames["scores-toy-transition"]) == 6
    (figure,) = (figure for figure in report.figures if figure.name.startswith("placebos"))
    placebos, real = figure.panels[0].series
    assert (sum(placebos.y), real.x) == (19, [finding.difference])


def test_a_gap_that_balancing_made_is_flagged_and_is_no_finding(tmp_path):
    changes = ["treebanks.toy.generated={sentences=6000,authors=120}", "grid.seed=1"]
    changes += ["treebanks.toy.min_test_sentences=1000", "grid.train_on=generic"]
    changes += ["grid.balance=[garimella,length-matched]", "grid.data_seed=[1,2]"]
    report = report_with(tmp_path, lambda axes, words: np.maximum(0, 1 - 0.02 * words), *changes)
    rates = report.frames["splits"][["length flagged", "raw gap found", "at equal length found"]]
    assert rates.to_numpy().tolist() == [[2, 2, 0], [0, 0, 0]]
    assert set(report.findings.verdict) == {"none"}
    assert "garimella: balancing makes male sentences" in report.page.read_text()


def test_the_ranking_gives_each_choices_range(tmp_path):
    def accuracy(axes, _):
        return 0.5 + 0.3 * axes["rare_threshold"] + 0.1 * (axes["train_on"] == "male")

    report = report_with(tmp_path, accuracy, *LARGE, "grid.rare_threshold=[0,1]")
    ranking = report.frames["ranking"].set_index("choice")["moves the score by usually"]
    assert list(ranking.index[:2]) == ["rare-word threshold", "training group"]
    assert set(ranking.index[2:]) == {"seed", "test sample", "test group"}
    scores = report.results.query("metric == 'las_universal' and test_on == 'generic'")
    seeds = scores.groupby(["train_on", "rare_threshold"]).value
    assert ranking["seed"] == pytest.approx((seeds.max() - seeds.min()).mean())
    assert pd.Series(ranking.to_numpy()).is_monotonic_decreasing


def test_the_plan_warns_of_too_few_seeds_and_placebos(tmp_path):
    arguments = "run", write_study(tmp_path), "--dry-run", "--out", tmp_path / "out"
    shown = cli(*arguments, "--set=placebo=19").out
    assert "With 2 seed(s), Wilcoxon's test cannot reach p = 0.05: 6 seeds would, and 7" in shown
    assert "19 placebo draws cannot reach significance among 3 question(s): 59 would" in shown
    assert "cannot reach" not in cli(*arguments, "--set=grid.seed=[1,2,3,4,5,6,7]").out


def test_data_check_audits_before_any_training(tmp_path):
    study = write_study(tmp_path, 'split_by = "sentence"\n' + STUDY)
    done = cli("data", "check", study, "--json", "--set=grid.balance=garimella")
    assert set(json.loads(done.out)["toy"]) == {"raw", "garimella", "usage"}
    assert "author(s) are in both train and test" in done.err
    assert "balancing makes male sentences" in done.err and "non-projective" in done.err
