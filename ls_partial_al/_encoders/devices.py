import os

import torch

from ls_partial_al._errors import UserError
from ls_partial_al._process import collect_garbage


def find_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count()
    if name == "auto":
        return torch.device("cuda" if gpus else "cpu")
    available = ["cpu", *(["cuda"] if gpus else []), *(f"cuda:{n}" for n in range(gpus))]
    if name not in available:
        raise UserError(
            f"there is no device '{name}' on this machine.",
            f"Use one of: auto, {', '.join(available)}.",
        )
    return torch.device(name)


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
