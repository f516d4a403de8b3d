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
from .runs import Runs
from .views import LOADED_AT_ONCE, Page, deal_pages, runs_on, view_of

_LONGEST_VIEW = 20_000


def trials_view(store: Store, study: str, axes: Sequence[str], port: int) -> str:
    """The address of a table of each cell's mean scores, with these params beside its runs.

    A study of over a hundred runs has several, each under a line that says which cells it has.
    The grouping cannot go into an address, so the views are saved with the experiment.
    """
    uri, home, lines = tracking_uri(store), f"http://{LOOPBACK}:{port}", []
    mlflow, store_id = import_mlflow(), store.identity()
    try:
        client = mlflow.MlflowClient(uri, uri)
        experiment = client.get_experiment_by_name(experiment_name(study, uri)).experiment_id
        pages = deal_pages(Runs(mlflow, client, experiment, store_id))
        for number, page in enumerate(pages, 1):
            view = view_of(page, number if pages[1:] else None, store_id, axes)
            if len(json.dumps(view)) > _LONGEST_VIEW:
                del view["groupsExpanded"]
            key = f"trials-{store_id[:8]}-{number}"
            client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{key}", json.dumps(view))
            query = f"workflowType=machine_learning&viewStateShareKey={key}"
            lines += _about(page, number, len(pages))
            lines.append(f"{home}/#/experiments/{experiment}/runs?{query}")
    except Exception:  # the study is not there yet, or `sync` has said what is wrong
        return home
    return "\n".join(lines)


def _about(page: Page, number: int, pages: int) -> list[str]:
    cells, lines = list(page), []
    if pages > 1:
        last = f" to {cells[-1]}" if cells[1:] else ""
        lines.append(f"Page {number} of {pages}, {cells[0]}{last}:")
    if (runs := len(runs_on(page))) > LOADED_AT_ONCE:
        lines.append(f"Open the group, and press `Load more` until its mean has all {runs} runs.")
    return lines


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
