"""A lead steers a campaign of two annotators to its end, with `serve` running all the while."""

import json
import uuid
from dataclasses import replace

import httpx
import pytest

from benchmarks.scripted_annotator import ScriptedAnnotator
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.rounds import open_seed
from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._labelstudio.sync import Sync
from tests.live.editor import Editor
from tests.live.syncing import served
from tests.support import TASK, asking, eventually, files_holding, markup, sentence

pytestmark = pytest.mark.studio
DOCUMENTS = {
    "secret": ["[Zyxw|PER] is ill", "Thank you", "[Zyxw|PER] stays in [Bergen|LOC]"],
    "news": ["[Ada|PER] joined [Acme|ORG]", "Thank you", "[Bo|PER] flew to [Oslo|LOC]"],
    "more": ["[Cy|PER] left [Rome|LOC]", "[Di|PER] won the [Cup|EVENT]", "[Ed|PER] saw [Lima|LOC]"],
}
GOLD = [
    replace(sentence(line), extra={"doc_id": name})
    for name, lines in DOCUMENTS.items()
    for line in lines
]
# Worked out by hand: no secret, LOC is ORG, and none of the careless annotator's blanks.
WANTED = [
    "[Ada|PER] joined [Acme|ORG]",
    "Thank you",
    "[Bo|PER] flew to [Oslo|ORG]",
    "[Cy|PER] left [Rome|ORG]",
    "[Di|PER] won the [Cup|EVENT]",
]


def signed_up(demo, api):
    """Makes another account, as an invited colleague would. Gives its email and its token."""
    email, invitation = f"{uuid.uuid4().hex[:8]}@example.com", api.get("invite").json()["token"]
    with httpx.Client(base_url=demo.url, follow_redirects=True, timeout=120) as web:
        web.get(address := f"/user/signup/?token={invitation}")
        form = {"email": email, "password": uuid.uuid4().hex}
        web.post(address, data=form | {"csrfmiddlewaretoken": web.cookies["csrftoken"]})
        return email, web.get("/api/current-user/token").raise_for_status().json()["token"]


def test_merge_exclude_forget_finish_audit_and_export(demo, api, with_key, settings, cli, tmp_path):
    rounds = replace(settings.rounds, dev_share=0.0, dev_tokens_per_round=0)
    training = replace(settings.training, steps=5, self_training="off")
    folder = tmp_path / "news"
    with Campaign.creating(folder, replace(settings, rounds=rounds, training=training)) as campaign:
        import_sentences(campaign, GOLD, "pool")
        open_seed(campaign, "there is no model")

    def told(command, *options):
        return json.loads(cli(command, folder, *options, "--json").out)

    def exported():
        lines = cli("export", folder, "--to=jsonl").out.splitlines()
        return [markup(sentence_from_json(json.loads(line))) for line in lines]

    def waiting(count):
        """The open tasks by their first words, once there are so many."""
        eventually(lambda: len(careful.open_tasks()) == count)
        return {task["data"]["text"].split()[0]: task for task in careful.open_tasks()}

    with served(folder) as (_, backend_url):
        connected = cli("connect", folder, "--url", demo.url, "--backend-url", backend_url)
        project = int(connected.out.split("/projects/")[1].split("/")[0])
        email, token = signed_up(demo, api)
        careful = ScriptedAnnotator(demo.url, demo.token, project, GOLD)
        careless = ScriptedAnnotator(demo.url, token, project, GOLD)
        tasks = waiting(8)
        assert "Zyxw" in json.dumps(tasks["Thank"]["data"])
        for name in ("Zyxw", "Thank", "Bo"):
            careful.answer(tasks[name])
        for name in ("Ada", "Di"):
            careless.submit(tasks[name], result=[], lead_time=1.5)
        eventually(lambda: told("status")["answers"] == 5)

        cli("labels", folder, "rename", "LOC", "ORG", "--yes")
        assert 'value="LOC" hotkey="∅' in api.get(f"projects/{project}").json()["label_config"]
        # From a screen that was open before the merge.
        careful.answer(tasks["Cy"])

        assert {each["name"] for each in told("annotators")} == {email, demo.details["username"]}
        cli("annotators", folder, "--exclude", email, "--yes")
        again = waiting(4)
        for name in ("Ada", "Di"):
            careful.answer(again[name])

        assert "No task of ours" in cli("forget", folder, "--doc=secret", "--yes").out
        assert [*waiting(1)] == ["Ed"]
        cli("finish", folder, "--yes")
        assert not careful.open_tasks() and exported() == WANTED

        cli("audit", folder, "--size=10")
        for task in waiting(6).values():
            careful.answer(task)
        eventually(lambda: told("audit")["measures"])
        by_people = told("audit")["by_kind"]["fully answered"]
        assert (by_people["sentences"], by_people["measures"]["f1"]["value"]) == (5, 100)

    with served(folder):
        assert "left out" in cli("import", folder, secret_file(tmp_path)).err
        # Once the restarted sync has this, it has read every task. It does not count.
        careless.submit(tasks["Bo"], result=[])
        eventually(
            lambda: [each["answers"] for each in told("annotators") if each["excluded"]] == [3]
        )
        facts = told("status")
    assert exported() == WANTED and (facts["state"], facts["last_error"]) == ("done", None)
    assert "Zyxw" not in json.dumps(careful.tasks()) and not files_holding(folder, "Zyxw")


def secret_file(folder):
    (path := folder / "again.txt").write_text("Zyxw is ill\nZyxw stays in Bergen\n")
    return path


def test_both_front_ends_go_on_with_open_tasks_after_a_rename(
    demo, project_with, new_page, stream_of, cli
):
    guesses = [sentence(f"[Ada|PER] saw [Rome|LOC] on day {n}") for n in range(4)]
    requests = [asking(TASK, guess, ("Rome", ["LOC", "ORG"])) for guess in guesses]
    with project_with(TASK, requests) as (sync, _):
        folder, editor = sync.campaign.folder, Editor(new_page(), sync)
        editor.sign_in(demo.details["username"], demo.details["password"])
        editor.wait_until_it_says("open")
        cli("labels", folder, "rename", "PER", "Person")
        cli("labels", folder, "rename", "LOC", "Place")
        with stream_of(sync.connection.project_id) as stream:
            shown = stream.styles(".sentence .htx-highlight", "content", "::after")
            assert shown == {'"Person"', '"Place?"'}
            stream.photograph("renamed")
            stream.press("Alt+.", "3", "a")
            stream.finish()
        editor.wait_until_it_says("The labels have changed.")
        editor.photograph("labels-changed")
        with editor.page.expect_navigation():
            editor.page.get_by_role("button", name="Load the new ones").click()
        editor.wait_until_it_says("Place")
        editor.press("3")
        editor.send()
        editor.wait_until_sent()
        with Campaign(folder) as renamed:
            Sync(renamed, sync.connection).read_answers()
            said = sorted([span.label for span in each.spans] for each in answered_corpus(renamed))
    assert said == [["Person", "Place"], ["Place"]]
