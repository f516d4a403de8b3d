"""Lets Ray start on a busy machine. Run as a module, it is the command `ray` with that patience."""

import contextlib
import importlib
import inspect
from collections.abc import Iterator
from typing import Any

from ..serving import free_ports

LONGER_WAITS = {
    "RAY_gcs_server_port_wait_time_s": "120",
    "RAY_agent_register_timeout_ms": "300000",
    "RAY_DASHBOARD_STARTUP_TIMEOUT_S": "300",
    "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT": "300",
}
_AGENT_PORTS = (
    *("metrics_agent_port", "metrics_export_port"),
    *("dashboard_agent_listen_port", "runtime_env_agent_port"),
)


@contextlib.contextmanager
def agents_on_chosen_ports() -> Iterator[None]:
    """A node dies unless its agents name their ports within 15 s, so we name them beforehand.

    Ray has no setting for this. In a version whose insides differ, nothing is changed.
    """
    from ray._private import services

    _raylet = importlib.import_module("ray._raylet")
    usual = services.start_raylet
    signature = inspect.signature(usual)

    def start_raylet(*arguments: Any, **named: Any) -> Any:
        given = signature.bind(*arguments, **named).arguments
        for name, port in zip(_AGENT_PORTS, free_ports(len(_AGENT_PORTS)), strict=True):
            given[name] = port
            _raylet.persist_port(given["session_dir"], given["node_id"], name, port)
        return usual(**given)

    needed = {*_AGENT_PORTS, "session_dir", "node_id"}
    if needed <= set(signature.parameters) and hasattr(_raylet, "persist_port"):
        services.start_raylet = start_raylet
    try:
        yield
    finally:
        services.start_raylet = usual


if __name__ == "__main__":
    from ..processes import environment

    with environment(LONGER_WAITS), agents_on_chosen_ports():
        from ray._private.node import Node
        from ray.scripts.scripts import main

        # No sweep uses ray://, and its server takes the head down if it waits 30 s for the node.
        Node.start_ray_client_server = lambda node: None
        main()
