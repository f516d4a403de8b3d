"""The commands for Ray and MLflow."""

import contextlib
import os
from collections import Counter
from typing import Annotated

import typer

from ....infra.errors import InputError
from .common import Output, warn


def head(
    out: Annotated[
        str | None,
        typer.Option(
            envvar="PARSESWEEP_OUT",
            metavar="DIR",
            help="Where submitted jobs put their results, unless they give --out.",
        ),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(help="The study that a submitted sweeps/full.py runs. By default it is full."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port at which other machines join.")
    ] = 6379,
    jobs_port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port at which jobs are submitted.")
    ] = 8265,
    cpus: Annotated[
        int | None,
        typer.Option(
            min=0, help="How many of this machine's CPUs train. 0 leaves training to the others."
        ),
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="IP", help="Let other machines join at this address. Without it, none can."
        ),
    ] = None,
) -> None:
    """Start a Ray cluster that other machines can join.

    This machine becomes its head node, which takes studies from `ray job submit`, and runs until
    Ctrl-C. You do not need this to run a study on one machine, or with the script for SLURM.
    """
    from ....infra.cluster.head import serve_head
    from ....infra.store.contents import Store

    variables = {"PARSESWEEP_OUT": Store(out).location} if out else {}
    variables |= {"PARSESWEEP_STUDY": study} if study else {}
    raise typer.Exit(serve_head(port, jobs_port, cpus, listen, variables))


def sync(out: Output) -> None:
    """Bring MLflow up to date with a study's results.

    `run` does this itself. Use it if MLflow was out of reach, or after moving the results.
    """
    from ..sync import sync as sync_store

    if error := sync_store(out):
        warn(f"MLflow is still behind: {error}")
        raise typer.Exit(1)
    print("MLflow is up to date.")


def ui(
    out: Output,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to serve it on.")] = 5000,
) -> None:
    """Browse a study's models and scores in MLflow.

    This prints a link for your browser, and runs until Ctrl-C. Only this machine can connect.
    """
    from ....infra.serving import check_port
    from ....infra.store.contents import Store
    from ....infra.store.locks import Taken
    from ....infra.tracking.ui import serve_ui, trials_view
    from ...plan.plan import Plan
    from ..sync import sync as sync_store

    store = Store.open(out)
    check_port(port)
    if (server := os.environ.get("MLFLOW_TRACKING_URI", "")).startswith("http"):
        from ....infra.tracking.client import without_credentials

        remedy = f"Open {without_credentials(server)} in a browser, or unset the variable."
        raise InputError("MLFLOW_TRACKING_URI names a server, which has its own UI", remedy)
    with contextlib.suppress(Taken):  # the running sweep keeps it up to date
        if error := sync_store(out):
            warn(f"MLflow is behind: {error}")
    plan = Plan.load(store)
    values = {
        (name, str(value)): None for trial in plan.trials for name, value in trial.axes.items()
    }
    varied = [name for name, count in Counter(name for name, _ in values).items() if count > 1]
    print(f"The MLflow UI is starting at http://127.0.0.1:{port}; Ctrl-C ends it.")
    print(
        f"The trials and their scores:\n{trials_view(store, plan.study, varied, port)}", flush=True
    )
    raise typer.Exit(serve_ui(store, port))
