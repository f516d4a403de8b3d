"""Checks, before any trial, that a cluster can do the work and keep it."""

import uuid
from pathlib import Path

from ..errors import InputError, Stopped, is_disk_full
from ..provenance import provenance
from ..store.contents import Store
from .session import restore_home

UNREACHABLE_REMEDY = (
    "Give as --out or PARSESWEEP_OUT a folder that all nodes share at one path, or an s3:// or "
    "gs:// URI with credentials on every node."
)
_ANSWER_SECONDS = 120


def check_not_stranded(store: Store) -> None:
    if not store.is_remote and any(part.startswith("_ray_pkg_") for part in store.root.parts):
        cause = "lies in the Ray job's temporary folder, and would be lost with it"
        raise InputError(cause, UNREACHABLE_REMEDY, store.location)


def check_nodes(store: Store) -> None:
    """Those that are up and can train. One that joins later is checked by its first trial."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    probe = ray.remote(num_cpus=0, max_retries=0)(fault_of_this_node)
    asked = store.location, store.identity(), provenance()["code"]
    answers = [
        probe.options(scheduling_strategy=OnNode(node["NodeID"], soft=False)).remote(*asked)
        for node in nodes
    ]
    for node, answer in zip(nodes, answers, strict=True):
        try:
            fault = ray.get(answer, timeout=_ANSWER_SECONDS)
        except ray.exceptions.RayTaskError as error:
            fault = f"cannot run parsesweep ({error.cause})", "Install it on every node."
        except ray.exceptions.RayError:  # it has just left, or is slow: no fault of the study
            continue
        if fault:
            raise InputError(f"node {node['NodeManagerHostname']} {fault[0]}", fault[1])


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
