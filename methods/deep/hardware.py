"""The device that a network runs on, and what it can do."""

import torch

from ...datasets.errors import InputError

HOST_BYTES = 512 * 2**20


def find_device(name: str | None) -> torch.device:
    """The device called `name`. "auto" is a CUDA GPU if there is one, else the CPU."""
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError, TypeError):  # each backend fails in its own way
        raise InputError(f"PyTorch cannot use the device {name!r} here. Try auto or cpu.") from None
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.cpu._is_avx512_bf16_supported()
    )


def spare_bytes(device: torch.device) -> int:
    """How much memory may keep scaled bags between epochs."""
    return torch.cuda.mem_get_info(device)[0] // 4 if device.type == "cuda" else HOST_BYTES
