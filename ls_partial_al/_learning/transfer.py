"""The weights that a training starts from: the pretrained encoder's, or another model's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import Tensor

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._errors import UserError
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.store import encoder_of, load_model, read_card
from ls_partial_al._tasks.base import Task

# By a weight's dimension: the label that each index there stands for.
_Axes = Mapping[int, Sequence[object]]


def starting_model(task: Task, settings: TrainingSettings) -> Model:
    """A model to train: a fresh one, or one with the weights of `settings.start_from`."""
    if not settings.start_from:
        return Model(task, settings)
    folder = Path(settings.start_from)
    schema, theirs = read_card(folder)
    if schema.task != task.schema.task:
        cause = f"this model is for the task {schema.task}, not {task.schema.task}."
        raise UserError(cause, "Start from a model of the same task.", place=str(folder))
    if schema.nested != task.schema.nested:
        cause = f"this model is for {'nested' if schema.nested else 'flat'} mentions."
        remedy = (
            "Add --nested." if schema.nested else "Start from one that was trained with --nested."
        )
        raise UserError(cause, remedy, place=str(folder))
    source = load_model(folder, "cpu")
    inherited = "encoder", "sub_words", "layers", "shared_layers"
    settings = replace(settings, **{name: getattr(theirs, name) for name in inherited})
    model = Model(task, settings, encoder_of(folder))
    model.encoder.private.load_state_dict(source.encoder.private.state_dict())
    for stage, old_stage in zip(task.stages, source.task.stages, strict=True):
        old = source.heads[stage.name].state_dict()
        axes, old_axes = stage.label_axes(), old_stage.label_axes()
        for name, weight in model.heads[stage.name].state_dict().items():
            _copy_by_label(old[name], old_axes.get(name, {}), weight, axes.get(name, {}))
    return model


def _copy_by_label(old: Tensor, old_axes: _Axes, new: Tensor, new_axes: _Axes) -> None:
    """Copies weights label by label. A label that the old model lacks keeps its fresh ones."""
    theirs, ours = ([list(range(size)) for size in weight.shape] for weight in (old, new))
    for dim, labels in new_axes.items():
        ours[dim] = [n for n, label in enumerate(labels) if label in old_axes[dim]]
        theirs[dim] = [old_axes[dim].index(labels[n]) for n in ours[dim]]
    new[np.ix_(*ours)] = old[np.ix_(*theirs)].to(new.device)
