"""What a campaign says when nothing seems to happen."""

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.signals import Signal, process_lock
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.worker import Worker
from tests.campaign.driving import answer_from_gold
from tests.support import sentence


def says(campaign):
    found = status(campaign)
    return f"{found['state']}: {found['reason']}"


def test_status_says_why_the_queue_stands_still(new_campaign, gold, caplog):
    assert says(new_campaign([], "blank")).startswith("empty: There is no text")
    campaign = new_campaign(gold[:4], dev_share=0.0)
    assert says(campaign).startswith("stopped: The backend is not running")
    with process_lock(campaign.folder, "worker"):
        assert says(campaign).startswith("unconnected: ")
        (campaign.folder / "connection.json").touch()
        worker = Worker(campaign)
        worker.step()
        assert says(campaign).startswith("waiting: Waiting for the last 4 answers")
        campaign.ledger.notes.set("activity", {"job": "training", "percent": 40})
        assert says(campaign) == "training: The next model is 40% trained."
        answer_from_gold(campaign, gold)
        Signal(campaign.folder, "train").send()
        with caplog.at_level("INFO"):
            worker.step()
        assert "no round opens. Every sentence has been asked" in caplog.text
        assert says(campaign).startswith("done: The pool is empty")


@pytest.mark.parametrize("labelled", [0, 1, 10])
def test_start_training_on_a_few_labels_of_one_class_works_or_says_what_it_waits_for(
    new_campaign, labelled
):
    campaign = new_campaign()
    answers = [sentence(f"[Ada|PER] left at {hour}") for hour in range(labelled)]
    import_sentences(campaign, [sentence("Nobody left"), *answers], "answers")
    (campaign.folder / "connection.json").touch()
    Signal(campaign.folder, "train").send()
    Worker(campaign).step()
    with process_lock(campaign.folder, "worker"):
        assert status(campaign)["model_version"] == (1 if labelled else None)
        assert ("no answer holds an example of any label" in says(campaign)) == (not labelled)
