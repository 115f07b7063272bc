"""Choosing where networks run."""

import os
from dataclasses import dataclass

import torch

from mskai.errors import InputError


@dataclass(frozen=True)
class Device:
    name: str
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.reason})" if self.reason else self.name


def choose_device(wanted: str = "auto") -> Device:
    """The device that was asked for, or for "auto" a GPU that proves to work, or else the CPU."""
    if wanted == "cpu":
        return Device("cpu")
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    problem = "no GPU found"
    for name in present if wanted == "auto" else [wanted]:
        if not present[name]:
            continue
        try:
            # A card can be listed and still have no kernels in this build of torch.
            ones = torch.ones(1, 1, 3, 3, device=name)
            torch.nn.functional.conv2d(ones, ones).item()
        except RuntimeError as error:
            problem = f"{name} failed: {str(error).splitlines()[0]}"
        else:
            return Device(name)
    if wanted != "auto":
        raise InputError(f"The device {wanted} cannot be used ({problem}). Choose auto or cpu.")
    return Device("cpu", problem)


def has_bfloat16(device: str) -> bool:
    """Whether the hardware has it. Where it is emulated, it is far slower than float32."""
    if os.environ.get("MSKAI_FLOAT32"):
        return False
    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and torch.cpu._is_avx512_bf16_supported()


def reduced_precision(device: str, wanted: bool = True) -> torch.autocast:
    return torch.autocast(
        "cuda" if device.startswith("cuda") else "cpu", torch.bfloat16, enabled=wanted and has_bfloat16(device)
    )
