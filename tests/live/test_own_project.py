"""A project that was there before us, with whole documents and an ordinary interface."""

import json

import pytest

from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_connection, load_source
from ls_partial_al._labelstudio.existing_project.follower import Follower
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._reporting.status import status
from ls_partial_al._server.exchange import exchange
from tests.live.syncing import served
from tests.support import eventually, markup

pytestmark = pytest.mark.studio
CONFIG = """<View><Labels name="tags" toName="story">
<Label value="Person" alias="PER"/><Label value="ORG"/><Label value="LOC"/></Labels>
<Choices name="mood" toName="story"><Choice value="glad"/></Choices>
<Text name="story" value="$body"/></View>"""


def region(start, end, label):
    value = {"start": start, "end": end, "labels": [label]}
    return {"from_name": "tags", "to_name": "story", "type": "labels", "value": value}


def marks(text, *marked):
    return {"result": [region(text.index(w), text.index(w) + len(w), label) for w, label in marked]}


class Theirs:
    def __init__(self, api, tasks, config=CONFIG):
        self.api = api
        self.id = api.post("projects/", json={"title": "theirs", "label_config": config}).json()[
            "id"
        ]
        self.tasks = self.add(*tasks) if tasks else []

    def add(self, *tasks):
        reply = self.api.post(f"projects/{self.id}/import?return_task_ids=true", json=tasks)
        return sorted(reply.raise_for_status().json()["task_ids"])

    def state(self):
        routes = f"projects/{self.id}/?", "tasks?fields=all&", "ml/?", "webhooks/?"
        replies = [self.api.get(f"{route}project={self.id}").text for route in routes]
        return [json.loads(reply, object_hook=without_ages) for reply in replies]


def without_ages(fields):
    return {k: v for k, v in fields.items() if k not in ("created_ago", "last_activity")}


def task(text, *annotations):
    return {"data": {"body": text, "desk": "news"}, "annotations": list(annotations)}


@pytest.fixture
def connect(cli, demo, with_key):
    def run(campaign, project, expect=0):
        options = "--url", demo.url, "--backend-url", f"http://127.0.0.1:{free_port()}"
        return cli("connect", campaign.folder, *options, "--project", project.id, expect=expect)

    return run


def answers(campaign):
    return sorted(markup(s) for s in campaign.merger.answers().train)


def test_connect_leaves_it_unchanged_asks_in_a_companion_and_follows_its_annotations(
    new_campaign, connect, api, demo, annotator_for, cli
):
    first, unread = "👩‍🔬 Ada left Acme today.\r\nIt rained.", "Bo met Yahoo! Labs there. He left."
    theirs = Theirs(
        api,
        [
            task(first, marks(first, ("Ada", "PER"), ("Acme ", "ORG"))),
            task("Nobody came.", {"result": []}),
            task("Cy was skipped.", {"result": [], "was_cancelled": True}),
            task(unread),
            task("https://example.com/a.txt", {"result": []}),
            task("Di has a wrong mark.", {"result": [region(0, 999, "PER")]}),
        ],
        CONFIG.replace("</Labels>", '<Label value="EVENT"/></Labels>'),
    )
    campaign, before = new_campaign([], dev_share=0.0, queue_floor=0), theirs.state()
    told = connect(campaign, theirs)
    assert "2 annotations from 5 of its tasks; 1 are left out" in told.err
    assert f"`ls-partial-al serve {campaign.folder} --port " in told.err
    known = ["It rained .", "Nobody came .", "👩‍🔬 [Ada|PER] left [Acme|ORG] today ."]
    assert answers(campaign) == known
    back = json.loads(cli("export", campaign.folder, "--to", "label-studio").out)[0]
    assert back["data"] == {"body": first, "desk": "news", "id": theirs.tasks[0]}
    regions = back["annotations"][0]["result"]
    assert [(r["from_name"], r["to_name"], r["value"]["start"]) for r in regions] == [
        ("tags", "story", first.index(name)) for name in ("Ada", "Acme")
    ]
    (caveat,) = status(campaign)["caveats"]
    assert all(f"Task {number}:" in caveat for number in theirs.tasks[4:])

    companion, rows = load_connection(campaign.folder), campaign.ledger.answers.last_id()
    assert connect(campaign, theirs).out == told.out and companion.project_id != theirs.id
    assert campaign.ledger.answers.last_id() == rows
    assert not queue_matches(campaign, "rained", 9) and queue_matches(campaign, "He", 9)
    exchange(Sync(campaign, companion))
    (asked,) = annotator_for(companion.project_id).tasks()
    assert asked["data"]["text"] == "He left." and asked["data"]["pal_before"].endswith("there.")
    assert theirs.state() == before

    follower = Follower(campaign, Studio(demo.url, demo.token), load_source(campaign.folder))
    follower.run()
    made = [each["annotations"] for each in annotator_for(theirs.id).tasks()]
    api.patch(f"annotations/{made[0][0]['id']}/", json=marks(first, ("Acme", "LOC")))
    api.delete(f"annotations/{made[1][0]['id']}/")
    # Two people differ, and one of them marks across what was the end of a sentence.
    for marked in (("Bo", "PER"), ("there. He", "ORG")):
        api.post(f"tasks/{theirs.tasks[3]}/annotations/", json=marks(unread, marked))
    follower.run()
    crossing = "Bo met Yahoo ! Labs [there . He|ORG] left ."
    assert answers(campaign)[1:] == ["It rained .", "👩‍🔬 Ada left [Acme|LOC] today ."]
    (clash,) = status(campaign)["clashes"]
    assert crossing.endswith(markup(campaign.merger.answers().by_text()[clash]))
    assert "He left." not in [copy.text for copy in campaign.ledger.sentences.all()]
    assert queue_matches(campaign, "Nobody", 9), "its answer is gone, so it can be asked"

    for number in (theirs.tasks[0], *theirs.tasks[3:]):
        api.delete(f"tasks/{number}/")
    follower.run()
    assert answers(campaign) == status(campaign)["caveats"] == []


def test_text_by_reference_is_read_through_label_studio(new_campaign, connect, api):
    config = CONFIG.replace('value="$body"', 'value="$body" valueType="url"')
    campaign, theirs = new_campaign([]), Theirs(api, [task("s3://bucket/a.txt")], config)
    projects = api.get("projects/").json()["count"]
    _, why = connect(campaign, theirs, expect=2).err.splitlines()
    assert "only files that Label Studio itself holds" in why
    assert api.get("projects/").json()["count"] == projects and not load_source(campaign.folder)

    text = "Hello there.\r\nAda left."
    file = {"a.txt": ("a.txt", text.encode("utf-8-sig"))}
    api.post(f"projects/{theirs.id}/import?commit_to_project=false", files=file).raise_for_status()
    (upload,) = api.get(f"projects/{theirs.id}/file-uploads?all=true").json()
    theirs.add(task(upload["file"], marks(text, ("Ada", "PER"))))
    connect(campaign, theirs)
    assert answers(campaign) == ["Hello there .", "[Ada|PER] left ."]

    # A label that the project offers only later is not ruled out by its older annotations.
    grown = config.replace("</Labels>", '<Label value="EVENT"/></Labels>')
    api.patch(f"projects/{theirs.id}/", json={"label_config": grown}).raise_for_status()
    connect(campaign, theirs)
    assert {s.labels_seen for s in campaign.merger.answers().train} == {("PER", "ORG", "LOC")}


def test_connected_by_hand_it_gets_prefills_and_its_annotations_are_learnt(
    new_campaign, gold, api, stream_of, annotator_for, monkeypatch
):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY", raising=False)
    campaign, text = new_campaign([]), "👩‍🔬 Hello.\r\n\r\n" + " ".join(s.text for s in gold[:15])
    theirs = Theirs(api, [task(text)])
    with served(campaign.folder) as (_, url):
        api.post("ml/", json={"project": theirs.id, "url": url, "title": "mine"}).raise_for_status()
        assert api.get(f"tasks/{theirs.tasks[0]}/").json()["predictions"] == []
        eventually(lambda: "no sentence is answered yet" in status(campaign)["reason"])

        document, result = "", []
        for sentence in gold[:60]:
            spans = [span for span in sentence.spans if span.label != "EVENT"]
            at = len(document)
            result += [region(at + span.start, at + span.end, span.label) for span in spans]
            document += sentence.text + "\n\n"
        theirs.add(task(document, {"result": result}))
        eventually(lambda: api.get(f"tasks/{theirs.tasks[0]}/").json()["predictions"])

        with stream_of(theirs.id) as stream:
            shown = stream.page.locator(".htx-highlight").all_text_contents()
            assert shown and sorted(shown) == sorted(text[slice(*g)] for g in stream.guesses)
            stream.finish()
        eventually(lambda: "👩‍🔬 Hello ." in answers(campaign))
    assert not campaign.open_requests() and status(campaign)["last_error"] is None
    assert api.get(f"projects/{theirs.id}/").json()["label_config"] == CONFIG
    assert len(annotator_for(theirs.id).tasks()) == 2


def test_a_companion_inherits_its_sources_instructions(api, demo, new_campaign, connect):
    theirs, campaign = Theirs(api, [task("Ada left Oslo.")]), new_campaign([])
    studio = Studio(demo.url, demo.token)
    studio.update_project(theirs.id, expert_instruction="<p>No <b>ships</b>.</p>")
    connect(campaign, theirs)
    connection = load_connection(campaign.folder)
    assert "<p>No <b>ships</b>.</p>" in studio.project(connection.project_id).instructions

    studio.update_project(theirs.id, expert_instruction="<p>Ships too.</p>")
    Follower(campaign, studio, load_source(campaign.folder)).run()
    exchange(Sync(campaign, connection))
    changed = studio.project(connection.project_id).instructions
    assert "Ships too." in changed and "No <b>" not in changed and "pal-addresses" in changed
