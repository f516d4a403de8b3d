"""Searches and stages on real stores, with invented counts."""

import json
import re

import numpy as np
import pytest
from scipy import stats

import parsesweep
from benchmarks import stages as null_studies
from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.notes import NoteKind
from parsesweep.sweeps.analysis.stages import Results, next_trials
from parsesweep.sweeps.analysis.study_results import read_study_results
from tests.sweeps.analysis.invented import generator
from tests.sweeps.support import cli, invent_due, invent_results, planned_store

pytestmark = pytest.mark.usefixtures("few_figures")

STUDY = """margin = 1.0
[treebanks.toy]
generated = { sentences = 400, authors = 200 }
[grid]
architecture = ["transition", "graph"]
balance = "none"
train_on = "all"
seed = "auto"
[evaluation]
test_on = "all"
"""
SEARCH = "comparison.budget=4", "grid.seed=[1,2]"


def scores(gain=lambda axes: 0.0, seeds=0.05, text=0.05):
    """Around 70. Seeds differ by `seeds` points, and the systems by `text` on each sentence."""

    def draw(axes, sentences):
        words, system = np.full(len(sentences), 100_000), axes["architecture"]
        score = 70 + gain(axes) + generator(system, axes["seed"]).normal(0, seeds)
        by_text = generator(system, "text", axes.get("placebo")).normal(0, text, len(words))
        right = np.rint(words * (score + by_text - by_text.mean()) / 100)
        return words, right, right

    return draw


def ahead(points):
    return lambda axes: points * (axes["architecture"] == "graph")


def analysed(plan, store):
    return Analysis(read_study_results(plan, store))


def kinds(analysis):
    return [note.kind for note in analysis.notes]


def best_on_dev(axes):
    """The candidate 2 wins on dev data, and would lose on test data."""
    return (axes["candidate"] == 2) * (5 if axes["seed"] == 1000 else -5)


def test_only_the_winner_on_dev_is_trained_again_and_a_larger_budget_adds_only_new_ones(tmp_path):
    plan, store = planned_store(tmp_path, *SEARCH, text=STUDY)
    candidates, winners = invent_due(plan, store, scores(best_on_dev))
    assert len(candidates) == 8 and {trial.axes["seed"] for trial in candidates} == {1000}
    assert [(t.axes["candidate"], t.axes["seed"]) for t in winners] == [(2, 1), (2, 2)] * 2
    report = parsesweep.report(store.root)
    assert (report.status.planned, report.status.done, len(report.dev)) == (12, 12, 8)
    chosen = report.dev.query("chosen")
    assert list(chosen.dropout) == [trial.training["settings"]["dropout"] for trial in winners[::2]]
    table = report.frames["tuning"]
    assert list(table["dev score chosen"]) == pytest.approx([75, 75], abs=0.2)
    assert list(table["test score"]) == pytest.approx([65, 65], abs=0.2)

    plan, store = planned_store(tmp_path, *SEARCH, "comparison.budget=5", text=STUDY)
    (new,) = invent_due(plan, store, scores(best_on_dev))
    assert [trial.axes["candidate"] for trial in new] == [5, 5]


def test_a_winner_need_not_wait_for_another_systems_search(tmp_path):
    plan, store = planned_store(tmp_path, *SEARCH, text=STUDY)
    invent_results(plan, store, scores(), lambda trial: trial not in plan.candidates[:-1])
    due = [(t.axes["architecture"], t.axes["seed"]) for t in next_trials(plan, Results(store))]
    assert due == [("transition", 1), ("transition", 2), ("graph", 1000)]


def test_failed_candidates_are_counted_and_shown_and_the_search_goes_on(tmp_path):
    plan, store = planned_store(tmp_path, *SEARCH, "grid.seed=auto", text=STUDY)
    for trial in plan.candidates:
        if trial.axes["architecture"] == "graph" or trial.axes["candidate"] == 2:
            store.trial(trial.key).fail("it diverged", "")
    _, winners = invent_due(plan, store, scores(lambda axes: axes["candidate"] % 4))
    assert {(t.axes["architecture"], t.axes["candidate"]) for t in winners} == {("transition", 3)}
    report = parsesweep.report(store.root)
    assert report.status.failed == (report.dev.failure == "it diverged").sum() == 5
    assert report.dev.chosen.sum() == 1 and list(report.findings.reading) == ["declined"]
    assert "5 trials failed" in str(report.screen)


def test_tune_takes_the_same_path_also_for_a_choice_after_training(tmp_path):
    changes = "grid.architecture=pcfgla", "grid.seed=[1,2]", "grid.cycles=[1,2]"
    changes += "evaluation.tags=[own,gold]", "comparison.tune=[cycles,tags]"
    plan, _ = planned_store(tmp_path, *changes, text=STUDY)
    assert [(t.axes["cycles"], len(t.evaluations)) for t in plan.candidates] == [(1, 2), (2, 2)]


def test_a_store_that_tuned_on_its_test_seeds_opens_and_then_trains_only_candidates(tmp_path):
    changes = "grid.seed=[1,2]", "grid.dropout=[0.1,0.2]", "comparison.tune=dropout"
    plan, store = planned_store(tmp_path, *changes, text=STUDY)
    old = store.get_json("plan.json")
    dev = next(t["evaluations"] for t in old["trials"] if t["axes"]["seed"] == 1000)
    old["trials"] = [t for t in old["trials"] if t["axes"]["seed"] != 1000]
    for trial in old["trials"]:
        trial["evaluations"] += dev
    del old["searches"], old["staged"], old["look"], old["comparison"]["budget"]
    store.put_json("plan.json", old)
    draw = scores(lambda axes: 10 * axes["dropout"])
    invent_results(type(plan).load(store), store, draw)
    report = parsesweep.report(store.root)
    assert report.status.done == 8 and set(report.dev.query("chosen").dropout) == {0.2}
    assert NoteKind.SAME_SEEDS in kinds(report.analysis)
    assert invent_due(plan, store, draw) == [plan.candidates]


@pytest.mark.parametrize(
    ("draw", "seeds", "reading", "note"),
    [
        (scores(ahead(3)), 3, "difference", None),
        (scores(), 3, "negligible", None),
        (scores(ahead(0.5), text=9), 3, "inconclusive", NoteKind.NEEDS_TEXT),
        (scores(ahead(1.5), seeds=1), 10, "difference", None),
        (scores(seeds=4), 5, "inconclusive", NoteKind.NEEDS_RUNS),
    ],
)
def test_seeds_are_added_until_decided_or_hopeless(tmp_path, draw, seeds, reading, note):
    plan, store = planned_store(tmp_path, text=STUDY)
    saved = store.get_json("plan.json")
    added = [len(batch) // 2 for batch in invent_due(plan, store, draw)]
    analysis = analysed(plan, store)
    assert (sum(added), analysis.primary[0].reading) == (seeds, reading)
    assert added == [3, 2, 5][: len(added)] and kinds(analysis) == [note] * bool(note)
    status = parsesweep.status(store.root)
    assert status.planned == status.done == 2 * seeds and store.get_json("plan.json") == saved


def test_a_look_spends_only_its_share_of_the_error_rate(tmp_path):
    plan, store = planned_store(tmp_path, text=STUDY)
    invent_due(plan, store, scores(ahead(3), seeds=0.3))
    (staged,) = analysed(plan, store).primary
    (fixed,) = analysed(*planned_store(tmp_path, "grid.seed=[1,2,3]", text=STUDY)).primary
    test = fixed.evidence.test
    assert staged.p_holm == pytest.approx(fixed.p / 0.15) and staged.level == fixed.level
    expected = stats.t.interval(1 - 0.05 * 0.15, test.degrees, test.difference, test.error)
    assert staged.interval == pytest.approx(expected)


def test_no_verdict_rests_on_runs_between_two_looks(tmp_path):
    plan, store = planned_store(tmp_path, text=STUDY)
    draw, seen = scores(ahead(1.5), seeds=1), []
    for seed in range(1, 7):
        invent_results(plan, store, draw, lambda trial, seed=seed: trial.axes["seed"] != seed)
        analysis = analysed(plan, store)
        seen.append((analysis.primary[0].evidence.runs // 2, analysis.study.status.planned // 2))
    assert seen == [(0, 3), (0, 3), (3, 5), (3, 5), (5, 10), (5, 10)]
    assert "rest on 5 seeds until every system has 10" in str(parsesweep.report(store.root).screen)


def test_runs_that_a_store_has_already_do_not_move_the_stop(tmp_path):
    plan, store = planned_store(tmp_path, text=STUDY)
    invent_results(plan, store, scores(ahead(3)))
    assert analysed(plan, store).primary[0].evidence.runs == 6


def test_halves_stop_after_four_repeats_and_the_methods_say_so(tmp_path):
    text = 'design = "halves"\nrepeats = "auto"\n' + STUDY[: STUDY.index("seed =")]
    plan, store = planned_store(tmp_path, "questions=architecture", text=text)
    assert list(map(len, invent_due(plan, store, scores(ahead(3))))) == [16]
    report = parsesweep.report(store.root)
    methods = (report.page.parent / "methods.md").read_text()
    assert "in 4 random deals" in methods and "after 4, 8 and 16" in methods
    assert list(report.findings.query("primary").reading) == ["difference"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "candidates"),
    [
        (["folds=2", "grid.seed=auto"], 2 * 3),
        (["grid.data_seed=[1,2]", "grid.seed=auto", "grid.train_sentences=[20,40]"], 2 * 3 * 2),
        (["design=halves", "repeats=1", "placebo=19", "questions=own-group-advantage"], 2 * 2),
    ],
)
def test_a_search_of_any_design_trains_each_candidate_once_for_each_group(
    tmp_path, changes, candidates
):
    text = STUDY[: STUDY.index("[grid]")] + '[grid]\narchitecture = "graph"\n'
    plan, store = planned_store(tmp_path, "comparison.budget=2", *changes, text=text)
    first, *rest = invent_due(plan, store, scores(best_on_dev, text=9))
    assert first == plan.candidates and len(first) == candidates
    assert {trial.axes["candidate"] for batch in rest for trial in batch} == {2}
    report = parsesweep.report(store.root, slices=False)
    assert report.status.done == report.status.planned and report.findings.p.notna().any()
    assert set(report.dev.query("chosen").candidate) == {2}


def test_a_dry_run_gives_the_least_and_the_most(tmp_path):
    plan, store = planned_store(tmp_path, "comparison.budget=4", text=STUDY)

    def to_train():
        arguments = "--set", "comparison.budget=4", "--out", store.root, "--dry-run"
        printed = cli("run", tmp_path / "study.toml", *arguments).out
        return re.findall(r"(?m)^(At least |At most |)\d+ trials in .* (\d+) to train", printed)

    assert to_train() == [("At least ", "14"), ("At most ", "28")]
    invent_due(plan, store, scores(ahead(3)))
    assert to_train() == [("", "0")]


def test_export_and_clean_keep_the_search_and_the_findings(tmp_path):
    for budget in (1, 4):
        plan, store = planned_store(tmp_path, f"comparison.budget={budget}", text=STUDY)
        assert parsesweep.clean(store.root).trials == 0
        invent_due(plan, store, scores(lambda axes: best_on_dev(axes) + ahead(1.5)(axes), seeds=1))
    before = parsesweep.report(store.root)
    assert parsesweep.clean(store.root).trials == 20  # the runs of the first winners
    assert next_trials(plan, Results(store)) == []
    exported = parsesweep.export(store.root, tmp_path / "export")
    after = parsesweep.report(exported.folder)
    assert after.findings.equals(before.findings) and after.dev.equals(before.dev)
    assert json.loads(cli("status", exported.folder, "--json").out)["done"] == 28


@pytest.mark.slow
def test_null_studies_with_an_unequal_search_seldom_claim():
    scenario = null_studies.Scenario(seed=0.8, tried=8)
    plan, rng = null_studies.plan_for(scenario), np.random.default_rng(0)
    found = [
        null_studies.findings_of(plan, null_studies.GeneratedResults(scenario, 0.0, rng))[0][0]
        for _ in range(30)
    ]
    assert sum(finding.reading == "difference" for finding in found) <= 3
    assert abs(np.mean([finding.difference for finding in found])) < 0.25
