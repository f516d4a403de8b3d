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
from ...parsers.devices import is_out_of_memory, keep_to
from ..plan.trial import Trial
from .devices import device_of_this_worker, fallback_notice

GPU_REMEDY = 'Mend its driver or torch, or set `gpus = "auto"` under [resources].'
_MEMORY_REMEDY = "End other programs on it, or lower `batch_words` or the network's size."


def trainable(config: dict[str, Any]) -> None:
    """Raises nothing: the same key would fail again, and Tune would replace a healthy worker."""
    from ray import tune

    restore_home()
    from .one_trial import run_trial

    def report(step: int, metrics: Mapping[str, float]) -> None:
        tune.report({"point": {"step": step, **metrics}})

    trial, store = Trial.from_json(json.loads(config["trial"])), Store(config["store"])
    threads, share = config["request"]["cpu"], config["request"]["gpu"]
    device, gpu_fault = device_of_this_worker()
    is_full = bool(gpu_fault and is_out_of_memory(gpu_fault))
    fault = fault_of_this_node(config["store"], config["identity"], config["code"])
    if gpu_fault and config["needs_gpu"] and not is_full:
        fault = fault or (f"has a GPU that torch cannot use ({gpu_fault})", GPU_REMEDY)
    if fault:
        tune.report({"fatal": f"Node {socket.gethostname()} {fault[0]}. {fault[1]}"})
        return
    if gpu_fault and not is_full:
        tune.report({"notice": fallback_notice(socket.gethostname(), gpu_fault)})
    try:
        try:
            if is_full:
                raise RuntimeError(gpu_fault)
            if device == "cuda":
                keep_to(share)
            run_trial(trial, store, report, device, threads, config["checkpoint_seconds"], share)
        except Exception as error:
            if is_disk_full(error):
                raise
            cause = _cause(error)
            if (device == "cuda" or is_full) and is_out_of_memory(cause):
                if share < 1:
                    tune.report({"needs_share": min(1.0, 2 * share)})
                    return
                cause = f"A whole GPU has too little free memory. {_MEMORY_REMEDY} ({cause})"
            store.trial(trial.key).fail(cause, traceback.format_exc())
        # Tune ends a worker for which no trial waits, so the next stage should be queued by then.
        tune.report({"stored": True})
    except Exception as error:  # the store itself has failed, and would for every other trial
        place = f"On {socket.gethostname()}:"
        full = Stopped.by_full_disk() if is_disk_full(error) else None
        tune.report({"fatal": f"{place} {full or f'{_cause(error)} {UNREACHABLE_REMEDY}'}"})


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
