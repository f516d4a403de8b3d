"""Devices and threads."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from ..infra.errors import InputError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    threads: int
    kernels: bool
    """Whether Numba works on the tensors' memory. If not, plain torch does, on any device."""

    @classmethod
    def named(cls, device: str = "cpu", threads: int = 1) -> "Hardware":
        kind, colon, number = device.partition(":")
        if kind not in ("cpu", "cuda") or (colon and not number.isdecimal()):
            raise InputError(f"unknown device '{device}'", "Choose 'cpu' or 'cuda'.")
        if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
            remedy = "Use 'cpu', or install a CUDA build of torch on a machine with a GPU."
            raise InputError(f"device '{device}' is not available", remedy)
        if threads < 1:
            raise InputError("threads must be at least 1")
        return cls(torch.device(device), threads, kernels=kind == "cpu")

    def put(self, array: np.ndarray) -> torch.Tensor:
        """`array` on the device, without waiting for the work that is queued there."""
        tensor = torch.from_numpy(array)
        # A copy from ordinary memory may wait, whatever `non_blocking` says.
        staged = tensor.pin_memory() if self.device.type == "cuda" else tensor
        return staged.to(self.device, non_blocking=True)

    def fetch(self, tensor: torch.Tensor) -> np.ndarray:
        """`tensor` on the host, once the device has computed it."""
        return tensor.detach().cpu().numpy()

    def empty(self, *shape: int) -> torch.Tensor:
        """Operands of matrix products come from here: their rounding depends on alignment,
        which torch fixes and NumPy leaves to chance."""
        return torch.empty(shape, dtype=torch.float32, device=self.device)

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """Uses our number of threads, and leaves the process as it was found."""
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        precise = _without_tf32() if self.device.type == "cuda" else contextlib.nullcontext()
        try:
            with torch.no_grad(), precise:
                yield
        finally:
            torch.set_num_threads(before)


@contextlib.contextmanager
def _without_tf32() -> Iterator[None]:
    """cuDNN's LSTMs would round to 10 bits on newer cards, and so score otherwise than on older."""
    before = torch.backends.cudnn.allow_tf32
    torch.backends.cudnn.allow_tf32 = False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = before
