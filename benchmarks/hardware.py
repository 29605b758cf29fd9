import os
import platform
from pathlib import Path

import torch

from ls_partial_al._encoders.devices import has_fast_bfloat16


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        chip = torch.cuda.get_device_name(device)
    else:
        facts = path.read_text().splitlines() if (path := Path("/proc/cpuinfo")).exists() else []
        names = (line.partition(": ")[2] for line in facts if line.startswith("model name"))
        chip = next(names, platform.processor())
    bfloat16 = "with" if has_fast_bfloat16(device) else "without"
    return f"{chip}, {bfloat16} bfloat16; {os.cpu_count()} cores; torch {torch.__version__}"
