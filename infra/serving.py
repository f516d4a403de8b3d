"""A server in the foreground that leaves no process behind."""

import contextlib
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from .errors import InputError
from .processes import end_processes, terminable, uninterrupted

LOOPBACK = "127.0.0.1"


def check_port(port: int, flag: str = "--port") -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        raise InputError(f"port {port} is not free", f"Choose another with {flag}.") from None


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def serve(command: Sequence[str], variables: Mapping[str, str], folder: Path | None = None) -> int:
    """Until Ctrl-C, SIGTERM or a closed terminal; returns an exit code."""
    # In its own session, so that it still has all its children when we come to end them.
    with (
        terminable(),
        subprocess.Popen(command, env=variables, cwd=folder, start_new_session=True) as server,
    ):
        try:
            return min(1, abs(server.wait()))
        except KeyboardInterrupt:
            with uninterrupted(), contextlib.suppress(psutil.NoSuchProcess):
                parent = psutil.Process(server.pid)
                end_processes({parent, *parent.children(recursive=True)})
            return 0
