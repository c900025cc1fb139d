"""Where a network runs, and in which numbers."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


class Hardware(NamedTuple):
    device: str = "cpu"
    dtype: str = "float32"  # of the large convolutions; everything else is float32

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.tensor(values, dtype=torch.float32).to(self.device)

    def mixed(self) -> AbstractContextManager[Any]:
        """For training: convolutions in `dtype`, on float32 weights."""
        if self.dtype == "float32":
            return nullcontext()
        return torch.autocast(torch.device(self.device).type, DTYPES[self.dtype])


def find_hardware(device: str, dtype: str = "auto") -> Hardware:
    """`auto` is bfloat16 on a processor that has it built in, where it is twice as fast. Elsewhere it is far slower."""
    if dtype not in (*DTYPES, "auto"):
        raise UuctError(f"dtype must be auto or one of {', '.join(DTYPES)}, not '{dtype}'.")
    try:
        kind = torch.zeros(1, device=device).device.type
    except (RuntimeError, AssertionError, TypeError, ImportError):
        raise UuctError(f"This torch cannot use the device '{device}'. Use cpu, or install one that can.") from None
    if dtype == "auto":
        dtype = "bfloat16" if kind == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    return Hardware(device, dtype)


def to_array(tensor: Tensor) -> Array:
    return tensor.detach().float().cpu().numpy()
