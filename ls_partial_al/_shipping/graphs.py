"""A model's encoder and heads as functions of tensors alone, and those as ONNX files."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import onnxruntime
import torch
from torch import Tensor, nn

from ls_partial_al._encoders.devices import seeded
from ls_partial_al._encoders.private_layers import run_both
from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._structures.nested_spans import NestedSpanCRF
from ls_partial_al._tasks.links.head import LinkHead
from ls_partial_al._tasks.spans.head import CRFHead
from ls_partial_al._tasks.spans.nested_head import NestedHead
from ls_partial_al._tasks.trees.head import TreeHead
from ls_partial_al._tensors import Padding

# Each input's name, with the names of those of its first axes whose size varies.
Axes = Mapping[str, Sequence[str]]
# The size of the sample that is traced, and of those that the result is checked on.
_TRACED_SIZE, _CHECKED_SIZES = 2, (1, 3)


class Graph(NamedTuple):
    """What goes into one ONNX file."""

    # It owns the weights that `compute` uses.
    module: nn.Module
    compute: Callable[..., Tensor]
    inputs: Axes
    output: str
    # What it takes and gives, for the README.
    summary: str
    # Makes inputs whose varying axes grow with its argument.
    sample: Callable[[int], tuple[Tensor, ...]]


def encoder_graph(encoder: WordEncoder) -> Graph:
    """The encoder, with a second level if links have their own top layers."""

    def compute(ids: Tensor, mask: Tensor) -> Tensor:
        def read() -> Tensor:
            states: Tensor = encoder.transformer(ids, attention_mask=mask).last_hidden_state
            return states

        if encoder.private:
            return torch.stack(run_both(encoder.transformer, encoder.private, read))
        return read().unsqueeze(0)

    def sample(size: int) -> tuple[Tensor, ...]:
        # Local attention shows only in a long sequence.
        length = encoder.window if size > _TRACED_SIZE else 3 * size
        ids = torch.randint(5, encoder.tokenizer.vocab_size, (size, length))
        return ids, torch.ones_like(ids).tril(length - size)

    inputs = dict.fromkeys(("input_ids", "attention_mask"), ("window", "sub_word"))
    summary = "`input_ids` and `attention_mask` to `vectors` [level, window, sub-word, width]"
    return Graph(encoder, compute, inputs, "vectors", summary, sample)


def tags_graph(head: CRFHead, width: int) -> Graph:
    """A sentence's scores for tags."""
    return _on_words(head, head.emit, width, "[word, tag]")


def nested_graph(head: NestedHead, width: int) -> Graph:
    """The scores for a sentence's spans, each against that of no mention."""

    def compute(words: Tensor, spans: Tensor) -> Tensor:
        return head.score(words.unsqueeze(0), spans[:, 0], spans[:, 1], len(head.widths))[0]

    def sample(size: int) -> tuple[Tensor, ...]:
        return torch.randn(size, width), NestedSpanCRF.spans(size)

    summary = "`words` [word, width] and `spans` [span, first and stop] to `scores` [span, label]"
    return Graph(head, compute, {"words": ["word"], "spans": ["span"]}, "scores", summary, sample)


def tree_graph(head: TreeHead, width: int) -> Graph:
    """A sentence's scores for labelled arcs."""

    def compute(words: Tensor) -> Tensor:
        return head.score(words.unsqueeze(0), _OneRow(torch.empty(0), 1, 0))[0]

    return _on_words(head, compute, width, "[word, head, relation]")


def links_graph(head: LinkHead, width: int) -> Graph:
    """The scores for a sentence's pairs of mentions."""

    def compute(words: Tensor, pairs: Tensor) -> Tensor:
        return head.score(words.unsqueeze(0), nn.functional.pad(pairs, (1, 0)))

    def sample(size: int) -> tuple[Tensor, ...]:
        borders = torch.randint(2 * size + 1, (size, 6)).sort().values
        return torch.randn(2 * size, width), nn.functional.pad(borders, (0, 4))

    summary = "`words` [word, width] and `pairs` [pair, 10] to `scores` [pair, none and each label]"
    return Graph(head, compute, {"words": ["word"], "pairs": ["pair"]}, "scores", summary, sample)


def _on_words(head: nn.Module, compute: Callable[[Tensor], Tensor], width: int, axes: str) -> Graph:
    def sample(size: int) -> tuple[Tensor, ...]:
        return (torch.randn(size, width),)

    summary = f"`words` [word, width] to `scores` {axes}"
    return Graph(head, compute, {"words": ["word"]}, "scores", summary, sample)


class _OneRow(Padding):
    """The padding of a lone sentence. Unlike the usual one, it fixes no length in the graph."""

    def add(self, items: Tensor, filler: int = 0) -> Tensor:
        return items.unsqueeze(0)

    def remove(self, padded: Tensor) -> Tensor:
        return padded[0]


class _Traced(nn.Module):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.module, self._compute = graph.module, graph.compute

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        return self._compute(*inputs)


@seeded(0)
@torch.no_grad()
def write_graph(graph: Graph, path: Path) -> None:
    """Writes the graph, and checks that ONNX Runtime computes the same on inputs of other sizes."""
    shapes = tuple(dict(enumerate(axes)) for axes in graph.inputs.values())
    # The exporter warns of every optional library that it does not find.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Traced(graph).eval(),
            (graph.sample(_TRACED_SIZE),),
            input_names=list(graph.inputs),
            output_names=[graph.output],
            dynamic_shapes=(shapes,),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    # Each node has a stack trace, with this machine's paths.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    for inputs in map(graph.sample, _CHECKED_SIZES):
        arrays = {name: given.numpy() for name, given in zip(graph.inputs, inputs, strict=True)}
        theirs, ours = torch.from_numpy(session.run(None, arrays)[0]), graph.compute(*inputs)
        torch.testing.assert_close(theirs, ours, rtol=1e-3, atol=1e-3)
