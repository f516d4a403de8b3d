"""Keeps Ray and MLflow from contacting outside hosts. Call before either is imported."""

import os
import sys

_NO_CONTACT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}
# Without this, Ray finds its address through a socket toward a public DNS server, and listens on
# the LAN. It also forbids joining a cluster, so it is set for a local Ray only.
_ONE_MACHINE = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"


def forbid_outside_contact(*, one_machine: bool = False) -> None:
    os.environ.update(_NO_CONTACT)
    if one_machine:
        os.environ[_ONE_MACHINE] = "0"
        constants = sys.modules.get("ray._private.ray_constants")
        if constants is not None:  # the caller's program imported Ray first
            vars(constants)["ENABLE_RAY_CLUSTER"] = False
