"""The device that a network runs on, and how to use it for a given amount of work.

`work` is the number of multiplications in the first layer of one step.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ...datasets.errors import InputError

HOST_BYTES = 512 * 2**20
_LARGE_WORK = 1e8  # under this, casting and waking threads cost about what they save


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
    on_cpu = device.type == "cpu" and torch.backends.mkldnn.is_available()
    return on_cpu and torch.cpu._is_avx512_bf16_supported()


def training_dtype(precision: str, device: torch.device, work: float) -> torch.dtype:
    if precision == "auto":
        return torch.bfloat16 if work >= _LARGE_WORK and has_bfloat16(device) else torch.float32
    return getattr(torch, precision)


@contextmanager
def threads_for(work: float) -> Iterator[None]:
    """Small steps run on one thread, which also makes such a fit the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(before if work >= _LARGE_WORK else 1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def spare_bytes(device: torch.device) -> int:
    """How much memory may keep scaled bags between epochs."""
    return torch.cuda.mem_get_info(device)[0] // 4 if device.type == "cuda" else HOST_BYTES
