"""The trainings of a round. Each starts afresh.

Zhang, Strubell and Hovy (2023), "Data-efficient active learning for structured prediction with
partial annotation and self-training".
"""

from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence, count_tokens
from ls_partial_al._learning.batches import schedule_for
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.trainer import Run, TrainingSource, fit
from ls_partial_al._learning.transfer import starting_model
from ls_partial_al._tasks.base import Task, is_complete


def train_teacher(
    task: Task, settings: TrainingSettings, answered: Sequence[Sentence], run: Run
) -> Model:
    """Trains a model on full and partial answers, by marginal likelihood."""
    model = starting_model(task, settings)
    if settings.start_from and not answered:
        return model.eval()
    schedule = schedule_for(settings, count_tokens(answered))
    return fit(model, [TrainingSource(answered)], schedule, run, "training")


def train_student(
    teacher: Model,
    settings: TrainingSettings,
    answered: Sequence[Sentence],
    unanswered: Sequence[Sentence],
    run: Run,
) -> Model:
    """Self-trains a model: half on the answers, half on the teacher's view of all sentences.

    With `three-stage`, a model distilled on the answered sentences first becomes the teacher.
    """
    task, words = teacher.task, count_tokens(answered)
    on_answers = TrainingSource(answered)
    if settings.self_training == "three-stage" and not all(is_complete(task, s) for s in answered):
        own_run = replace(run, feeds_another=True)
        sources = [TrainingSource(answered, teacher)]
        schedule = schedule_for(settings, words)
        teacher = fit(starting_model(task, settings), sources, schedule, own_run, "completing")
        on_answers = TrainingSource(answered, teacher)
    on_all = TrainingSource([*answered, *(s for s in unanswered if s.tokens)], teacher)
    schedule = schedule_for(settings, words, settings.student_factor)
    return fit(starting_model(task, settings), [on_answers, on_all], schedule, run, "self-training")
