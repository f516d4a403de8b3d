"""What a piece of work costs: its time on CPUs and GPUs, and the size of its model."""

import math
import os
import time
from pathlib import Path

from safetensors import safe_open

from ...infra.store.records import Spent


class Meter:
    """The time since it was made. That on a GPU is the wall time, times the share of the card."""

    def __init__(self, gpu_share: float = 0.0) -> None:
        self._gpu_share = gpu_share
        self._cpu, self._wall = _cpu_seconds(), time.monotonic()

    def read(self) -> Spent:
        on_gpu = self._gpu_share * (time.monotonic() - self._wall)
        return {"cpu_seconds": _cpu_seconds() - self._cpu, "gpu_seconds": on_gpu}


def _cpu_seconds() -> float:
    """With those of the commands that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def parameters_in(model: Path) -> int:
    """The real numbers that a built-in parser has saved. A frozen encoder's are not among them."""
    count = 0
    for path in model.glob("*.safetensors"):
        with safe_open(path, "np") as tensors:
            slices = map(tensors.get_slice, tensors.keys())
            count += sum(math.prod(one.get_shape()) for one in slices if "F" in one.get_dtype())
    return count
