"""What the plan says before it trains a point of the grid for the second time."""

import pytest

from parsesweep.infra.store.contents import PLAN
from parsesweep.sweeps.execution.retraining import retraining_notes
from tests.sweeps.own_parsers import CLASS, write_parsers
from tests.sweeps.support import cli, invent_results, plan_of, planned_store, write_study

STUDY = """
[treebanks.toy]
generated = { sentences = 300, authors = 40 }
group = "gender"
groups = { female = "F", male = "M" }
[architectures.classy]
python_class = "classy.py:Chain"
[grid]
architecture = ["classy", "graph"]
train_on = "generic"
seed = [1, 2]
"""
AGAIN = "trial(s) will be trained again: "


@pytest.fixture
def store(tmp_path):
    plan, store = planned_store(write_parsers(tmp_path), text=STUDY)
    invent_results(plan, store, lambda axes, gold: [[1] * len(gold)] * 3)
    return store


def notes(store, *overrides, text=STUDY):
    return retraining_notes(plan_of(store.root.parent, *overrides, text=text), store)


def test_new_points_of_the_grid_need_no_reason(store):
    assert notes(store) == notes(store, "grid.seed=[2,3]") == []
    assert notes(store, "grid.dropout=[0.5,0.1]") == []


def test_a_setting_is_named_with_both_values(store):
    said = notes(store, "parsers.graph.dropout=0.1")
    assert said == [f"2 {AGAIN}dropout is now 0.1, and was 0.5."]


def test_the_order_of_groups_is_named_with_the_way_back(store):
    swapped = STUDY.replace('female = "F", male = "M"', 'male = "M", female = "F"')
    (said,) = notes(store, text=swapped)
    assert said.startswith(f"4 {AGAIN}the `groups` of toy are in another order")
    assert "the order female, male keeps the stored results" in said


def test_a_dry_run_names_the_parser_that_got_a_comment(store, tmp_path):
    (tmp_path / "classy.py").write_text(CLASS + "# a comment\n")
    shown = cli("run", write_study(tmp_path, STUDY), "--dry-run", "--out", store.root).out
    assert f"2 {AGAIN}the file that defines classy has changed" in " ".join(shown.split())


def test_a_released_parser_with_modules_is_trained_again_and_told_why(tmp_path):
    (write_parsers(tmp_path) / "classy.py").write_text(f"import helper\n{CLASS}")
    (tmp_path / "helper.py").write_text("side = 'left'\n")
    _, store = planned_store(tmp_path, "grid.architecture=classy", text=STUDY)
    released = store.get_json(PLAN)
    for number, trial in enumerate(released["trials"]):
        trial["key"] = f"released{number}"
        del trial["training"]["definition"]["imports"]
        store.trial(trial["key"]).finish_training({}, lambda model: None)
    store.put_json(PLAN, released)
    (said,) = notes(store)
    assert said.startswith(f"2 {AGAIN}classy has modules of its own")


def test_a_damaged_trial_is_named(store):
    next(store.root.glob("trials/*/trial.json")).write_text("{")
    assert notes(store) == [f"1 {AGAIN}their files in the store are damaged or missing."]
