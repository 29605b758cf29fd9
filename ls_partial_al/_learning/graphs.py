"""A step's loss and gradients as one CUDA graph.

To launch a step's two thousand kernels takes several times as long as to run them. A graph records
them once, for inputs of a fixed size, and every batch is padded to that size.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._encoders.gpu_errors import reason_of
from ls_partial_al._encoders.packing import Layout
from ls_partial_al._encoders.words import Arranged
from ls_partial_al._errors import log
from ls_partial_al._learning.model import Model
from ls_partial_al._structures.base import Structure
from ls_partial_al._structures.losses import distillation_loss, marginal_nll
from ls_partial_al._tensors import Padding

# Room for larger batches, since each one that does not fit needs a new graph.
_HEADROOM = 1.3
# Between a graph's gradient and the plain step's, as a share of its length.
_LARGEST_GAP = 0.05
_Gradients = Sequence[Tensor | None]
# Whether graphs gave the plain step's gradient, by what they were tried on.
_verdicts: dict[object, bool] = {}


class _Size(NamedTuple):
    """What a graph has room for."""

    rows: int
    words: int
    sentences: int
    longest: int


class _Inputs(NamedTuple):
    """A batch of a fixed size. The first six are those of `Arranged`."""

    ids: Tensor
    positions: Tensor
    cells: Tensor
    owners: Tensor
    wanted: Tensor
    places: Tensor
    lengths: Tensor
    allowed: Tensor
    # Of each sentence's loss: 0 on padding.
    shares: Tensor


class _Graph:
    """The recorded work, with the tensors that it reads and those that it writes."""

    def __init__(self, model: Model, teacher: Model | None, first: _Inputs) -> None:
        device = model.encoder.device
        self._inputs = _Inputs(*(tensor.to(device) for tensor in first))
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.device(device):
            # Libraries set themselves up at their first use on a stream, which cannot be recorded.
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                _gradients(model, teacher, self._inputs)
            with torch.cuda.graph(self._graph, stream=stream):
                self._gradients = _gradients(model, teacher, self._inputs)

    def __call__(self, inputs: _Inputs) -> _Gradients:
        for fixed, given in zip(self._inputs, inputs, strict=True):
            fixed.copy_(given.pin_memory(), non_blocking=True)
        self._graph.replay()
        return self._gradients


class Graphs:
    """A model's graphs: one for its answers, and one for each teacher."""

    def __init__(self, model: Model) -> None:
        self._model, self._weights = model, _trained(model)
        self._graphs: dict[Model | None, _Graph] = {}
        self._size = _Size(0, 0, 0, 0)
        (stage, *others), encoder = model.task.stages, model.encoder
        self.are_used = (
            model.settings.cuda_graphs
            and encoder.device.type == "cuda"
            and encoder.route.name == "unpadded"
            and stage.needs_lengths_only
            and not others
        )

    def replay(self, batch: Sequence[Sentence], teacher: Model | None, scale: float) -> bool:
        """Sets the gradients of the loss per word, times `scale`. False if a plain step must."""
        if not self.are_used or (teacher and not teacher.encoder.reads_as(self._model.encoder)):
            return False
        inputs = self._padded(batch, scale)
        if teacher not in self._graphs:
            try:
                self._record(batch, teacher, inputs, scale)
            except RuntimeError as error:
                log.warning("Training goes on without CUDA graphs: %s", reason_of(error))
                self.are_used = False
                self._graphs.clear()
                return False
        for weight, gradient in zip(self._weights, self._graphs[teacher](inputs), strict=True):
            weight.grad = gradient
        return True

    def _record(
        self, batch: Sequence[Sentence], teacher: Model | None, inputs: _Inputs, scale: float
    ) -> None:
        model, encoder = self._model, self._model.encoder
        case = model.settings.encoder, encoder.device, encoder.precision, teacher is None
        if case not in _verdicts:
            # Without dropout, which draws other units for other shapes.
            ours = _Graph(model.eval(), teacher, inputs)(inputs)
            loss = model.loss(batch, teacher) * (scale / count_tokens(batch))
            plain = torch.autograd.grad(loss, self._weights, allow_unused=True)
            _verdicts[case] = _gap(ours, plain) <= _LARGEST_GAP
            del ours, loss, plain
        if not _verdicts[case]:
            raise RuntimeError("their gradient is not the plain step's")
        self._graphs[teacher] = _Graph(model.train(), teacher, inputs)

    def _padded(self, batch: Sequence[Sentence], scale: float) -> _Inputs:
        """The batch's tensors, on the CPU, in the graphs' size. That grows if it has to."""
        encoder, stage = self._model.encoder, self._model.task.stages[0]
        layout, wanted, padding = encoder.arrange(batch, encoder.window)
        # The last sentence is always padding, and takes the words that are.
        size = self._grown(_Size(len(layout.owners), len(wanted), len(batch) + 1, padding.columns))
        each = [stage.allowed(sentence, sentence) for sentence in batch]
        allowed = np.ones((size.sentences, size.longest, each[0].shape[1]), dtype=bool)
        for row, own in enumerate(each):
            allowed[row, : len(own)] = own
        rows, columns = np.divmod(padding.places.numpy(), padding.columns)
        cells = size.rows * encoder.window
        arrays = (
            *(
                _filled(layout.in_rows(t, 0).flatten(), cells, 0)
                for t in (layout.ids, layout.positions)
            ),
            np.arange(cells),
            _filled(layout.owners.flatten(), cells, -1).reshape(size.rows, -1),
            _filled(layout.cells[wanted], size.words, 0),
            _filled(rows * size.longest + columns, size.words, allowed[..., 0].size - 1),
            _filled(list(map(len, each)), size.sentences, 1),
            allowed,
            _filled([scale / len(wanted)] * len(batch), size.sentences, 0),
        )
        return _Inputs(*map(torch.from_numpy, arrays))

    def _grown(self, needed: _Size) -> _Size:
        both = list(zip(self._size, needed, strict=True))
        if any(room < need for room, need in both):
            size = _Size(*(max(room, math.ceil(_HEADROOM * need)) for room, need in both))
            # A chain takes as many rounds of products up to the next power of two.
            self._size = size._replace(longest=max(64, 2 ** (size.longest - 1).bit_length()))
            self._graphs.clear()
        return self._size


def _filled(values: ArrayLike, size: int, filler: int) -> NDArray[Any]:
    given = np.asarray(values)
    return np.concatenate([given, np.full(size - len(given), filler, given.dtype)])


def _trained(model: Model) -> list[Tensor]:
    return [weight for weight in model.parameters() if weight.requires_grad]


def _gradients(model: Model, teacher: Model | None, inputs: _Inputs) -> _Gradients:
    padding = Padding(inputs.places, *inputs.allowed.shape[:2])
    arranged = Arranged(Layout(*inputs[:4]), inputs.wanted, padding)

    def structure(of: Model) -> Structure:
        (head,) = of.heads.values()
        return head.over(of.encoder.read(arranged)[0], inputs.lengths)  # type: ignore[operator, no-any-return]

    if teacher:
        with torch.no_grad():
            belief = structure(teacher.eval())
        losses = distillation_loss(structure(model), belief, inputs.allowed)
    else:
        losses = marginal_nll(structure(model), inputs.allowed)
    return torch.autograd.grad((losses * inputs.shares).sum(), _trained(model), allow_unused=True)


def _gap(ours: _Gradients, plain: _Gradients) -> float:
    one, other = (torch.cat([g.flatten() for g in way if g is not None]) for way in (ours, plain))
    return float((one - other).norm() / other.norm().clamp(min=1e-3))
