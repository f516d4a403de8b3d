"""Which device trained what. A GPU and a CPU round differently, so a cell's seeds share one."""

from collections import defaultdict

from ...infra.store.contents import Store
from ...parsers.devices import device_fault
from ..plan.axes import Cell, Role, axes_with, without
from ..plan.plan import Plan
from ..plan.trial import Trial


def device_of_this_worker() -> tuple[str, str | None]:
    """With the reason, if Ray has granted a GPU and it is the CPU all the same.

    Ray shows its GPUs to every trial; only those count that it granted and that work.
    """
    import ray

    fault = device_fault("cuda") if ray.get_gpu_ids() else None
    return "cuda" if ray.get_gpu_ids() and not fault else "cpu", fault


def fallback_notice(host: str, fault: str) -> str:
    return f"Torch cannot use the GPU of {host} ({fault}), so its CPUs train instead."


def cell_of(trial: Trial) -> Cell:
    """What it has in common with its other seeds, splits and draws."""
    return without(trial.axes, axes_with(Role.CHANCE))


def earlier_devices(plan: Plan, store: Store) -> dict[Cell, str]:
    """For the cells that have a trained network; of two devices, the GPU."""
    found = _devices(plan, store).items()
    return {cell: "cpu" if devices == {"cpu"} else "cuda" for cell, devices in found}


def mixed_devices(plan: Plan, store: Store) -> str | None:
    """A warning if some cell's seeds did not share a device."""
    mixed = [cell for cell, devices in _devices(plan, store).items() if len(devices) > 1]
    if not mixed:
        return None
    first = " ".join(f"{name}={value}" for name, value in mixed[0])
    return (
        f"In {len(mixed)} cell(s), such as {first}, some seeds were trained on a GPU and some on "
        "a CPU, so a rerun on one device gives other scores. Each trial.json names its device."
    )


def _devices(plan: Plan, store: Store) -> dict[Cell, set[str]]:
    trials = [trial for trial in plan.distinct_trials() if trial.architecture.uses_gpu]
    records = store.each(lambda trial: store.trial(trial.key).record(), trials)
    devices = defaultdict(set)
    for trial, record in zip(trials, records, strict=True):
        if record:
            devices[cell_of(trial)].add(record["provenance"].get("device", "cpu"))
    return devices
