"""Reading in int8, on a CPU without bfloat16."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from ls_partial_al._encoders import int8, words
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.trainer import Run
from tests.support import TASK

pytestmark = pytest.mark.skipif(not int8.has_int8(), reason="PyTorch has no int8 for this chip")


@torch.no_grad()
def test_a_huge_channel_does_not_drown_the_others():
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(64, 32), torch.randn(600, 64)
    values[:, 0] = 100 + 20 * values[:, 0]
    layer.weight[:, 0] /= 100
    exact = layer(values)
    with int8.in_int8([layer], lambda: layer(values[:200])):
        rough = layer(values)
    assert 0 < (rough - exact).norm() < 0.05 * exact.norm()
    assert torch.equal(layer(values), exact)


def test_only_a_rough_reading_of_much_text_takes_it(settings, gold, monkeypatch):
    monkeypatch.setattr(words, "has_fast_bfloat16", lambda _: False)
    model = train_teacher(TASK, settings.training, gold[:60], Run())
    text = [sentence.unlabelled() for sentence in gold]

    def gap(sentences):
        exact, rough = (model.predict(sentences, rough=flag) for flag in (False, True))
        both = zip(exact, rough, strict=True)
        return max(np.abs(a.marginals["spans"] - b.marginals["spans"]).max() for a, b in both)

    assert 0 < gap(text) < 0.1 and gap(text[:20]) == 0
    model = train_teacher(TASK, replace(settings.training, mixed_precision=False), gold[:60], Run())
    assert gap(text) == 0
