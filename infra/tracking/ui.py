"""MLflow's UI, on loopback only: it has no authentication."""

import json
import os
import sys
from collections.abc import Sequence

from ..quiet import forbid_outside_contact
from ..serving import LOOPBACK, serve
from ..store.contents import Store
from .client import experiment_name, import_mlflow
from .database import ARTIFACTS, records_folder, tracking_uri
from .tracker import IN_PLAN_TAG, MAIN_SCORE

_VIEW = "trials"


def trials_view(store: Store, study: str, axes: Sequence[str], port: int) -> str:
    """The address of a table of the study's trials with these params, best score first.

    The columns cannot go into an address, so the view is saved with the experiment.
    """
    uri, home = tracking_uri(store), f"http://{LOOPBACK}:{port}"
    score = f"metrics.`{MAIN_SCORE}`"
    view = {
        "searchFilter": f"tags.{IN_PLAN_TAG} = 'true'",
        "orderByKey": score,
        "orderByAsc": False,
        "selectedColumns": [score, "tags.`score_of`", *(f"params.`{axis}`" for axis in axes)],
    }
    try:
        client = import_mlflow().MlflowClient(uri, uri)
        experiment = client.get_experiment_by_name(experiment_name(study, uri)).experiment_id
        client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{_VIEW}", json.dumps(view))
    except Exception:  # the study is not there yet, or `sync` has said what is wrong
        return home
    query = f"workflowType=machine_learning&viewStateShareKey={_VIEW}"
    return f"{home}/#/experiments/{experiment}/runs?{query}"


def serve_ui(store: Store, port: int) -> int:
    forbid_outside_contact()
    command = [sys.executable, "-m", "mlflow", "server", "--host", LOOPBACK, "--port", str(port)]
    command += ["--workers", "1", "--no-serve-artifacts"]
    variables = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": tracking_uri(store),
        "MLFLOW_DEFAULT_ARTIFACT_ROOT": (records_folder(store) / ARTIFACTS).as_uri(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    return serve(command, variables, records_folder(store))
