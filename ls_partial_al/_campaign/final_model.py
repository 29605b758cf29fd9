"""The model that completes the corpus at the end, when no annotator waits for it."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.finishing import final_fingerprint
from ls_partial_al._campaign.learner import unanswered_sample
from ls_partial_al._campaign.weak_start import starting_from_guesses
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_student, train_teacher
from ls_partial_al._learning.store import save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._progress import Progress

# For an encoder that was cut short, since a deeper one takes smaller steps.
_RATE_FACTOR = 2 / 3


def train_final_model(campaign: Campaign, checkpoints: Path, progress: Progress) -> Model:
    """Trains all the encoder's layers on all answers, the dev set's too, and then self-trains."""
    run = Run(checkpoints=checkpoints, progress=progress)
    merged, training = campaign.merger.answers(), starting_from_guesses(campaign, run)
    if training.layers and not training.start_from:
        training = replace(training, layers=0, learning_rate=training.learning_rate * _RATE_FACTOR)
    answered = [*merged.train, *merged.dev]
    self_trains = training.self_training != "off"
    model = train_teacher(
        campaign.task, training, answered, replace(run, feeds_another=self_trains)
    )
    if not self_trains:
        return model
    return train_student(model, training, answered, unanswered_sample(campaign, answered), run)


def keep_final_model(campaign: Campaign, progress: Progress) -> ModelRecord:
    """Trains and stores a finished campaign's model. A training that was cut off goes on."""
    ledger, started, checkpoints = (
        campaign.ledger,
        time.monotonic(),
        campaign.folder / "checkpoints",
    )
    last_answer, fingerprint = ledger.answers.last_id(), final_fingerprint(campaign)
    model = train_final_model(campaign, checkpoints / "final", progress)
    version, seconds = len(ledger.models.all()) + 1, round(time.monotonic() - started, 1)
    save_model(model, campaign.model_folder(version))
    number, earlier = ledger.rounds.current_number(), ledger.models.all()
    record = ModelRecord(version, version, number, last_answer, fingerprint, None, None, 0, seconds)
    ledger.models.add_final(record)
    for folder in (checkpoints, *(campaign.model_folder(m.version) for m in earlier if m.is_final)):
        shutil.rmtree(folder, ignore_errors=True)
    return record
