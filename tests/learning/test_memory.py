"""A GPU that runs out of memory, played by an encoder that refuses large batches."""

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from ls_partial_al._encoders.words import WordEncoder
from ls_partial_al._errors import Failure
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.trainer import Run
from tests.support import TASK, markup


@pytest.fixture
def training(settings, monkeypatch):
    # Pieces would draw other dropout than the whole batch does.
    monkeypatch.setattr(Model, "train", lambda model, _=True: torch.nn.Module.train(model, False))
    return replace(settings.training, steps=8, mixed_precision=False)


def run_out_of_memory(monkeypatch, fits):
    """Returns the sizes that were refused."""
    refused, forward = [], WordEncoder.forward

    def limited(encoder, sentences):
        if not fits(words := sum(len(each.tokens) for each in sentences)):
            refused.append(words)
            raise torch.OutOfMemoryError
        return forward(encoder, sentences)

    monkeypatch.setattr(WordEncoder, "forward", limited)
    return refused


def test_split_batches_teach_and_predict_the_same(training, gold, monkeypatch, caplog):
    text = [sentence.unlabelled() for sentence in gold[:60]]
    whole = train_teacher(TASK, training, gold[:40], Run())
    expected = whole.predict(text)
    refused = run_out_of_memory(monkeypatch, lambda words: words <= 60)
    split = train_teacher(TASK, training, gold[:40], Run())
    assert 0 < len(refused) < 4, "the size that fits is remembered"
    assert "out of memory" in caplog.text
    for one, other in zip(split.predict(text), expected, strict=True):
        assert markup(one.sentence) == markup(other.sentence)
        assert_close(one.marginals, other.marginals, atol=1e-4, rtol=0)


def test_a_step_that_fails_halfway_counts_no_piece_twice(training, gold, monkeypatch):
    whole = train_teacher(TASK, training, gold[:40], Run())
    outcomes = iter([False, True, False])
    run_out_of_memory(monkeypatch, lambda _: next(outcomes, True))
    split = train_teacher(TASK, training, gold[:40], Run())
    assert_close(split.heads.state_dict(), whole.heads.state_dict(), atol=1e-5, rtol=0)


def test_a_gpu_too_small_for_one_sentence_is_explained(training, gold, monkeypatch):
    run_out_of_memory(monkeypatch, lambda _: False)
    with pytest.raises(Failure, match="--layers"):
        train_teacher(TASK, training, gold[:40], Run())
