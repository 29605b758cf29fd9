"""The device that a model runs on, and what it can do."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import torch

from ls_partial_al._encoders.gpu_errors import reason_of
from ls_partial_al._errors import UserError, log
from ls_partial_al._process import collect_garbage


def find_device(name: str) -> torch.device:
    """The device of this name. `auto` is the GPU if it works; a GPU named outright has to work."""
    check_device(name, gpus := _gpu_names(), "this machine")
    fault = gpu_fault(name)
    if name == "auto":
        warn_of_fallback("The GPU", fault)
        return torch.device("cuda" if gpus and not fault else "cpu")
    if fault:
        raise UserError(
            f"the device '{name}' cannot be used: {fault}",
            "Install a driver and a build of PyTorch that suit the GPU, or use the device cpu.",
        )
    return torch.device(name)


def check_device(name: str, gpus: Sequence[str], where: str) -> None:
    """Refuses a device that is not auto, cpu or one of `gpus`."""
    if name not in (known := ["auto", "cpu", *gpus]):
        remedy = f"Use one of: {', '.join(known)}."
        raise UserError(f"there is no device '{name}' on {where}.", remedy)


def _gpu_names() -> list[str]:
    numbered = [f"cuda:{n}" for n in range(torch.cuda.device_count())]
    return ["cuda", *numbered] if numbered else []


def gpu_fault(name: str) -> str | None:
    """Why the GPU that a device's name stands for cannot compute, if there is one and it cannot.

    PyTorch counts a GPU even if its driver or the card is too old, so only trying it tells.
    """
    if not (gpus := _gpu_names()) or name not in ("auto", *gpus):
        return None
    try:
        ones = torch.ones(2, 2, device="cuda" if name == "auto" else name)
        (ones @ ones).sum().item()
    except Exception as error:  # the driver, the runtime and cuBLAS each raise their own kinds
        # A full GPU is worth waiting for, and whoever needs its memory says so.
        is_full = "out of memory" in str(error) or "ALLOC_FAILED" in str(error)
        return None if is_full else reason_of(error)
    return None


@cache
def warn_of_fallback(gpu: str, fault: str | None) -> None:
    """Warns of a GPU's fault, if any: once a process, though every model looks for its device."""
    if fault:
        log.warning("%s cannot be used: %s The CPU is used instead.", gpu, fault)


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seeds the random generators of the CPU and of `device`, and then puts their states back.

    `torch.manual_seed` would reseed every GPU, even one that CUDA has yet to start.
    """
    gpus = [device.index] if device and device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            torch.cuda.default_generators[gpu].manual_seed(seed)
        yield


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    is_allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_allowed and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def has_only_float16(device: torch.device) -> bool:
    """Whether it is a card such as the V100 or the T4. Older ones are no faster in float16."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device)[0] == 7


def leave_a_core() -> None:
    """Keeps torch off one core, for the web process, unless the user has set the threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(max(1, min(torch.get_num_threads(), (cores or 1) - 1)))


def release_device() -> None:
    """Gives back the memory of models that are gone, which PyTorch would keep on a GPU."""
    collect_garbage()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
