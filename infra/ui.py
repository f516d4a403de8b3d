"""MLflow's UI, on loopback only: it has no authentication."""

import contextlib
import os
import signal
import socket
import subprocess
import sys

import psutil

from .cluster import end_processes
from .errors import InputError
from .quiet import forbid_outside_contact
from .store import Store
from .tracking import tracking_uri

_HOST = "127.0.0.1"


def check_port(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        raise InputError(f"port {port} is not free", "Choose another with --port.") from None


def serve_ui(store: Store, port: int) -> int:
    """Serves until Ctrl-C or SIGTERM; returns an exit code."""
    forbid_outside_contact()
    command = [sys.executable, "-m", "mlflow", "server", "--host", _HOST, "--port", str(port)]
    command += ["--workers", "1", "--no-serve-artifacts"]
    variables = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": tracking_uri(store),
        "MLFLOW_DEFAULT_ARTIFACT_ROOT": (store.root / "mlartifacts").as_uri(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, env=variables, cwd=store.root) as server:
        try:
            return min(1, abs(server.wait()))
        except KeyboardInterrupt:
            with contextlib.suppress(psutil.NoSuchProcess):
                parent = psutil.Process(server.pid)
                end_processes({parent, *parent.children(recursive=True)})
            return 0
