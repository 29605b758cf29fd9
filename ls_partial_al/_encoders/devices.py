"""The device that a model runs on, and what it can do."""

import os

import torch

from ls_partial_al._encoders.gpu_errors import reason_of
from ls_partial_al._errors import UserError, log
from ls_partial_al._process import collect_garbage

_warned: set[tuple[str, str]] = set()


def find_device(name: str) -> torch.device:
    """`auto` is the GPU if it works, and else the CPU. A GPU asked for by name has to work."""
    gpus = torch.cuda.device_count()
    available = ["auto", "cpu", *(["cuda"] if gpus else []), *(f"cuda:{n}" for n in range(gpus))]
    if name not in available:
        raise UserError(
            f"there is no device '{name}' on this machine.", f"Use one of: {', '.join(available)}."
        )
    fault = gpu_fault(name)
    if name == "auto":
        if fault:
            warn_of_fallback("The GPU", fault)
        return torch.device("cuda" if gpus and not fault else "cpu")
    if fault:
        raise UserError(
            f"the device '{name}' cannot be used: {fault}",
            "Install a driver and a build of PyTorch that suit the GPU, or use the device cpu.",
        )
    return torch.device(name)


def gpu_fault(name: str) -> str | None:
    """Why the GPU that a device's name stands for cannot compute, if there is one and it cannot.

    PyTorch counts a GPU even if its driver or the card is too old, so only trying it tells.
    """
    gpus = [f"cuda:{n}" for n in range(torch.cuda.device_count())]
    if not gpus or name not in ("auto", "cuda", *gpus):
        return None
    try:
        ones = torch.ones(2, 2, device="cuda" if name == "auto" else name)
        (ones @ ones).sum().item()
    except Exception as error:  # the driver, the runtime and cuBLAS each raise their own kinds
        # A full GPU is worth waiting for, and whoever needs its memory says so.
        is_full = "out of memory" in str(error) or "ALLOC_FAILED" in str(error)
        return None if is_full else reason_of(error)
    return None


def warn_of_fallback(gpu: str, fault: str) -> None:
    """Once a process, though every model looks for its device."""
    if (gpu, fault) not in _warned:
        _warned.add((gpu, fault))
        log.warning("%s cannot be used: %s The CPU is used instead.", gpu, fault)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def leave_a_core() -> None:
    """For the web process, unless the user has set the number of threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(1, min(torch.get_num_threads(), (cores or 1) - 1)))


def release_device() -> None:
    """PyTorch keeps a GPU's freed memory for itself."""
    collect_garbage()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
