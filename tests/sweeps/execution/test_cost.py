"""The time and the parameters that trials record."""

import json

import pytest

import parsesweep
from parsesweep.sweeps.execution import meter, one_trial
from parsesweep.sweeps.execution.one_trial import run_trial
from tests.sweeps.support import cli, filled_store, planned_store

ONE = "grid.seed=1", "grid.train_on=female"


def test_a_network_has_its_count_of_parameters_and_the_appendix_says_so(tmp_path, few_figures):
    plan, store = filled_store(tmp_path, *ONE)
    folder = store.trial(plan.trials[0].key)
    network = parsesweep.load_model(folder.model).parser.network
    count = sum(tensor.numel() for tensor in network.parameters.values())
    status = json.loads(cli("status", store.root, "--json").out)
    assert status["costs"][0]["parameters"] == [count, count]
    assert status["cpu_seconds"] > folder.record()["cpu_seconds"] > 0 == status["gpu_seconds"]
    assert f"{count:,}" in cli("status", store.root).out
    paper = parsesweep.report(store.root).page.parent / "paper"
    assert f"transition have {count:,} parameters" in (paper / "cost.tex").read_text()
    assert r"\input{cost}" in (paper / "main.tex").read_text()
    exported = parsesweep.export(store.root, tmp_path / "export")
    assert exported.status.cpu_seconds == status["cpu_seconds"]

    (folder.path / "time.json").unlink()  # as earlier versions left it
    assert parsesweep.status(store.root).cpu_seconds == folder.record()["cpu_seconds"]


def test_failed_attempts_count_and_a_gpu_counts_by_its_share(tmp_path, monkeypatch):
    clock = [0.0]

    def fit(*arguments, **options):
        clock[0] += 8
        raise RuntimeError("it diverged")

    plan, store = planned_store(tmp_path, *ONE)
    with monkeypatch.context() as patch:
        patch.setattr(one_trial, "fit", fit)
        patch.setattr(meter, "_cpu_seconds", lambda: clock[0])
        patch.setattr(meter.time, "monotonic", lambda: clock[0])
        for device in ("cpu", "cuda"):
            with pytest.raises(RuntimeError):
                run_trial(plan.trials[0], store, lambda *point: None, device, gpu_share=0.25)
    status = parsesweep.status(store.root)
    assert (status.cpu_seconds, status.gpu_seconds) == (16, 2)
