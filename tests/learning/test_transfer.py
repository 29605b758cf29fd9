from dataclasses import replace

import numpy as np
import pytest
import torch

from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._errors import UserError
from ls_partial_al._learning.disagreement import Disagreement
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._learning.transfer import starting_model
from ls_partial_al._tasks import make_task, schema_of
from tests.support import TASK


@pytest.fixture(scope="module", params=["ner", "parse", "relations", "events"])
def source(request, settings, tmp_path_factory):
    gold = sample_sentences(request.param)[:40]
    training = replace(settings.training, steps=40, mixed_precision=False, shared_layers=0)
    model = train_teacher(make_task(schema_of(request.param, gold)), training, gold, Run())
    save_model(model, folder := tmp_path_factory.mktemp("source"))
    return model, replace(training, start_from=str(folder)), [s.unlabelled() for s in gold]


def test_a_model_with_the_labels_in_another_order_says_the_same(source):
    old, settings, texts = source
    schema = old.task.schema_with(old.task.schema.all_labels[::-1])
    new = starting_model(make_task(schema), settings)
    said, now = ([p.sentence for p in model.predict(texts)] for model in (old, new))
    assert old.task.label_counts(said), "two models that predict nothing would agree"
    assert old.task.score(said, now)["score"] == 100
    for before, after in zip(old.predict(texts), new.predict(texts), strict=True):
        for name in before.marginals:
            np.testing.assert_allclose(before.ranked(name)[1], after.ranked(name)[1], atol=1e-4)


def test_labels_may_come_and_go(source):
    old, settings, texts = source
    schema = replace(old.task.schema, labels=("new", *old.task.schema.labels[:-1]))
    new = starting_model(make_task(schema), settings)
    assert len(new.predict(texts)) == len(texts)
    for theirs, ours in zip(old.encoder.parameters(), new.encoder.parameters(), strict=True):
        assert torch.equal(theirs, ours)


def test_a_model_of_another_task_is_refused(source):
    old, settings, _ = source
    other = make_task(replace(TASK.schema, task="parse")) if old.task.schema.task == "ner" else TASK
    with pytest.raises(UserError, match="is for the task"):
        starting_model(other, settings)


def test_dropout_passes_repeat_and_leave_the_prediction_alone(source):
    model, _, texts = source
    plain = model.predict(texts)
    first, second = (model.predict(texts, with_disagreement=True) for _ in range(2))
    for bare, one, other in zip(plain, first, second, strict=True):
        assert one.sentence == bare.sentence
        for name, marginals in bare.marginals.items():
            assert one.uncertainty[name].shape == marginals.shape[:1]
            assert np.array_equal(one.uncertainty[name], other.uncertainty[name])
    assert all(values.max() > 0 for p in first for values in list(p.uncertainty.values())[:1])


def test_bald_counts_disagreement_and_not_shared_doubt():
    tally = Disagreement()
    tally.add(torch.tensor([[[1.0, 0.0], [0.5, 0.5], [1.0, 0.0]]]))
    tally.add(torch.tensor([[[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]]]))
    np.testing.assert_allclose(tally.by_part(), [[1, 0, 0]], atol=1e-6)
