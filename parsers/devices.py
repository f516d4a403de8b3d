"""Whether a device can be used, and how much of it."""

import gc
from typing import NamedTuple

from ..infra.errors import InputError

CONTEXT_BYTES = 2**29
"""Roughly what CUDA takes of a card for each process, beside its tensors."""
_OUT_OF_MEMORY = ("out of memory", "_alloc_failed", "outofmemoryerror")


class Card(NamedTuple):
    name: str
    memory: int
    """In bytes."""


def check_device(device: str) -> None:
    if fault := device_fault(device):
        raise InputError(f"the device '{device}' is not available ({fault})", "Use --device cpu.")


def device_fault(device: str) -> str | None:
    """Why torch cannot compute there; None if it can.

    Only a real operation tells: a card may be listed though its driver or this torch is unfit.
    """
    if device == "cpu":
        return None
    if not device.startswith("cuda"):
        return "the parsers run on cpu or cuda"
    import torch

    try:
        square = torch.ones(2, 2, device=device)
        (square @ square).sum().item()
    except (AssertionError, RuntimeError) as error:  # the first from a torch without CUDA
        return str(error).strip().partition("\n")[0].partition(". ")[0]
    return None


def card() -> Card:
    """Of a process for which `device_fault("cuda")` is None."""
    import torch

    properties = torch.cuda.get_device_properties(None)
    return Card(properties.name, properties.total_memory)


def keep_to(share: float) -> None:
    """Holds this process to its share of the card, so that its peak fails no neighbour."""
    import torch

    gc.collect()
    torch.cuda.empty_cache()
    for_tensors = max(share / 2, share - CONTEXT_BYTES / card().memory)
    torch.cuda.set_per_process_memory_fraction(1.0 if share >= 1 else for_tensors)


def is_out_of_memory(message: str) -> bool:
    """By its words, since cuBLAS, cuDNN and a user's command each say it in their own way."""
    return any(words in message.lower() for words in _OUT_OF_MEMORY)
