"""Whether a device can be used."""

from ..infra.errors import InputError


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
