"""A tidy-up in the Data Manager of a real Label Studio."""

import pytest

from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._reporting.status import status
from ls_partial_al._server.exchange import exchange
from tests.live.syncing import connected

pytestmark = pytest.mark.studio


def test_answers_outlive_a_bulk_deletion_of_annotations_and_of_tasks(
    new_campaign, demo, with_key, annotator_for, cli
):
    campaign = new_campaign(queue_floor=0)
    queue_matches(campaign, "the", 12)
    with connected(campaign, demo) as sync:
        annotator = annotator_for(sync.connection.project_id)
        tasks = annotator.tasks()
        for task in tasks[:10]:
            annotator.answer(task)
        exchange(sync)
        before = answered_corpus(campaign)
        for action, chosen in (
            ("delete_tasks_annotations", tasks[:5]),
            ("delete_tasks", tasks[5:]),
        ):
            annotator.api.post(
                "dm/actions",
                params={"id": action, "project": annotator.project},
                json={"selectedItems": {"all": False, "included": [t["id"] for t in chosen]}},
            ).raise_for_status()
            exchange(sync)
            assert answered_corpus(campaign) == before and len(before) == 10
        assert status(campaign)["unconfirmed"] == 10

        cli("withdrawals", campaign.folder, "--confirm", "--yes")
        exchange(sync)
        assert not answered_corpus(campaign)
        keys = [task["data"]["pal_key"] for task in annotator.tasks()]
        assert keys == [request.key for request in campaign.open_requests()] and len(keys) == 7
