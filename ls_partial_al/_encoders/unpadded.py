"""The fast path: a BERT-like encoder's own weights, run on sub-words with no padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from ls_partial_al._encoders.dropout import dropout
from ls_partial_al._encoders.packing import Layout

# Those whose layers are BERT's, name for name.
MODEL_TYPES = ("bert", "camembert", "roberta", "xlm-roberta")


def read_unpadded(
    transformer: Any,
    private: Sequence[nn.Module],
    layout: Layout,
    first_position: int,
    wanted: Tensor,
) -> list[Tensor]:
    """Encodes the `wanted` sub-words: [wanted, width] by the own top layers, then by `private`."""
    layers = list(transformer.encoder.layer)
    top = len(private) or 1
    stack = _Stack(layout, wanted)
    states = stack.embed(transformer.embeddings, first_position)
    for layer in layers[:-top]:
        states = stack.through(layer, states, is_last=False)
    levels = []
    for branch in filter(None, (layers[-top:], list(private))):
        level = states
        for layer in branch:
            level = stack.through(layer, level, is_last=layer is branch[-1])
        levels.append(level)
    return levels


class _Stack:
    """Runs BERT's layers on states [sub-word, width]. Only attention sees them in rows."""

    def __init__(self, layout: Layout, wanted: Tensor) -> None:
        self._layout, self._wanted = layout, wanted
        device = wanted.device.type
        is_mixed = torch.is_autocast_enabled(device)
        self._dtype = torch.get_autocast_dtype(device) if is_mixed else torch.float32
        self._blindness = layout.blindness(self._dtype)
        # An empty cell repeats the first sub-word, and no sequence sees it.
        numbers = torch.arange(len(layout.ids), device=wanted.device)
        self._sources = layout.in_rows(numbers, 0).flatten()

    def embed(self, embeddings: Any, first_position: int) -> Tensor:
        """The input of the first layer, [sub-word, width]."""
        summed = (
            embeddings.word_embeddings(self._layout.ids)
            + embeddings.position_embeddings(self._layout.positions + first_position)
            + embeddings.token_type_embeddings.weight[0]
        )
        return dropout(embeddings.LayerNorm(summed), _rate(embeddings.dropout))

    def through(self, layer: Any, states: Tensor, is_last: bool) -> Tensor:
        """Applies a layer to [sub-word, width]. The last gives only the wanted sub-words."""
        attended, cells = self._attend(layer.attention.self, states), self._layout.cells
        # Past the last attention nothing reads the other sub-words, which are a third of all.
        if is_last:
            states, cells = states.index_select(0, self._wanted), cells[self._wanted]
        states = _added(layer.attention.output, attended.index_select(0, cells), states)
        return _added(layer.output, layer.intermediate(states), states)

    def _attend(self, attention: Any, states: Tensor) -> Tensor:
        """Self-attention over the rows, [cell, width]."""
        states = states.to(self._dtype)
        shape = *self._layout.owners.shape, attention.num_attention_heads, -1
        query, key, value = (
            project(states).index_select(0, self._sources).view(shape).transpose(1, 2)
            for project in (attention.query, attention.key, attention.value)
        )
        rate = _rate(attention.dropout)
        if states.device.type == "cpu":
            # Its fused kernel is slower on rows this short, and has no dropout.
            scores = (query @ key.transpose(2, 3)) * query.shape[3] ** -0.5 + self._blindness
            attended: Tensor = dropout(scores.softmax(3), rate) @ value
        else:
            # Not cuDNN's, which plans anew for each shape.
            with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
                attended = nn.functional.scaled_dot_product_attention(
                    query, key, value, self._blindness, rate
                )
        return attended.transpose(1, 2).reshape(len(self._sources), -1)


def _added(block: Any, values: Tensor, residual: Tensor) -> Tensor:
    summed: Tensor = block.LayerNorm(residual + dropout(block.dense(values), _rate(block.dropout)))
    return summed


def _rate(module: nn.Dropout) -> float:
    return module.p * module.training
