"""The structure layers: beside other libraries', and as a share of a training step."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch_struct.deptree import deptree_part
from torchcrf import CRF

from benchmarks.speed.clock import seconds
from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._learning.model import Model
from ls_partial_al._structures.linear_chain import LinearChainCRF
from ls_partial_al._structures.losses import marginal_nll
from ls_partial_al._structures.spanning_tree import SpanningTreeCRF

Batches = Sequence[Sequence[Sentence]]
# From random scores and the sentences' lengths to something with a gradient.
_Layer = Callable[[Tensor, Tensor], Tensor]


def chain_speeds(batches: Batches, tags: int, device: torch.device) -> list[float]:
    """Ours and pytorch-crf's, in words a second: the likelihood of given tags, and its gradient."""
    crf = CRF(tags, batch_first=True).to(device)
    anything = torch.ones(tags, tags, dtype=torch.bool, device=device)

    def ours(scores: Tensor, lengths: Tensor) -> Tensor:
        chain = LinearChainCRF(scores, crf.transitions, lengths, anything[0], anything)
        return marginal_nll(chain, (torch.arange(tags, device=device) == 0).expand_as(scores))

    def theirs(scores: Tensor, lengths: Tensor) -> Tensor:
        real = torch.arange(scores.shape[1], device=device) < lengths.unsqueeze(1)
        likelihood: Tensor = crf(scores, torch.zeros_like(real, dtype=torch.long), real)
        return likelihood

    return [_speed(layer, batches, lambda n: (n, tags), device) for layer in (ours, theirs)]


def tree_speeds(batches: Batches, device: torch.device) -> list[float]:
    """Ours and torch-struct's: the partition of unlabelled trees, and its gradient."""

    def ours(scores: Tensor, lengths: Tensor) -> Tensor:
        return SpanningTreeCRF(scores.unsqueeze(3), lengths, None).log_partition()

    def theirs(scores: Tensor, lengths: Tensor) -> Tensor:
        partition: Tensor = deptree_part(scores[:, :, 1:], False, lengths)
        return partition

    return [_speed(layer, batches, lambda n: (n, n + 1), device) for layer in (ours, theirs)]


def _speed(
    layer: _Layer, batches: Batches, shape: Callable[[int], tuple[int, int]], device: torch.device
) -> float:
    torch.manual_seed(0)
    inputs = []
    for batch in batches:
        lengths = [len(sentence.tokens) for sentence in batch]
        scores = torch.randn(len(batch), *shape(max(lengths)), device=device, requires_grad=True)
        inputs.append((scores, torch.tensor(lengths, device=device)))
    quickest = min(
        seconds(lambda: [layer(*each).sum().backward() for each in inputs]) for _ in range(3)
    )
    return sum(map(count_tokens, batches)) / quickest


def structure_seconds(model: Model, batches: Batches) -> tuple[float, float]:
    """From the scores to the loss and back, for these batches; and the same from word vectors."""
    (stage,) = model.task.stages
    alone = with_scorer = 0.0
    for batch in batches:
        with torch.no_grad():
            groups = list(model.train()._groups(batch))
        for _, sentences, (words, _) in groups:
            vectors = [words.clone().requires_grad_()]

            def learn(structure: Any, sentences: Sequence[Sentence] = sentences) -> None:
                marginal_nll(structure, model._allowed(stage, sentences)[0]).sum().backward()

            def score(vectors: Any = vectors, sentences: Any = sentences) -> Any:
                return model._structure(stage, vectors, sentences)

            with_scorer += seconds(lambda: learn(score()))
            alone += seconds(partial(learn, _detached(score())))
    return alone, with_scorer


def _detached(structure: Any) -> Any:
    scores = {name: tensor for name, tensor in vars(structure).items() if tensor.requires_grad}
    return structure._with(**{n: t.detach().requires_grad_() for n, t in scores.items()})
