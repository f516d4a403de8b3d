"""The machine that we are given: its CPUs, its memory, and a Ray that is slow to start."""

import os
import signal
import subprocess
import sys

import pytest

from parsesweep.infra.cluster import machine, patience, session
from parsesweep.infra.errors import InputError, Stopped
from parsesweep.infra.processes import terminable

GIGABYTE = 2**30


@pytest.fixture
def node(tmp_path, monkeypatch):
    """Makes a node of 64 cores whose control groups have these files."""
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def make(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return make


@pytest.mark.skipif(sys.platform != "linux", reason="needs taskset")
def test_only_the_cores_of_the_affinity_count():
    code = "from parsesweep.infra.cluster.machine import usable_cpus; print(usable_cpus())"
    command = ["taskset", "-c", str(min(os.sched_getaffinity(0))), sys.executable, "-c", code]
    assert subprocess.check_output(command, text=True) == "1\n"


@pytest.mark.parametrize(
    "files",
    [
        {
            "own": "0::/job/step",
            "job/step/cpu.max": "max 100000",
            "job/step/memory.max": "max",
            "job/cpu.max": "350000 100000",
            "job/memory.max": GIGABYTE // 8,
        },
        {
            "own": "4:memory:/job\n2:cpu,cpuacct:/job\n1:name=systemd:/",
            "cpu,cpuacct/job/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/job/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/cpu.cfs_quota_us": 300000,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "memory/job/memory.limit_in_bytes": GIGABYTE // 8,
        },
    ],
)
def test_a_limit_on_any_control_group_above_us_holds(node, files):
    node(files)
    assert (machine.usable_cpus(), machine.usable_memory()) == (3, GIGABYTE // 8)


def test_a_slurm_allocation_holds_even_where_nothing_enforces_it(node, monkeypatch):
    assert machine.usable_cpus() == 64
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "0")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "32")
    assert (machine.usable_cpus(), machine.usable_memory()) == (4, GIGABYTE // 8)


def test_a_ray_client_address_is_refused_with_the_way_that_works(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:10001")
    with pytest.raises(InputError, match="ray job submit"):
        session.cluster_address(None)


@pytest.mark.slow
def test_a_start_that_times_out_is_tried_again_and_then_explained(node, monkeypatch):
    import ray

    starts = []

    def start(address, **settings):
        starts.append(settings | {"folder": os.environ["RAY_TMPDIR"]})
        signal.signal(signal.SIGTERM, lambda *_: os.abort())
        if len(starts) != 3:
            raise Exception("The current node timed out during startup. This could happen...")

    monkeypatch.setattr(ray, "init", start)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    with terminable(), session.ray_session(None):
        assert signal.getsignal(signal.SIGTERM) is signal.default_int_handler
    assert starts[-1]["num_cpus"] == 4
    with pytest.raises(Stopped, match=r"3 tries \(.*timed out during startup\)"):
        session.ray_session(None).__enter__()
    assert not any(os.path.exists(settings["folder"]) for settings in starts)


def test_a_ray_that_no_longer_takes_our_figure_for_memory_starts_without(monkeypatch):
    import ray

    starts = []

    def start(address, **settings):
        if "_memory" in settings:
            raise RuntimeError("Unknown keyword argument(s): _memory")
        starts.append(settings["num_cpus"])

    monkeypatch.setattr(ray, "init", start)
    with session.ray_session(None, 3):
        assert starts == [3]


def test_a_ray_with_other_insides_starts_its_nodes_in_its_own_way(monkeypatch):
    from ray._private import services

    monkeypatch.setattr(services, "start_raylet", usual := lambda node_id, port=0: (node_id, port))
    with patience.agents_on_chosen_ports():
        assert services.start_raylet("a") == ("a", 0)
    monkeypatch.setitem(sys.modules, "ray._private.services", None)
    with patience.agents_on_chosen_ports():
        assert services.start_raylet is usual
