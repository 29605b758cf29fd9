import json
import random
from dataclasses import replace

import pytest
import torch

from ls_partial_al._config.settings import PRESETS
from ls_partial_al._errors import UserError
from ls_partial_al._learning import checkpoint
from ls_partial_al._learning.batches import schedule_for
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_student, train_teacher
from ls_partial_al._learning.store import load_model, save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._progress import Interrupted, Progress
from tests.support import TASK, markup, sentence


@pytest.fixture(scope="module")
def training(settings):
    return replace(settings.training, steps=60)


@pytest.fixture(scope="module")
def teacher(training, gold):
    return train_teacher(TASK, training, gold[:40], Run())


def same_weights(one, other):
    return all(map(torch.equal, one.state_dict().values(), other.state_dict().values()))


def interrupt_at(share):
    def listener(_, done):
        if done >= share:
            raise Interrupted

    return Progress(listener=listener)


def test_a_model_learns_its_training_sentences(teacher, gold):
    assert teacher.score(gold[:40]) > 90


def test_hidden_labels_do_no_harm_where_false_os_do(training, gold):
    rng = random.Random(0)
    as_unknown, as_outside = [], []
    for full in gold[:30] * 4:
        kept = tuple(span for span in full.spans if rng.random() < 0.35)
        hidden = {n for span in set(full.spans) - set(kept) for n in full.tokens_in(span.extent)}
        as_unknown.append(replace(full, spans=kept, unknown_tokens=frozenset(hidden)))
        as_outside.append(replace(full, spans=kept))
    unknown, outside = (
        train_teacher(TASK, training, data, Run()).score(gold[:30])
        for data in (as_unknown, as_outside)
    )
    assert unknown > outside + 20


@pytest.mark.parametrize(("stages", "touched"), [("two-stage", 1), ("three-stage", 40)])
def test_a_student_learns_from_its_teacher_what_no_answer_says(
    teacher, training, gold, stages, touched
):
    last_word_only = [
        replace(s, spans=(), unknown_tokens=frozenset(range(len(s.tokens) - 1))) for s in gold[:40]
    ]
    unanswered = [s.unlabelled() for s in gold[touched:40]]
    own = replace(training, self_training=stages, student_factor=2.0)
    student = train_student(teacher, own, last_word_only[:touched], unanswered, Run())
    assert student.score(gold[:40]) > 60


def test_an_interrupted_training_resumes_to_the_same_weights(
    teacher, training, gold, tmp_path, monkeypatch
):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    path, shares = tmp_path, []
    with pytest.raises(Interrupted):
        train_teacher(TASK, training, gold[:40], Run((), path, interrupt_at(0.7)))
    watching = Progress(listener=lambda _, done: shares.append(done))
    resumed = train_teacher(TASK, training, gold[:40], Run((), path, watching))
    assert len(shares) < training.steps
    assert same_weights(resumed, teacher)


def test_a_finished_training_that_feeds_another_is_not_done_twice(
    teacher, training, gold, tmp_path
):
    train_teacher(TASK, training, gold[:40], Run((), tmp_path, feeds_another=True))
    again = train_teacher(TASK, training, gold[:40], Run((), tmp_path, interrupt_at(0)))
    assert same_weights(again, teacher)


def test_a_checkpoint_of_other_data_is_ignored(teacher, training, gold, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    path = tmp_path
    with pytest.raises(Interrupted):
        train_teacher(TASK, training, gold[40:80], Run((), path, interrupt_at(0.1)))
    assert same_weights(train_teacher(TASK, training, gold[:40], Run((), path)), teacher)


def test_the_best_dev_check_is_kept(training, gold, monkeypatch):
    scores, seen = iter([10, 90, 20]), []

    def score(model, _):
        seen.append(model.heads["spans"].transitions.detach().clone())
        return next(scores)

    monkeypatch.setattr(Model, "score", score)
    model = train_teacher(TASK, replace(training, steps=6, check_every=2), gold[:9], Run(gold[:1]))
    kept = model.heads["spans"].transitions
    assert [torch.equal(kept, weights) for weights in seen] == [False, True, False]


def test_known_labels_constrain_a_prediction(teacher, gold):
    truth = gold[0]
    wrong = replace(truth.spans[0], label="EVENT")
    unknown = frozenset(range(len(truth.tokens))) - set(truth.tokens_in(wrong.extent))
    (prediction,) = teacher.predict([replace(truth, spans=(wrong,), unknown_tokens=unknown)])
    assert [s for s in prediction.sentence.spans if s.source == "human"] == [wrong]


@pytest.mark.parametrize("only", ["[Ada|PER]", "[Ada|PER] _met _Bo"])
def test_one_short_answer_is_enough_to_train(training, only):
    model = train_teacher(TASK, replace(training, steps=15), [sentence(only)], Run())
    assert markup(model.predict([sentence(only).unlabelled()])[0].sentence).startswith("[Ada|~PER]")


def test_a_saved_model_predicts_the_same(teacher, gold, tmp_path):
    save_model(teacher, tmp_path)
    text = [s.unlabelled() for s in gold[:60]]
    assert [p.sentence for p in load_model(tmp_path, "cpu").predict(text)] == [
        p.sentence for p in teacher.predict(text)
    ]


def test_a_damaged_or_newer_model_is_refused(teacher, tmp_path):
    save_model(teacher, tmp_path)
    (tmp_path / "heads.safetensors").write_bytes(b"junk")
    with pytest.raises(UserError, match="damaged"):
        load_model(tmp_path, "cpu")
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match="Upgrade"):
        load_model(tmp_path, "cpu")


def test_steps_follow_the_amount_of_data_except_in_the_papers_preset():
    steps = [schedule_for(PRESETS["cpu"][0], words).steps for words in (700, 20_000, 203_621)]
    assert steps == [70, 149, 1019]
    assert schedule_for(PRESETS["paper"][0], 700).steps == 10_000
