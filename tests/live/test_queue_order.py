import pytest

from ls_partial_al._server.exchange import exchange
from tests.campaign.driving import next_round
from tests.live.syncing import connected

pytestmark = pytest.mark.studio


def test_an_older_releases_tasks_keep_their_places_and_the_owner_has_the_last_word(
    new_campaign, demo, annotator_for, with_key
):
    next_round(campaign := new_campaign())
    with connected(campaign, demo) as sync:
        annotator = annotator_for(sync.connection.project_id)
        api, project = annotator.api, f"projects/{annotator.project}/"
        for task in annotator.tasks():
            api.patch(f"predictions/{task['predictions'][0]['id']}/", json={"score": None})
        api.patch(project, json={"sampling": "Sequential sampling"}).raise_for_status()
        exchange(sync)
        assert api.get(project).json()["sampling"] == "Sequential sampling"

        campaign.ledger.notes.set(f"queue_ordered/{sync.connection.project}", None)
        exchange(sync)
        assert api.get(project).json()["sampling"] == "Uncertainty sampling"
        scores = [task["predictions"][0]["score"] for task in annotator.tasks()]
        assert len(scores) > 1 and scores == sorted(set(scores))

        (tab,) = api.get("dm/views/", params={"project": annotator.project}).json()
        assert "tasks:data.heading" in tab["data"]["hiddenColumns"]["explore"]
