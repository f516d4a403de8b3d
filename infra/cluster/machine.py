"""The CPUs and memory that this process may use, which are often less than the machine has.

joblib and Ray read only the topmost control group, and so miss the limits that SLURM and systemd
set on a job's own.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_BYTES_BESIDE_TRIALS = 2**30


def usable_cpus() -> int:
    """The least of what affinity, control groups and a SLURM allocation allow."""
    limits: list[float] = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    for group in _groups("cpu"):
        quota = _numbers(group / "cpu.max")
        quota = quota or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        limits += [quota[0] / quota[1]] if len(quota) == 2 else []
    limits += _allocated("SLURM_CPUS_ON_NODE")
    return max(1, int(min(limits)))


def usable_memory() -> int:
    """In bytes: what is free now, within the limits of control groups and of SLURM."""
    limits = [psutil.virtual_memory().available]
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    cpus = (_allocated("SLURM_CPUS_ON_NODE") or [usable_cpus()])[0]
    megabytes = _allocated("SLURM_MEM_PER_NODE") + [
        each * cpus for each in _allocated("SLURM_MEM_PER_CPU")
    ]
    return int(min(limits + [amount * 2**20 for amount in megabytes]))


def memory_for_trials() -> int:
    """What is left beside Ray's own processes and the driver; never nothing."""
    return max(usable_memory() - _BYTES_BESIDE_TRIALS, _BYTES_BESIDE_TRIALS // 4)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups and all above them, as a limit on any of them holds."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2, or version 1
            group = Path(name.lstrip("/"))
            yield from (_GROUPS / controllers / above for above in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """Nothing where a file is missing or sets no limit, which it writes as `max` or -1."""
    try:
        words = [word for file in files for word in file.read_text().split()]
    except OSError:
        return []
    return list(map(int, words)) if all(map(str.isdigit, words)) else []


def _allocated(variable: str) -> list[int]:
    """SLURM writes 0 for all that the node has."""
    value = os.environ.get(variable, "")
    return [int(value)] if value.isdigit() and int(value) else []
