"""Checks, before any trial, that a cluster can do the work and keep it."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError, Stopped, is_disk_full
from ..provenance import provenance
from ..store.contents import Store
from .session import restore_home

UNREACHABLE_REMEDY = (
    "Give as --out or PARSESWEEP_OUT a folder that all nodes share at one path, or an s3:// or "
    "gs:// URI with credentials on every node."
)
_ANSWER_SECONDS = 120
_LEAST_SHARE = 0.01

T = TypeVar("T")


def check_not_stranded(store: Store) -> None:
    if not store.is_remote and any(part.startswith("_ray_pkg_") for part in store.root.parts):
        cause = "lies in the Ray job's temporary folder, and would be lost with it"
        raise InputError(cause, UNREACHABLE_REMEDY, store.location)


def check_nodes(store: Store) -> None:
    """Those that are up and can train. One that joins later is checked by its first trial."""
    asked = store.location, store.identity(), provenance()["code"]
    for host, fault in ask_nodes("CPU", fault_of_this_node, *asked):
        if fault:
            raise InputError(f"node {host} {fault[0]}", fault[1])


def ask_nodes(resource: str, question: Callable[..., T], *arguments: Any) -> list[tuple[str, T]]:
    """Calls `question` on each node that has a "CPU" or a "GPU"; gives the hosts and answers."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get(resource)]
    share = _LEAST_SHARE if resource == "GPU" else 0
    probe = ray.remote(num_cpus=0, num_gpus=share, max_retries=0)(question)
    pending = [
        probe.options(scheduling_strategy=OnNode(node["NodeID"], soft=False)).remote(*arguments)
        for node in nodes
    ]
    answers = []
    for node, answer in zip(nodes, pending, strict=True):
        host = node["NodeManagerHostname"]
        try:
            answers.append((host, ray.get(answer, timeout=_ANSWER_SECONDS)))
        except ray.exceptions.RayTaskError as error:
            cause = f"node {host} cannot run parsesweep ({error.cause})"
            raise InputError(cause, "Install it on every node.") from None
        except ray.exceptions.RayError:  # it has just left, or is slow: no fault of the study
            continue
    return answers


def fault_of_this_node(location: str, identity: str, code: str) -> tuple[str, str] | None:
    """Its cause and remedy, if there is one."""
    restore_home()
    if provenance()["code"] != code:
        remedy = "Install the same version everywhere, or submit a job with --working-dir."
        return f"runs other code, from {Path(__file__).parents[2]}", remedy
    try:
        store = Store(location)
        if store.identity() == identity:
            store.place.write(name := f".probe-{uuid.uuid4().hex}", b"")
            store.place.remove(name)
            return None
    except (InputError, OSError) as error:
        if is_disk_full(error):
            return f"cannot write {location}", str(Stopped.by_full_disk())
    return f"cannot read and write {location}", UNREACHABLE_REMEDY
