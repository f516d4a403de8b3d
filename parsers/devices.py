"""Whether a device can be used."""

from ..infra.errors import InputError


def check_device(device: str) -> None:
    if device == "cpu":
        return
    import torch

    if not device.startswith("cuda") or not torch.cuda.is_available():
        raise InputError(f"the device '{device}' is not available", "Use --device cpu.")
