import time
from collections.abc import Callable

import torch


def seconds(work: Callable[[], object]) -> float:
    """A GPU runs behind the program, so the clock waits for it."""
    wait = torch.cuda.synchronize if torch.cuda.is_available() else lambda: None
    wait()
    started = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - started
