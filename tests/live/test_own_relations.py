"""A project that was there before us, with ordinary labels and relations, in a browser."""

from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_source
from ls_partial_al._labelstudio.existing_project.follower import Follower
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import listening
from tests.labelstudio.own_project import arrow, as_document, config_for, drawn
from tests.live.test_own_project import Theirs
from tests.support import links

pytestmark = pytest.mark.studio
SCHEMA = sample_schema("relations")
# What Label Studio itself changes in a task that gets a prediction.
OF_PREDICTIONS = ("predictions", "total_predictions", "updated_at", "updated_by")


def test_it_shows_our_arrows_teaches_the_model_and_is_otherwise_as_it_was(
    demo, api, stream_of, settings, tmp_path, cli, with_key
):
    def exported():
        options = {"exportType": "JSON", "download_all_tasks": "true"}
        tasks = api.get(f"projects/{theirs.id}/export", params=options).raise_for_status().json()
        return [{k: v for k, v in task.items() if k not in OF_PREDICTIONS} for task in tasks]

    def train():
        follower.run()
        # A new worker does not rest after the last training.
        worker = Worker(campaign)
        while worker.step():
            pass
        return campaign.ledger.models.best()

    gold = sample_sentences("relations")[:12]
    text, result = as_document(gold)
    result.append(arrow("0s1", "1s1", "works_for", "married_to"))
    unread = "👩‍🔬 Hello.\n\n\n\nInes Varga joined Corvo Labs in Porto ."
    tasks = [
        {"data": {"text": text}, "annotations": [{"result": result}]},
        {"data": {"text": unread}},
    ]
    theirs = Theirs(api, tasks, config := config_for(SCHEMA))
    before, port = exported(), free_port()
    training = replace(settings.training, steps=40, self_training="off")
    with (
        Campaign.creating(
            tmp_path / "c", replace(settings, schema=SCHEMA, training=training)
        ) as campaign,
        listening([Backend(campaign.folder)], "127.0.0.1", port),
    ):
        backend = {"project": theirs.id, "url": f"http://127.0.0.1:{port}", "title": "mine"}
        api.post("ml/", json=backend).raise_for_status()
        follower = Follower(campaign, Studio(demo.url, demo.token), load_source(campaign.folder))
        first = train()
        assert exported() == before

        with stream_of(theirs.id) as stream:
            shown = stream.page.locator("svg.relations-overlay text")
            shown.first.wait_for()
            assert sorted(shown.all_text_contents()) == ["based_in", "works_for"]
            # The annotator adds an arrow, and picks its label.
            stream.page.locator(".htx-highlight", has_text="Ines Varga").click()
            stream.press("Alt+r")
            stream.page.locator(".htx-highlight", has_text="Porto").click()
            stream.page.locator("#Relations-draggable").click()
            stream.page.locator(".lsf-relations__item").last.hover()
            stream.page.locator(".lsf-relations__item").last.get_by_label(
                "Show Relation Labels"
            ).click()
            stream.page.locator(".lsf-relation-meta button").click()
            stream.page.get_by_role("option", name="lives_in").click()
            # By the button: the list of labels may still have the keyboard.
            with stream.page.expect_response(lambda reply: "/annotations" in reply.url) as stored:
                stream.page.get_by_role("button", name="submit").first.click()
            assert stored.value.ok
        second = train()
        said = campaign.merger.answers(second.last_answer).by_text()[unread.splitlines()[-1]]
        expected = ["Corvo Labs based_in Porto", "Ines Varga lives_in Porto"]
        assert links(said) == [*expected, "Ines Varga works_for Corvo Labs"]
        assert second.version > first.version

        annotated = exported()
        assert "2 predictions added" in cli("send-predictions", campaign.folder).out
        assert "0 updated, 2 as they were" in cli("send-predictions", campaign.folder).out
        [given] = before[0]["annotations"]
        api.patch(f"annotations/{given['id']}/", json={"result": result[:-1]}).raise_for_status()
        assert annotated[0] == before[0] and annotated[1]["data"] == before[1]["data"]
        follower.run()
        annotated = exported()
        assert "0 predictions added, 1 updated" in cli("send-predictions", campaign.folder).out
    [sent] = api.get("predictions/", params={"task": theirs.tasks[0]}).json()
    assert drawn(sent["result"]) == drawn(result[:-1])
    assert exported() == annotated
    assert api.get(f"projects/{theirs.id}/").json()["label_config"] == config
