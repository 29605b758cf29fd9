"""What each process of ours sets up first: its log, its threads and its memory."""

import ctypes
import gc
import logging
import os
import platform
import sys
import time

from ls_partial_al._errors import log

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_SECRET_VARIABLES = "LABEL_STUDIO_API_KEY", "BASIC_AUTH_PASS"
_secrets: set[str] = set()
_is_our_process = False


def prepare_process() -> None:
    """Sets up a process that we started. Code that runs in a caller's process never calls it."""
    global _is_our_process
    _is_our_process = True
    # PyTorch's idle threads spin by default, which starves Label Studio on a small machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Yet to wake one takes longer than most small operations, so each waits a moment first.
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    # oneDNN keeps a kernel for each of the last 1,024 shapes, and nearly every batch has its own.
    # Strewn over the heap, they keep a gigabyte of freed tensors from being used again.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "24")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # On a GPU some encoders would fetch kernels from the hub, or have Triton compile them.
    os.environ.setdefault("USE_HUB_KERNELS", "0")
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    # glibc returns each freed tensor to the kernel; faulting it in again slows every step.
    if _GLIBC:
        _GLIBC.mallopt(_TRIM_THRESHOLD, 512 * 2**20)
        _GLIBC.mallopt(_MMAP_THRESHOLD, 32 * 2**20)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Plain())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False


def collect_garbage() -> None:
    """Frees unreachable objects, such as an earlier model, and gives their memory back."""
    gc.collect()
    # What outlives the first call is libraries, and to walk them again takes half a second.
    if _is_our_process and not gc.get_freeze_count():
        gc.freeze()
    # Tensors of ever new sizes leave holes in the heap, which would add up to a gigabyte.
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def stamp_log(name: str = "") -> None:
    """Begins each line of the log with its time and `name`, for a process that runs for months."""
    whose = f"[{name}] ".replace("%", "%%") if name else ""
    for handler in log.handlers:
        handler.setFormatter(_Plain(datefmt="%Y-%m-%d %H:%M:%S " + whose))


def keep_secret(secret: str | None) -> None:
    """Adds a secret to those that `without_secrets` blanks."""
    _secrets.add(secret or "")


def without_secrets(text: str) -> str:
    """Blanks the secrets in a text, since Label Studio's errors quote what it was sent.

    Very short ones stay: to blank them would garble any text.
    """
    for secret in (*_secrets, *(os.environ.get(name, "").strip() for name in _SECRET_VARIABLES)):
        if len(secret) >= 6:
            text = text.replace(secret, "***")
    return text


class _Plain(logging.Formatter):
    """The log's format: the bare message, with its level from a warning up."""

    def format(self, record: logging.LogRecord) -> str:
        """The record as a line, without secrets. `datefmt` is what each line begins with."""
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        # On a terminal, first wipe the line: a progress bar may be on it, even another process's.
        wipe = "\r\x1b[K" if sys.stderr.isatty() else ""
        stamp = time.strftime(self.datefmt or "")
        return wipe + stamp + prefix + without_secrets(super().format(record))
