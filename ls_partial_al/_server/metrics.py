"""`/metrics`, in Prometheus's text format."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import is_running
from ls_partial_al._reporting.status import status

_MEANINGS = {
    "round": "The latest round.",
    "open_questions": "Questions that wait for an answer.",
    "open_sentences": "Screens that wait for an answer.",
    "answers": "Answers that stand.",
    "withdrawn": "Answers that were deleted in Label Studio, and do not count.",
    "unconfirmed": "Answers that vanished from Label Studio, and count until someone decides.",
    "skipped": "Screens that were skipped.",
    "tokens_read": "Tokens in the answered sentences, without the dev set.",
    "sentences_left": "Sentences not yet asked.",
    "ratio": "The share of parts that the latest round asks.",
    "dev_score": "Of the model that picks the questions, from 0 to 100.",
    "model_version": "The model that picks the questions.",
    "hours_spent": "Annotators' hours, without breaks.",
    "worker_up": "1 while the worker runs.",
    "failing": "1 while a background job fails.",
    "disk_free_bytes": "On the campaign's disk.",
}


def exposition(folders: Mapping[str, Path]) -> bytes:
    """Writes the gauges of these campaigns, which are given by name."""
    registry = CollectorRegistry()
    gauges = {
        name: Gauge(f"ls_partial_al_{name}", meaning, ["campaign"], registry=registry)
        for name, meaning in _MEANINGS.items()
    }
    for campaign_name, folder in folders.items():
        with Campaign(folder) as campaign:
            facts = status(campaign)
        facts |= {
            "hours_spent": facts["hours"]["spent"],
            "worker_up": is_running(folder, "worker"),
            "failing": bool(facts["last_error"]),
            "disk_free_bytes": shutil.disk_usage(folder).free,
        }
        for name, gauge in gauges.items():
            if facts[name] is not None:
                gauge.labels(campaign_name).set(facts[name])
    return generate_latest(registry)
