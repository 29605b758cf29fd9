"""Starts each training from a model of the guesses, for as long as that helps on the dev set."""

import shutil
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.guesses import drop_guesses, guesses_status, uses_guesses, weak_labels
from ls_partial_al._campaign.merged_answers import MergedAnswers
from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._errors import log
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import is_model, save_model
from ls_partial_al._learning.trainer import Run

_FOLDER = "models/guesses"
# The note with the tokens that were answered when the guesses last proved to help.
_HELPED_AT = "guesses_helped_at-1"
# The labels that a dev set needs to show a small difference, and a gross one.
_LEAST_LABELS, _LEAST_FOR_POOR = 40, 10
# Guesses are poor if they score under this share of what the answers alone give.
_POOR = 1 / 3


def starting_from_guesses(campaign: Campaign, run: Run) -> TrainingSettings:
    """The campaign's training settings. With guesses in use, they start from a model of those."""
    training, parent = campaign.training, campaign.folder / _FOLDER
    if not (uses_guesses(campaign) and (weak := weak_labels(campaign))):
        shutil.rmtree(parent, ignore_errors=True)
        return training
    identity = fingerprint(
        (campaign.task.schema, replace(campaign.settings.training, device="")), weak
    )
    if not is_model(folder := parent / identity[:12]):
        shutil.rmtree(parent, ignore_errors=True)
        log.info("Learning from %s tokens of guesses first.", f"{count_tokens(weak):,}")
        save_model(train_teacher(campaign.task, training, weak, _apart(run, "guesses")), folder)
    return replace(training, start_from=str(folder))


def train_on_answers(campaign: Campaign, merged: MergedAnswers, run: Run) -> Model:
    """Trains a teacher. Whenever the answers have doubled, it tries one without the guesses too."""
    task, notes, dev = campaign.task, campaign.ledger.notes, campaign.merger.dev()
    training, tokens = starting_from_guesses(campaign, run), count_tokens(merged.train)
    labels = task.label_counts(dev).total()
    is_trial = training != campaign.training and labels >= _LEAST_FOR_POOR
    if not (is_trial and tokens >= max(1, 2 * (notes.get(_HELPED_AT) or 0))):
        return train_teacher(task, training, merged.train, run)
    helped = train_teacher(task, training, merged.train, replace(run, feeds_another=True))
    log.info("Training without the guesses, to see whether they still help.")
    plain = train_teacher(task, campaign.training, merged.train, _apart(run, "without"))
    with_them, without = helped.score(dev), plain.score(dev)
    own = [each["dev_score"] for each in (guesses_status(campaign) or {})["sources"]]
    best = max((score for score in own if score is not None), default=None)
    if best is not None and best < _POOR * without:
        reason = f"they score {best:.1f} on the dev set, and a model without them {without:.1f}"
    elif with_them > without:
        notes.set(_HELPED_AT, tokens)
        return helped
    elif labels >= _LEAST_LABELS:
        reason = f"the dev score is {without:.1f} without them, and {with_them:.1f} with them"
    else:
        return plain
    drop_guesses(campaign, reason)
    notes.set(_HELPED_AT, None)
    log.info("The guesses are dropped: %s.", reason)
    return plain


def _apart(run: Run, name: str) -> Run:
    return replace(run, checkpoints=run.checkpoints and run.checkpoints / name, feeds_another=False)
