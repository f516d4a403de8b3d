"""Object stores on loopback. No client may look for credentials or a host anywhere else."""

import contextlib
import json
import sys
import urllib.request

from tests.sweeps.processes import Command, answer_from, free_port

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextlib.contextmanager
def s3_bucket(folder):
    """On moto's server."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    with Command(folder / "moto", *command) as server:
        server.until(lambda: answer_from(port))
        _OPENER.open(urllib.request.Request(f"http://127.0.0.1:{port}/runs", method="PUT")).close()
        yield f"s3://runs?endpoint_override=127.0.0.1:{port}&scheme=http&region=us-east-1"


@contextlib.contextmanager
def gs_bucket(folder):
    """On gcp-storage-emulator."""
    port = free_port()
    command = [sys.executable, "-m", "gcp_storage_emulator", "start", "--in-memory", "--quiet"]
    with Command(folder / "gcs", *command, "-H", "127.0.0.1", "--port", port, cwd=folder) as server:
        server.until(lambda: answer_from(port))
        asked = json.dumps({"name": "runs"}).encode(), {"Content-Type": "application/json"}
        _OPENER.open(
            urllib.request.Request(f"http://127.0.0.1:{port}/storage/v1/b", *asked)
        ).close()
        yield f"gs://runs?endpoint_override=127.0.0.1:{port}&scheme=http"
