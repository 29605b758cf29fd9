"""Going on with smaller batches when the GPU's memory runs out."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from ls_partial_al._data.sentence import Sentence, count_tokens, token_batches
from ls_partial_al._encoders.gpu_errors import too_little_memory
from ls_partial_al._errors import log

_Result = TypeVar("_Result")


class Splitter:
    """Splits batches that do not fit. It remembers the size, so that memory runs out once."""

    def __init__(self) -> None:
        self._words = 2**62

    def run(
        self, batch: Sequence[Sentence], work: Callable[[list[list[Sentence]]], _Result]
    ) -> _Result:
        """Calls `work` on the batch's pieces, and again on smaller ones if memory runs out."""
        while True:
            pieces = list(token_batches(batch, self._words, lambda sentence: sentence))
            try:
                return work(pieces)
            except torch.OutOfMemoryError:
                # Not in here: the exception holds on to the tensors.
                pass
            torch.cuda.empty_cache()
            if len(pieces) == len(batch):
                raise too_little_memory()
            self._words = max(1, min(self._words, count_tokens(batch)) // 2)
            log.warning("The GPU is out of memory. Going on with %d words at once.", self._words)
