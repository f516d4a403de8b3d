"""Plans for repeated halves, tuning, learning curves and tests out of domain."""

import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.datasets.readers.conll import format_conll
from parsesweep.datasets.sampling.packing import unpack
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import planned_points, read_results
from tests.sweeps.support import NETWORK, filled_store, plan_of, planned_store

BARE = f"""
[treebanks.toy]
generated = {{ sentences = 300, authors = 24 }}

[grid]
architecture = "transition"

[parsers.transition]
{NETWORK.replace("learning_rate = 0.02", "")}
"""
ONE_MODEL = ("grid.seed=1", "grid.train_on=all", "evaluation.test_on=all")


def sentences(store, digest):
    return unpack(store.get_data(digest))


@pytest.mark.parametrize("architecture", ["transition", "pcfgla"])
def test_halves_plan_a_model_per_group_half_and_repeat_with_the_repeats_seed(
    tmp_path, architecture
):
    chosen = ("design=halves", f"grid.architecture={architecture}")
    plan, store = planned_store(tmp_path, *chosen, text=BARE)
    assert len({trial.key for trial in plan.trials}) == len(plan.trials) == 16
    for trial in plan.trials:
        assert trial.training["settings"]["seed"] == trial.axes["seed"] == trial.axes["data_repeat"]
        assert [e.axes["test_on"] for e in trial.evaluations] == ["female", "male"]
    assert Plan.load(store).design == "halves"
    assert [len(words) for words in plan.treebanks["toy"]["unit_words"].values()] == [6, 18]


def test_more_repeats_of_halves_are_fresh_deals_under_each_listed_seed(tmp_path):
    plan = plan_of(tmp_path, "design=halves", "repeats=2", "grid.seed=[7,8]", text=BARE)
    assert len({trial.training["train"] for trial in plan.trials}) == 8
    assert [trial.axes["seed"] for trial in plan.trials] == [7, 8] * 8


def test_tuning_scores_the_dev_set_apart_from_the_results_and_changes_no_key(tmp_path):
    rates = (*ONE_MODEL, "grid.learning_rate=[0.01,0.02]")
    plan, store = filled_store(tmp_path, *rates, "comparison.tune=learning_rate", text=BARE)
    assert [t.key for t in plan.tested] == [
        t.key for t in plan_of(tmp_path, *rates, text=BARE).trials
    ]
    assert len(read_results(plan, store)) == len(planned_points(plan)) == 2
    for trial, result in zip(plan.candidates, read_results(plan, store, "dev"), strict=True):
        curve = store.trial(trial.key).record()["curve"]
        assert result.metrics["las"] == pytest.approx(max(point["dev_las"] for point in curve))
    assert Plan.load(store).comparison == plan.comparison


def test_learning_curves_have_nested_samples_and_no_point_beyond_the_data(tmp_path):
    plan, store = planned_store(tmp_path, *ONE_MODEL, "grid.train_sentences=[10,40,900]", text=BARE)
    small, large = (sentences(store, trial.training["train"]) for trial in plan.trials)
    assert (len(small), len(large)) == (10, 40) and all(s in large for s in small)
    assert len({trial.evaluations[0].test for trial in plan.trials}) == 1
    assert plan.left_out == ["train_sentences = 900 on toy: it has fewer"]


@pytest.mark.parametrize(
    "design", [("folds=3", *ONE_MODEL), ("design=halves", "grid.train_on=all")]
)
def test_a_size_that_only_some_folds_or_halves_reach_is_left_out_of_all(tmp_path, design):
    design += ("grid.balance=none",)
    whole = plan_of(tmp_path, *design, text=BARE)
    sizes = [split["train"]["all"]["sentences"] for split in whole.treebanks["toy"]["splits"]]
    assert min(sizes) < max(sizes)
    curve = f"grid.train_sentences={[min(sizes), max(sizes)]}"
    plan = plan_of(tmp_path, *design, curve, text=BARE)
    assert [trial.axes["train_sentences"] for trial in plan.trials] == [min(sizes)] * len(sizes)


def test_halves_of_given_files_say_what_was_dealt(tmp_path):
    for seed, part in enumerate(("train", "test")):
        trees = generate(GeneratedSettings(sentences=30, authors=10, seed=seed))
        (tmp_path / f"{part}.conllu").write_text("".join(map(format_conll, trees)))
    text = '[treebanks.toy]\ntrain = "train.conllu"\ntest = "test.conllu"\nauthor = "author"\n'
    for design, unit in {"split": "the given files", "halves": "author"}.items():
        plan = plan_of(tmp_path, f"design={design}", "grid.architecture=graph", text=text)
        assert plan.treebanks["toy"]["split_by"] == unit


def test_a_test_treebank_is_scored_by_the_same_models(tmp_path):
    other = generate(GeneratedSettings(sentences=20, authors=4, seed=9))
    (tmp_path / "other.conllu").write_text("".join(map(format_conll, other)))
    given = (*ONE_MODEL, "treebanks.other.test=other.conllu")
    alone = plan_of(tmp_path, *given, text=BARE)
    assert "no `test_treebanks` names it" in alone.left_out[0]
    plan, store = planned_store(tmp_path, *given, "treebanks.toy.test_treebanks=other", text=BARE)
    (trial,) = plan.trials
    home, abroad = trial.evaluations
    assert (trial.key, home.key) == (alone.trials[0].key, alone.trials[0].evaluations[0].key)
    assert [e.axes["test_treebank"] for e in trial.evaluations] == ["toy", "other"]
    assert [s.heads for s in sentences(store, abroad.test)] == [s.heads for s in other]
    assert list(plan.treebanks["other"]["sha256"]) == ["other.conllu"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("repeats=3", "belongs to repeated halves"),
        ("design=halves folds=3", "cannot go with repeated halves"),
        ("design=halves grid.data_seed=[1,2]", "raise `repeats`"),
        ("design=halves evaluation.test_on=generic", "no test set in repeated halves"),
        ("margin=0", "must lie between"),
        ("metric=LAS", "Did you mean 'las_universal'"),
        ("metric=mlas", "have no score 'mlas'"),
        ("metric=f1", "no metric of dependency trees"),
        ("questions=rare_treshold", "Did you mean 'rare_threshold'"),
        ("comparison.baseline.rare_threshold=3", "no trial has rare_threshold = 3"),
        ("comparison.baseline.seed=1", "the grid does not vary"),
        ("comparison.tune=hidden_dim", "the grid does not vary"),
        (
            "comparison.tune=rare_threshold comparison.baseline.rare_threshold=0",
            "tuned or compared",
        ),
        ("treebanks.toy.test_treebanks=toy", "no other treebank"),
        ("grid.train_sentences=[9] treebanks.toy.train_sentences=9", "also a grid axis"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_its_cause(tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, *overrides.split(), text=BARE)


@pytest.mark.parametrize(
    "overrides",
    [
        [f"grid.seed={list(range(600))}", f"grid.data_seed={list(range(100))}"],
        ["placebo=60000"],
        ["placebo=9000", "exclude=[{train_on='generic'}]"],
        ["folds=1000000000"],
    ],
)
def test_a_grid_past_the_limit_is_refused_before_any_sample_is_drawn(
    tmp_path, monkeypatch, overrides
):
    monkeypatch.delattr("parsesweep.sweeps.study.planner.samples_of")
    with pytest.raises(InputError, match="over 100,000 trials"):
        plan_of(tmp_path, *overrides, text=BARE)
