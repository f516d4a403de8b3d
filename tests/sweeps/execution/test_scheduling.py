import pytest

import parsesweep
from parsesweep.infra.files import partial_name
from parsesweep.sweeps.execution.devices import cell_of, earlier_devices, mixed_devices
from parsesweep.sweeps.execution.one_trial import run_trial
from parsesweep.sweeps.execution.pruning import Pruner
from parsesweep.sweeps.execution.scheduling import Queue, request_of
from parsesweep.sweeps.plan.completion import status_of
from parsesweep.sweeps.study.file import Resources
from tests.sweeps.processes import runs_of, scores_in
from tests.sweeps.support import cli, filled_store, plan_of, planned_store, write_study

ALL_THREE = "grid.architecture=[transition,graph,pcfgla]", "grid.seed=1", "grid.train_on=male"


@pytest.mark.parametrize(
    ("gpus", "cluster", "share"),
    [("auto", 2, 0.2), ("auto", 0, 0), ("always", 0, 0.2), ("never", 2, 0)],
)
def test_only_networks_ask_for_a_share_of_a_gpu(tmp_path, gpus, cluster, share):
    resources = Resources(threads=3, gpus=gpus, gpu_share=0.2)
    requests = [
        request_of(t, resources, {"GPU": cluster}) for t in plan_of(tmp_path, *ALL_THREE).trials
    ]
    assert requests == [{"cpu": 3, "gpu": amount} for amount in (share, share, 0)]


def test_long_trials_go_first(tmp_path):
    changes = "grid.balance=none", "grid.seed=1", "grid.hidden_layers=[1,200]"
    queue = Queue(plan_of(tmp_path, *changes).trials, Resources())
    trials = [queue.take({})[0] for _ in range(4)]
    order = [(trial.axes["hidden_layers"], trial.axes["train_on"]) for trial in trials]
    assert order == [(200, "male"), (200, "female"), (1, "male"), (1, "female")]


def test_trials_that_wait_for_a_gpu_do_not_hold_up_the_grammars(tmp_path):
    plan = plan_of(tmp_path, "grid.architecture=[graph,pcfgla]", "parsers.graph.epochs=500")
    for cluster, shares in (({"GPU": 1}, [0.25, 0, 0.25, 0]), ({}, [0] * 4)):
        queue = Queue(plan.trials, Resources())
        trials, requests = zip(*(queue.take(cluster) for _ in range(4)), strict=True)
        assert [request["gpu"] for request in requests] == shares
    assert {trial.axes["architecture"] for trial in trials} == {"graph"}


def test_a_trial_asks_for_memory_but_never_for_more_than_a_node_has(tmp_path):
    small, large = plan_of(tmp_path, *ALL_THREE[1:], "grid.hidden_layers=[1,9000000]").trials
    asked = [request_of(trial, Resources(), {"memory": 3e9})["memory"] for trial in (small, large)]
    assert asked == [2**30, 3e9]


@pytest.mark.parametrize(("cores", "gpus"), [(16, "auto"), (4, "auto"), (16, "always")])
def test_cores_beside_a_gpu_take_whole_cells(tmp_path, cores, gpus):
    plan = plan_of(tmp_path, "grid.seed=[1,2,3,4,5,6]", "grid.rare_threshold=[0,1]")
    queue, shares = Queue(plan.trials, Resources(gpus=gpus)), {}
    for _ in plan.trials:
        trial, request = queue.take({"GPU": 1, "CPU": cores})
        shares.setdefault(cell_of(trial), []).append(request["gpu"])
    assert all(found == found[:1] * 6 for found in shares.values())
    expected = {0, 0.25} if (cores, gpus) == (16, "auto") else {0.25}
    assert {found[0] for found in shares.values()} == expected


def test_a_cell_stays_on_its_device_or_the_user_is_told(tmp_path):
    plan, store = planned_store(tmp_path, "grid.train_on=female")
    first, second = plan.trials

    def finish(trial, device):
        store.trial(trial.key).finish_training({"provenance": {"device": device}}, lambda _: None)

    finish(first, "cpu")
    assert (
        Queue([second], Resources(), earlier_devices(plan, store)).take({"GPU": 1})[1]["gpu"] == 0
    )
    assert mixed_devices(plan, store) is None
    finish(second, "cuda")
    assert "train_on=female" in mixed_devices(plan, store)


def test_a_name_cannot_lead_the_output_out_of_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "outside runs/" in cli("run", write_study(tmp_path), "--set=name='../x'").err
    assert [path.name for path in tmp_path.iterdir()] == ["study.toml"]


@pytest.mark.slow
def test_a_run_clears_partial_files_and_says_whose_plan_it_replaces(tmp_path, few_figures):
    plan, store = filled_store(tmp_path, "grid.seed=1")
    folders = store.root, store.trial(plan.trials[0].key).model
    for folder in folders:
        (folder / partial_name("file")).touch()
        (folder / ".mine").touch()
    changes = "--set=grid.seed=1", "--set=grid.train_on=female", "--set=name=other"
    shown = cli("run", write_study(tmp_path), "--out", store.root, *changes).out
    assert "the study 'small' that were here, of whose trials 1 are not" in " ".join(shown.split())
    assert all({p.name for p in f.glob(".*")} - {".lock"} == {".mine"} for f in folders)


def test_a_dry_run_estimates_less_disk_when_only_the_best_are_kept(tmp_path):
    def megabytes(*changes):
        shown = cli(
            "run",
            "demo",
            "--dry-run",
            "--out",
            tmp_path,
            "--set=grid.treebank=head_final",
            *changes,
        ).out
        assert "of CPU time" in shown
        return int(shown.split(" MB of models")[0].split()[-1])

    assert megabytes() == pytest.approx(6 * megabytes("--set=keep=best"), abs=3)


def test_keeping_the_best_drops_the_other_models_and_no_score(tmp_path):
    changes = "grid.seed=[1,2,3]", "grid.train_on=female", "keep=best"
    plan, store = filled_store(tmp_path, *changes)
    before = scores_in(store.root)
    folders = [store.trial(trial.key) for trial in plan.trials]
    dev = [max(point["dev_las"] for point in folder.record()["curve"]) for folder in folders]
    pruner = Pruner(plan, store)
    pruner.ended(plan.trials[0])
    pruner.finish()
    assert [folder.model.exists() for folder in folders] == [
        n == dev.index(max(dev)) for n in range(3)
    ]
    assert status_of(plan, store).done == 3 and scores_in(store.root) == before

    assert parsesweep.sync(store.root) is None
    client, _, runs = runs_of(store.root, "small")
    assert sorted(len(client.list_artifacts(found.info.run_id)) for found in runs) == [0, 0, 1]

    more = (*changes, "evaluation.test_on=[female,male,generic,all]")
    arguments = write_study(tmp_path), "--dry-run", "--out", store.root
    assert "2 to train, 1 only" in cli("run", *arguments, *(f"--set={c}" for c in more)).out
    for trial in planned_store(tmp_path, *more)[0].trials:
        run_trial(trial, store, lambda step, metrics: None)
    assert [score for score in scores_in(store.root) if score[0]["test_on"] != "all"] == before
