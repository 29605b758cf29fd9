"""Where a campaign stands, and why."""

from typing import Any

from ls_partial_al._campaign.campaign import CONNECTION_FILE, Campaign
from ls_partial_al._campaign.ending import ending, is_finished
from ls_partial_al._campaign.evidence import COST_MODEL, SPOT_CHECKS
from ls_partial_al._campaign.finishing import outdated_final_notice
from ls_partial_al._campaign.followed_documents import SOURCE_NOTICE, asks_no_questions
from ls_partial_al._campaign.guesses import guesses_status
from ls_partial_al._campaign.hours import hours
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.retrain_policy import (
    is_due,
    lack_for_training,
    model_is_stale,
    sentences_to_go,
)
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._campaign.versions import held_back_notice, versions
from ls_partial_al._campaign.withdrawals import unconfirmed_notice, withdrawals
from ls_partial_al._config.settings import SERVE_PORT
from ls_partial_al._ledger.history import ModelRecord, Round
from ls_partial_al._reporting.advice import advice, latest_estimate
from ls_partial_al._reporting.forecast import progress
from ls_partial_al._runtime.job_errors import DEVICE_NOTICE, lack_of_space, last_error


def status(campaign: Campaign) -> dict[str, Any]:
    """The fields of `status --json`, from counts that are kept up to date."""
    ledger, task, merger = campaign.ledger, campaign.task, campaign.merger
    counts, rounds, waiting = merger.counts(), ledger.rounds.all(), campaign.open_requests()
    latest = rounds[-1] if rounds else Round(0)
    teacher, best = ledger.models.in_use(), ledger.models.best()
    examples, models = merger.label_counts(), {m.version: m for m in ledger.models.all()}
    state, reason = state_of(campaign)
    least = campaign.settings.rounds.rare_label_count
    rare = [label for label in task.schema.all_labels if examples[label] < least]
    gone = withdrawals(ledger)
    vanished = unconfirmed_notice(campaign.folder, gone)
    return {
        "round": latest.number,
        "state": state,
        "reason": reason,
        "open_questions": sum(1 if r.in_full else len(r.asked) for r in waiting),
        "open_sentences": len(waiting),
        "answers": counts["answers"],
        "parts_answered": counts["parts_answered"],
        "skipped": ledger.requests.count("skipped"),
        "withdrawn": sum(each.state == "withdrawn" for each in gone),
        "unconfirmed": sum(each.state == "unconfirmed" for each in gone),
        "tokens_read": counts["train_tokens"],
        "dev_tokens": counts["dev_tokens"],
        "tokens_imported": counts["tokens_imported"],
        "tokens_asked": counts["tokens_asked"],
        "budget_tokens": campaign.settings.rounds.budget_tokens or None,
        "sentences_left": ledger.texts.sizes().untaken,
        "ratio": _headline_ratio(latest),
        "dev_score": teacher and teacher.dev_score,
        "model_version": teacher and teacher.version,
        "best_model": best and str(campaign.model_folder(best.version)),
        "best_model_version": best and best.version,
        "label_counts": {label: examples[label] for label in task.schema.all_labels},
        "rare_labels": rare,
        "label_scores": (teacher and ledger.notes.get(f"label_scores/{teacher.version}")) or {},
        "corpus_estimate": latest_estimate(campaign),
        "advice": advice(campaign, rare),
        "hours": (spent := hours(campaign)),
        "progress": progress(campaign, spent),
        "finished": is_finished(campaign),
        "cost_model": ledger.notes.get(COST_MODEL),
        "spot_checks": ledger.notes.get(SPOT_CHECKS) or {"answered": 0, "wrong": 0},
        "guesses": guesses_status(campaign),
        "clashes": merger.clashes(),
        "caveats": [
            *([" ".join(vanished)] if vanished else []),
            *merger.caveats(),
            *filter(None, map(ledger.notes.get, ("notice", SOURCE_NOTICE, DEVICE_NOTICE))),
            *filter(
                None,
                (
                    held_back_notice(campaign),
                    outdated_final_notice(campaign),
                    lack_of_space(campaign.folder),
                ),
            ),
        ],
        "models": versions(campaign),
        "rounds": [_describe(each, models.get(each.model or 0)) for each in rounds],
        "last_error": last_error(ledger),
    }


def serve_command(campaign: Campaign) -> str:
    """The command that serves the campaign, on the port at which Label Studio looks for it."""
    port = campaign.ledger.notes.get("port") or SERVE_PORT
    return f"ls-partial-al serve {campaign.folder}" + (
        "" if port == SERVE_PORT else f" --port {port}"
    )


def _headline_ratio(described: Round) -> float | None:
    """The ratio of the last stage, which the headline score is of too."""
    return next(reversed(described.ratios.values()), None)


def _describe(described: Round, model: ModelRecord | None) -> dict[str, Any]:
    return {
        "round": described.number,
        "sentences": described.size,
        "ratios": described.ratios,
        "model_version": described.model,
        "dev_score": model and model.dev_score,
        "previous_model_dev_score": model and model.baseline_dev_score,
        "dev_tokens": model and model.dev_tokens,
        "note": described.note,
    }


def state_of(campaign: Campaign) -> tuple[str, str]:
    """The campaign's state in a word, and its reason."""
    ledger, folder = campaign.ledger, campaign.folder
    is_plain = asks_no_questions(folder)
    if not is_plain and not ledger.texts.sizes().texts:
        return "empty", f"There is no text. Add some: ls-partial-al import {folder} FILE"
    is_over = is_finished(campaign) and not campaign.open_requests()
    if is_over and (final := ledger.models.final()) and campaign.can_use(final.version):
        return "done", "The campaign is finished, and its final model is trained."
    if not is_running(folder, "worker") and is_running(folder, "server"):
        return "stopped", "The backend is starting its worker. If this lasts, see its log."
    if not is_running(folder, "worker"):
        return "stopped", f"The backend is not running. Start it: {serve_command(campaign)}"
    activity = ledger.notes.get("activity") or {"job": None}
    if activity["job"] == "queued":
        return "training", "Another campaign of this backend is training. This one is next."
    if activity["job"] == "training":
        return "training", f"The next model is {activity['percent']}% trained."
    if activity["job"] == "reading":
        return "selecting", f"The model has read {activity['percent']}% of the candidates."
    if activity["job"] == "updating":
        return "training", "The model is learning the latest answers."
    slow_job = "Training afresh" if activity["job"] == "retraining" else "Self-training"
    aside = f" {slow_job} is at {activity['percent']}%." if activity["job"] else ""
    if last_error(ledger):
        return "error", "It is tried again by itself once the cause is gone."
    if is_plain:
        return "waiting", _wait_without_rounds(campaign) + aside
    if not (folder / CONNECTION_FILE).exists():
        return "unconnected", (
            f"No project has the questions. Run: ls-partial-al connect {folder} --url URL"
        )
    more_to_ask, to_go = anything_to_ask(campaign), sentences_to_go(campaign)
    if more_to_ask and not to_go:
        return "selecting", "The next round is being prepared."
    if lack := lack_for_training(campaign, insist=True):
        aside += f" Training cannot start: {lack}."
    if more_to_ask:
        if left := ledger.requests.count_left_over(ledger.rounds.current_number()):
            aside = f" That is besides the {left} left from earlier rounds.{aside}"
        return "waiting", f"Waiting for answers: the round ends after {to_go} more.{aside}"
    _, why = ending(campaign) or ("", "The pool is empty: every sentence has been asked.")
    if last := ledger.requests.count("open"):
        return "waiting", f"Waiting for the last {last} answers. {why}{aside}"
    if is_due(campaign):
        return "training", f"The last answers are about to be learnt. {why}"
    return "done", why + aside


def _wait_without_rounds(campaign: Campaign) -> str:
    if lack := lack_for_training(campaign):
        return f"Waiting for annotations. Training cannot start: {lack}."
    if model_is_stale(campaign):
        return "The next training will learn the new annotations. Start Training begins it now."
    return "Waiting for annotations: the model has learnt all that there are."
