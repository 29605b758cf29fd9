"""Which of a campaign's models is used: none that is clearly worse, or was rolled back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import is_finished
from ls_partial_al._campaign.resampling import resampled_f1
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._tasks.base import Task

_RESAMPLES, _CERTAINTY = 1000, 0.975


def is_worse_beyond_doubt(
    task: Task, dev: Sequence[Sentence], ours: Sequence[Sentence], theirs: Sequence[Sentence]
) -> bool:
    """Whether `ours` scores under `theirs` in a paired bootstrap over the dev sentences."""

    def resampled(predicted: Sequence[Sentence]) -> NDArray[np.float64]:
        scores = [task.score([gold], [guess]) for gold, guess in zip(dev, predicted, strict=True)]
        return resampled_f1(scores, _RESAMPLES)[1:]

    return bool((resampled(ours) < resampled(theirs)).mean() >= _CERTAINTY)


def versions(campaign: Campaign) -> list[dict[str, Any]]:
    """The `models` of `status`."""
    models = campaign.ledger.models
    teacher, best = models.in_use(), models.best()
    return [
        {
            name: getattr(m, name)
            for name in ("version", "teacher", "round", "dev_score", "dev_tokens", "seconds")
        }
        | {
            "final": m.is_final,
            "in_use": m == best,
            "asks": m == teacher,
            "held_back": models.why_held_back(m),
            "kept": campaign.has_model(m.version),
        }
        for m in models.all()
    ]


def held_back_notice(campaign: Campaign) -> str | None:
    """Says why the newest model is not used. None if it is."""
    models = campaign.ledger.models
    if not (newest := models.latest_teacher()) or not (reason := models.why_held_back(newest)):
        return None
    return (
        f"Model {newest.version} is not used: {reason} `review` may find wrong answers; "
        f"`rollback --to {newest.version}` uses it anyway."
    )


def roll_back(campaign: Campaign, version: int | None) -> ModelRecord:
    """Goes back to that teacher, or to the one before. The next training is judged against it."""
    models = campaign.ledger.models
    if is_finished(campaign):
        cause = "the campaign is finished, and its final model completes the corpus."
        raise UserError(cause, "Run `finish --undo` first.", place=str(campaign.folder))
    with campaign.ledger.transaction():
        teachers = [model for model in models.all() if model.teacher is None]
        kept = [model for model in teachers if campaign.has_model(model.version)]
        if version is None:
            choices = [model for model in models.promoted()[:-1] if model in kept][-1:]
        else:
            choices = [model for model in kept if model.version == version]
        if not choices:
            names = ", ".join(str(model.version) for model in kept)
            raise UserError(
                "no earlier model is kept."
                if version is None
                else f"model {version} is not one to go back to.",
                f"--to takes one of: {names}." if kept else "Wait for the first training.",
                place=str(campaign.folder),
            )
        models.hold_back(choices[0].version, None)
        for later in teachers[teachers.index(choices[0]) + 1 :]:
            models.hold_back(later.version, models.why_held_back(later) or "it was rolled back.")
    return choices[0]
