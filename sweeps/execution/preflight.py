"""Before the first trial: whether this Ray can do the work, and with which of its resources."""

import dataclasses
from collections.abc import Callable, Sequence

from ...infra.cluster.nodes import ask_nodes, check_nodes
from ...infra.cluster.session import cluster_address
from ...infra.errors import InputError
from ...infra.store.contents import Store
from ...parsers.devices import card, device_fault
from ..plan.trial import Trial
from ..study.file import Resources
from .devices import fallback_notice
from .scheduling import memory_of, request_of
from .worker import GPU_REMEDY


def checked_resources(
    trials: Sequence[Trial],
    store: Store,
    resources: Resources,
    address: str | None,
    say: Callable[[str], None],
) -> Resources:
    """Needs a Ray session. The result asks for no GPU if torch can use none of Ray's, and
    knows the memory of the smallest that it can use."""
    if cluster_address(address):
        check_nodes(store)
    else:
        _check_this_machine(trials, resources, say)
    if resources.gpus == "never" or not any(trial.architecture.uses_gpu for trial in trials):
        return resources
    answers = ask_nodes("GPU", _fault_and_memory)
    faults = [(host, fault) for host, (fault, _) in answers]
    if not resources.gpu_gigabytes and (sizes := [size for _, (_, size) in answers if size]):
        resources = dataclasses.replace(resources, gpu_gigabytes=min(sizes) / 2**30)
    for host, fault in faults:
        if fault and resources.gpus == "always":
            raise InputError(f"node {host} has a GPU that torch cannot use ({fault})", GPU_REMEDY)
    for host, fault in dict(faults).items():
        if fault:
            say(fallback_notice(host, fault))
    all_fail = faults and all(fault for _, fault in faults)
    return dataclasses.replace(resources, gpus="never") if all_fail else resources


def _fault_and_memory() -> tuple[str | None, int]:
    """Of a node's GPU."""
    fault = device_fault("cuda")
    return fault, 0 if fault else card().memory


def _check_this_machine(
    trials: Sequence[Trial], resources: Resources, say: Callable[[str], None]
) -> None:
    """No node will ever join a local Ray, so there is nothing to wait for."""
    import ray

    has = ray.cluster_resources()
    for trial in trials:
        request = request_of(trial, resources, has)
        for name in ("CPU", "GPU"):
            if (amount := request[name.lower()]) > (there := has.get(name, 0)):
                cause = f"a trial asks for {amount:g} {name}(s), but Ray has {there:g}"
                raise InputError(cause, "Change `threads` or `gpus` under [resources].")
    memory, largest = has.get("memory", 0), max(map(memory_of, trials))
    at_once = max(1, int(memory // largest))
    if at_once < min(len(trials), has["CPU"] // resources.threads):
        say(
            f"The longest trials run {at_once} at a time: each may need {largest / 2**30:.0f} GB "
            f"of memory, and {memory / 2**30:.1f} GB are free."
        )
