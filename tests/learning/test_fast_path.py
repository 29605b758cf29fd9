"""Every shortcut at once, against none of them."""

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._encoders.words import Route
from ls_partial_al._learning.model import Model
from ls_partial_al._structures import linear_chain as chain
from ls_partial_al._structures import matrix_tree
from ls_partial_al._tasks import make_task
from tests.support import SMALL_ENCODER


def untrained(name, settings, **changes):
    """Without dropout, and with heads that do not start at zero."""
    own = {"encoder": SMALL_ENCODER, "layers": 2, "shared_layers": 1, "mixed_precision": False}
    model = Model(make_task(sample_schema(name)), replace(settings.training, **own | changes))
    with torch.no_grad():
        for weight in (*model.heads.parameters(), *model.encoder.private.parameters()):
            weight += 0.02 * torch.randn_like(weight)
    return model.eval()


def losses_and_gradients(model, teacher, batch):
    hidden = [sentence.unlabelled() for sentence in batch]
    found = []
    for loss in (model.likelihood_loss(batch), model.distillation_loss(hidden, teacher)):
        gradients = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
        found.append((loss.detach(), torch.cat([gradient.flatten() for gradient in gradients])))
    return found


def take_the_plain_path(monkeypatch, *models):
    for model in models:
        assert model.encoder.route != Route()
        model.encoder.route = Route()
        model.encoder._mixed_precision = False
        for stage in model.task.stages:
            stage.is_quadratic = False
    for limit in ("_MOST_TAGS_ON_A_CPU", "_MOST_CELLS_ON_A_GPU"):
        monkeypatch.setattr(chain, limit, 0)
    monkeypatch.setattr(matrix_tree, "log_partition", matrix_tree.by_elimination)


@pytest.mark.parametrize(
    ("name", "changes", "rounding"),
    [
        ("ner", {"encoder": "FacebookAI/roberta-base", "layers": 1}, 1e-4),
        ("ner", {"window": 16}, 1e-4),
        ("ner", {"mixed_precision": True}, 3e-2),
        ("parse", {}, 1e-4),
        ("relations", {}, 1e-4),
        ("events", {}, 1e-4),
    ],
)
def test_the_fast_path_gives_the_plain_paths_losses_and_gradients(
    settings, monkeypatch, name, changes, rounding
):
    monkeypatch.setattr("ls_partial_al._encoders.words.has_fast_bfloat16", lambda _: True)
    model, teacher = (untrained(name, settings, device="auto", seed=n, **changes) for n in (0, 1))
    by_length = sorted(sample_sentences(name), key=lambda sentence: len(sentence.tokens))
    batch = [*by_length[:3], *by_length[-2:], by_length[40]]
    assert model.encoder.route.name == "unpadded"
    fast = losses_and_gradients(model, teacher, batch)
    take_the_plain_path(monkeypatch, model, teacher)
    plain = losses_and_gradients(model, teacher, batch)
    for (loss, gradient), (plain_loss, plain_gradient) in zip(fast, plain, strict=True):
        assert_close(loss, plain_loss, rtol=rounding, atol=0)
        assert (gradient - plain_gradient).norm() / plain_gradient.norm() < rounding
