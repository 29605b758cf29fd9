"""The backend of a project with whole documents and an ordinary labeling interface."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio import references
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import (
    Connection,
    Source,
    load_connection,
    save_connection,
)
from ls_partial_al._labelstudio.existing_project import predictions
from ls_partial_al._labelstudio.existing_project.config import read_config
from ls_partial_al._labelstudio.existing_project.tasks import read_document
from ls_partial_al._labelstudio.references import referenced_text
from ls_partial_al._runtime import retraining
from ls_partial_al._runtime.prefills import Prefills, key_of
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.support import SCHEMA, markup

CONFIG = """<View>
  <Labels name="who" toName="body"><View><Label value="Person" alias="PER"/></View></Labels>
  <Labels name="where" toname="body"><Label value="LOC"/><Label value="O"/></Labels>
  <Choices name="mood" toName="body"><Choice value="glad"/></Choices>
  <Text name="title" value="$title"/><Text name="body" value="$story.body"/>
</View>"""


def test_a_config_is_read_whatever_its_names():
    config = read_config(CONFIG, SCHEMA)
    assert config.controls == {"PER": "who", "LOC": "where", "O": "where"}
    config.check_labels()
    tasks = [{"story": {"body": "a"}}, {"$undefined$": 12}, {"story": "a"}, {"story.body": []}, 1]
    assert [config.value_in(data) for data in tasks] == ["a", "12", None, None, None]
    for other in ("", "<View/>", CONFIG.replace("<Text", "<HyperText")):
        assert read_config(other, SCHEMA) is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('toname="body"', 'toName="title"', "several texts"),
        ("$story.body", "$title: $body", "not one field"),
        ('"$story.body"', '"$body" encoding="base64"', "not one field"),
        ('name="who"', 'name="who" value="$labels"', "differ from task to task"),
        ('"LOC"', '"Place"', "has the label.s. Place, and the campaign has not"),
    ],
)
def test_a_config_that_would_be_misread_is_refused(old, new, cause):
    with pytest.raises(UserError, match=cause):
        read_config(CONFIG.replace(old, new), SCHEMA).check_labels()


def test_a_connection_of_the_first_release_opens(tmp_path):
    fields = {"url": "http://localhost:1", "project_id": 3, "created_at": 5, "key": None}
    (tmp_path / "connection.json").write_text(json.dumps({"format_version": 1, **fields}))
    assert load_connection(tmp_path) == Connection(**fields)


def test_prefills_follow_the_models_and_a_task_without_any_gets_no_prediction(
    new_campaign, gold, monkeypatch
):
    monkeypatch.setattr(retraining, "_LEAST_REST_SECONDS", 9999)
    monkeypatch.setattr(Learner, "wants_student", lambda _: False)
    monkeypatch.setattr(predictions, "_MOST_PREDICTIONS", 3)
    campaign = new_campaign([])
    save_connection(campaign.folder, Source("http://localhost:1", 7, 1))
    backend, worker = Backend(campaign.folder), Worker(campaign)
    web = create_app(backend).test_client()
    story = " ".join(sentence.text for sentence in gold[:15])
    texts = [f"👩‍🔬 שלום e\u0301 {n}.\r\n\r\n{story}" for n in range(6)]

    def version():
        return backend.setup("7.1", CONFIG, None, None)

    def predict(*values):
        tasks = [{"project": 7, "data": {"story": {"body": value}}} for value in values]
        return web.post("/predict", json={"tasks": tasks}).json["results"]

    with closing(Prefills(campaign.folder)) as prefills:
        for task, text in enumerate(texts[:5]):
            prefills.note_task(task, key_of(text), text, is_open=True)
    assert not worker.step() and version() == "partial-al-0"
    assert predict(texts[0]) == [[]]

    import_sentences(campaign, gold[:60], "answers")
    assert worker.step()
    # From here on, loading a model would fail.
    with monkeypatch.context() as patch:
        patch.setattr(campaign, "model_folder", lambda _: campaign.folder)
        while worker.step():
            pass
        assert predict(texts[5]) == [[]], "a document that the worker has not seen"
        worker.step()
    (first,) = predict(texts[5])
    assert first["model_version"] == version() == "partial-al-1" and 0 < first["score"] <= 1
    assert first["result"] and not campaign.open_requests()
    for region in first["result"]:
        value = region["value"]
        assert value["text"] == texts[5][value["start"] : value["end"]] and 0 < region["score"] <= 1
        assert (region["from_name"], *value["labels"]) in (("who", "PER"), ("where", "LOC"))
    replies = predict("https://example.com/a.txt", None, *texts)
    assert [bool(reply) for reply in replies] == [False] * 2 + [True] * 3 + [False] * 3

    import_sentences(campaign, gold[60:70], "answers")
    assert not worker.step(), "it rests after a training"
    monkeypatch.setattr(worker._retraining, "_rested_at", 0)
    assert worker.step() and version() == "partial-al-2"
    assert predict(texts[5]) == [first] and predict(*texts[:2]) == [[], []]
    worker.step()
    assert {reply["model_version"] for reply in predict(*texts[3:])} == {"partial-al-2"}
    assert "another project" in web.post("/setup", json={"project": "8.1", "schema": CONFIG}).status


@pytest.fixture
def files():
    """Stands for a Label Studio that holds files. Gives its client, and the paths asked for."""
    asked = []
    contents = {"a.txt": b"\xef\xbb\xbfA\r\nb", "latin.txt": b"caf\xe9", "big.txt": b"a" * 99}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            content = contents.get(self.path.rpartition("/")[2])
            self.send_response(200 if content else 302)
            self.send_header("Location", "/studio/data/upload/a.txt")
            self.end_headers()
            self.wfile.write(content or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Studio(f"http://127.0.0.1:{server.server_port}/studio", "key"), asked
        server.shutdown()


def test_text_by_reference_comes_from_label_studio_or_is_refused(files, monkeypatch):
    studio, asked = files
    for start in ("", "/studio", studio.url):
        assert referenced_text(studio, f"{start}/data/upload/a.txt") == "A\r\nb"
    monkeypatch.setattr(references, "_MOST_BYTES", 50)
    for name, cause in (("moved.txt", "HTTP 302"), ("latin.txt", "UTF-8"), ("big.txt", "is over")):
        with pytest.raises(UserError, match=cause):
            referenced_text(studio, f"/data/upload/{name}")
    elsewhere = ["s3://bucket/a.txt", f"{studio.url}2/data/upload/a.txt", "/api/projects", "words"]
    for address in (*elsewhere, "/data/upload/%2e%2e/../api/projects"):
        with pytest.raises(UserError, match="only files that Label Studio itself holds"):
            referenced_text(studio, address)
    assert len(asked) == 6


def test_a_sentence_has_its_own_answer_in_each_of_its_two_places():
    text = "Ada left. Rain fell. Ada left."
    value = {"start": 0, "end": 3, "labels": ["PER"]}
    region = {"type": "labels", "from_name": "who", "to_name": "body", "value": value}
    annotations = [{"id": 1, "result": [region], "created_at": "2026-01-01T00:00:00Z"}]
    task = {"id": 1, "data": {"story": {"body": text}}, "annotations": annotations}
    (answers,) = read_document(task, text, read_config(CONFIG, SCHEMA), "source/").annotations
    said = [answer.sentence for answer in answers]
    assert list(map(markup, said)) == ["[Ada|PER] left .", "Rain fell .", "Ada left ."]
    assert len({sentence.uid for sentence in said}) == 3
