from dataclasses import replace

import pytest
import torch

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._encoders.devices import seeded
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import save_model
from ls_partial_al._tasks import make_task


@pytest.fixture
def random_model(settings, tmp_path):
    """Stores a model with random heads. It makes more cycles and clashes than a trained one."""

    def make(task, schema=None, **training):
        own = replace(settings.training, mixed_precision=False, **training)
        model = Model(make_task(schema or sample_schema(task)), own).eval()
        with seeded(1), torch.no_grad():
            for weight in model.heads.parameters():
                weight.normal_(std=0.3)
            for weight in model.encoder.private.parameters():
                weight.add_(torch.randn_like(weight), alpha=0.1)
        save_model(model, tmp_path / task)
        return model, tmp_path / task

    return make
