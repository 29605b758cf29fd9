"""Turns the errors of a GPU into failures that name a remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ls_partial_al._errors import Failure

# Not all have a class of their own. PyTorch's "CUDA out of memory" is none of them.
_OF_THE_GPU = re.compile(r"\b(CUDA|CUDA driver|HIP|cuDNN|cusolver) error\b")


class GpuFailure(Failure):
    """An error of CUDA itself, after which only a new process can use the GPU again."""

    def __str__(self) -> str:
        return (
            f"the GPU failed: {self.args[0]}\n"
            "`serve` starts its worker again by itself. Run any other command again: a training "
            "resumes. If it recurs, check the GPU with nvidia-smi, or use the device cpu."
        )


def too_little_memory() -> Failure:
    """The failure for a GPU whose memory ran out where no smaller batch can help."""
    return Failure(
        "the GPU has too little free memory for this model, even with one sentence at a time.\n"
        "Stop what else uses it, or use fewer --layers, a smaller --encoder or --device cpu."
    )


@contextmanager
def gpu_errors_explained() -> Iterator[None]:
    """Raises a `Failure` in place of an error of CUDA, or of a GPU whose memory is full."""
    try:
        yield
    except RuntimeError as error:
        # By its name, since the worker imports this module before it may import torch.
        if type(error).__name__ == "OutOfMemoryError":
            raise too_little_memory() from None
        if _OF_THE_GPU.search(str(error)):
            raise GpuFailure(reason_of(error)) from error
        raise


def reason_of(error: Exception) -> str:
    """The error's first line, as a sentence. The others are advice on debugging."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(". ") + "."
