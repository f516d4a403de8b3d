"""MLflow's UI, on loopback only: it has no authentication."""

import os
import sys

from ..quiet import forbid_outside_contact
from ..serving import LOOPBACK, serve
from ..store.contents import Store
from .tracker import tracking_uri


def serve_ui(store: Store, port: int) -> int:
    forbid_outside_contact()
    command = [sys.executable, "-m", "mlflow", "server", "--host", LOOPBACK, "--port", str(port)]
    command += ["--workers", "1", "--no-serve-artifacts"]
    variables = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": tracking_uri(store),
        "MLFLOW_DEFAULT_ARTIFACT_ROOT": (store.root / "mlartifacts").as_uri(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    return serve(command, variables, store.root)
