"""How a process of ours talks to its terminal."""

import logging
import os
import sys

from ls_partial_al._errors import log


def prepare_process() -> None:
    # PyTorch's idle threads spin by default, which starves Label Studio on a small machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Plain())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    log.propagate = False


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + super().format(record)
