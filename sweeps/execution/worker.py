"""What runs on a Ray worker. It never imports MLflow."""

import json
import socket
import traceback
from collections.abc import Mapping
from typing import Any

from ...infra.cluster.nodes import UNREACHABLE_REMEDY, fault_of_this_node
from ...infra.cluster.session import restore_home
from ...infra.errors import InputError, Stopped, is_disk_full
from ...infra.store.contents import Store
from ...parsers.devices import device_fault
from ..plan.trial import Trial
from .devices import device_of_this_worker

GPU_REMEDY = 'Mend its driver or torch, or set `gpus = "auto"` under [resources].'


def trainable(config: dict[str, Any]) -> None:
    """Raises nothing: the same key would fail again, and Tune would replace a healthy worker."""
    from ray import tune

    restore_home()
    from .one_trial import run_trial

    def report(step: int, metrics: Mapping[str, float]) -> None:
        tune.report({"point": {"step": step, **metrics}})

    trial, store = Trial.from_json(json.loads(config["trial"])), Store(config["store"])
    device, threads = device_of_this_worker(), config["request"]["cpu"]
    fault = fault_of_this_node(config["store"], config["identity"], config["code"])
    if config["request"]["gpu"] and config.get("needs_gpu") and device == "cpu":
        fault = fault or (f"has a GPU that torch cannot use ({device_fault('cuda')})", GPU_REMEDY)
    if fault:
        tune.report({"fatal": f"Node {socket.gethostname()} {fault[0]}. {fault[1]}"})
        return
    try:
        try:
            run_trial(trial, store, report, device, threads, config["checkpoint_seconds"])
        except Exception as error:
            if is_disk_full(error):
                raise
            store.trial(trial.key).fail(_cause(error), traceback.format_exc())
    except Exception as error:  # the store itself has failed, and would for every other trial
        place = f"On {socket.gethostname()}:"
        cause = Stopped.by_full_disk() if is_disk_full(error) else None
        tune.report({"fatal": f"{place} {cause or f'{_cause(error)} {UNREACHABLE_REMEDY}'}"})


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
