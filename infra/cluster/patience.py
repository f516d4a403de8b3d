"""Lets Ray start on a busy machine. Run as a module, it is the command `ray` with that patience."""

import contextlib
import importlib
import importlib.metadata
import inspect
import sys
from collections.abc import Iterator
from typing import Any

from ..processes import environment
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
    services = _private("ray._private.services")
    usual = getattr(services, "start_raylet", None)
    persist_port = getattr(_private("ray._raylet"), "persist_port", None)
    if usual is None or persist_port is None:
        yield
        return

    def start_raylet(*arguments: Any, **named: Any) -> Any:
        try:
            signature = inspect.signature(usual)
            given = signature.bind(*arguments, **named).arguments
            ports = dict(zip(_AGENT_PORTS, free_ports(len(_AGENT_PORTS)), strict=True))
            chosen = signature.bind(**given | ports).arguments
            for name, port in ports.items():
                persist_port(given["session_dir"], given["node_id"], name, port)
        except (KeyError, TypeError):  # it takes other arguments
            return usual(*arguments, **named)
        return usual(**chosen)

    services.start_raylet = start_raylet
    try:
        yield
    finally:
        services.start_raylet = usual


def _omit_the_client_server() -> None:
    """No sweep uses ray://, and its server takes the head down if it waits 30 s for the node.

    Ray has no setting for this either. In a version whose insides differ, the server starts.
    """
    if node := getattr(_private("ray._private.node"), "Node", None):
        node.start_ray_client_server = lambda *arguments, **named: None


def _private(module: str) -> Any:
    """One of Ray's own modules, or None if this version has moved it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


if __name__ == "__main__":
    with environment(LONGER_WAITS), agents_on_chosen_ports():
        _omit_the_client_server()
        (command,) = importlib.metadata.distribution("ray").entry_points.select(name="ray")
        sys.exit(command.load()())
