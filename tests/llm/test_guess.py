"""`guess`, against a stand-in for a language model's server on loopback."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask, redirect, request

from ls_partial_al._campaign.export import guessed_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.queue import tend_queue
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._llm.client import LanguageModel
from ls_partial_al._llm.guessing import Guessing, sentences_to_guess
from ls_partial_al._llm.prompt import as_reply
from ls_partial_al._llm.replies import read_reply
from ls_partial_al._prefill.fitting import Fitter
from ls_partial_al._prefill.store import GuessStore
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks import make_task
from tests.campaign.driving import answer_from_gold, next_round
from tests.labelstudio.stand_in import on_loopback, recording
from tests.support import SCHEMA, eventually, markup, sentence

KEY = "sk-of-this-test"
SOON = {"Retry-After-Ms": "1"}


def completion(content, ending="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": ending}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


class Server:
    """Replies from gold, unless `fault` gives another reply for the call with that number."""

    def __init__(self, gold):
        self.gold, self.calls, self.fault = {s.text: s for s in gold}, [], lambda _: None
        self.app, self._lock = Flask("model"), threading.Lock()
        self.app.post("/v1/chat/completions")(self._complete)

    def _complete(self):
        with self._lock:
            self.calls.append(request.json | {"key": request.headers["Authorization"]})
            number = len(self.calls) - 1
        asked = self.gold[request.json["messages"][-1]["content"]]
        return self.fault(number) or completion(json.dumps(as_reply(SCHEMA, asked)))


@pytest.fixture
def server(gold, monkeypatch):
    monkeypatch.setenv("LS_PARTIAL_AL_LLM_KEY", KEY)
    server = Server(gold)
    with on_loopback(server.app) as address:
        server.url = f"{address}/v1"
        yield server


@pytest.fixture
def guess(cli, server):
    def run(campaign, *options, expect=0):
        named = "--llm-url", server.url, "--llm-model", "small", "--limit=12"
        return cli("guess", campaign.folder, *named, *options, expect=expect)

    return run


def test_guesses_come_from_guidelines_and_answers_and_are_paid_for_once(
    new_campaign, gold, server, guess
):
    campaign = new_campaign(seed_tokens=300)
    import_sentences(campaign, gold[:10], "answers")
    import_sentences(campaign, gold[10:14], "dev")
    (guidelines := campaign.folder / "guidelines.md").write_text("No ships.")
    assert "12 calls used 1,200 tokens in and 120 out" in guess(campaign).out
    system, *turns, _ = server.calls[0]["messages"]
    assert "No ships." in system["content"] and server.calls[0]["key"] == f"Bearer {KEY}"
    assert len(turns) == 16 and {t["content"] for t in turns[::2]} <= {s.text for s in gold[:10]}
    assert "EVENT" in json.dumps(server.calls[0]["response_format"])
    assert status(campaign)["guesses"]["sources"] == [
        {"source": "small", "sentences": 12, "dev_sentences": 4, "dev_score": 100}
    ]

    assert "12 from stored replies. 0 calls" in guess(campaign).out
    assert "12 calls" in guess(campaign, "--again").out
    guidelines.write_text("Ships too.")
    assert "12 calls" in guess(campaign).out
    files = [path for path in campaign.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_the_seed_is_what_is_guessed_first(new_campaign, server, guess):
    guess(campaign := new_campaign())
    seed = [request for request in Loop(campaign).ask() if request.purpose == "random"][:8]
    assert [r.prefilled_by for r in seed] == [
        "small" if server.gold[r.sentence.text].spans else None for r in seed
    ]


def test_an_openai_key_goes_to_no_other_address(new_campaign, server, guess, monkeypatch):
    monkeypatch.delenv("LS_PARTIAL_AL_LLM_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    guess(new_campaign())
    assert {call["key"] for call in server.calls} == {"Bearer none"}


@pytest.mark.parametrize("status_code", [429, 500, 503])
def test_a_rate_limit_or_a_failure_is_waited_out(new_campaign, server, guess, status_code):
    server.fault = lambda n: ("busy", status_code, SOON) if n % 3 else None
    assert "12 of 12 sentences guessed" in guess(new_campaign(), "--concurrency=1").out


def test_a_call_that_is_too_slow_is_repeated(new_campaign, server, guess):
    server.fault = lambda n: time.sleep(2.5) if n == 0 else None
    assert "12 of 12 sentences guessed" in guess(new_campaign(), "--timeout=2").out
    assert len(server.calls) > 12


def test_nonsense_and_refusals_are_counted_and_asked_again_next_time(new_campaign, server, guess):
    faults = [
        completion("Sure! Here are the entities:"),
        completion('["Ada"]'),
        completion(None),
        completion('{"entities": [', "length"),
        "<html>A proxy's page</html>",
        ({"error": {"message": f"Content policy, for {KEY}"}}, 400),
    ]
    server.fault = lambda n: faults[n] if n < len(faults) else None
    told = guess(campaign := new_campaign())
    assert "6 of 12 sentences guessed" in told.out and KEY not in told.err
    for cause in (
        "2 replies that are not the JSON",
        "model refused",
        "cut short",
        "Content policy",
    ):
        assert cause in told.err
    assert "12 of 12 sentences guessed, 6 from stored replies. 6 calls" in guess(campaign).out


@pytest.mark.parametrize(
    ("fault", "message", "most_calls"),
    [
        (("no", 401), "LS_PARTIAL_AL_LLM_KEY", 4),
        (("no", 404), "--llm-model", 4),
        (completion("la la la"), "structured output", 13),
    ],
)
def test_a_server_that_stops_helping_ends_the_run_and_what_came_is_kept(
    new_campaign, server, guess, fault, message, most_calls
):
    server.fault = lambda n: fault if n >= 3 else None
    told = guess(campaign := new_campaign(), "--limit=100", "--concurrency=1", expect=2)
    assert message in told.err and "3 of 100 sentences guessed" in told.out
    assert len(server.calls) == most_calls
    assert GuessStore(campaign.folder).counts() == {"small": 3}


def test_the_text_follows_no_redirect(new_campaign, server, guess):
    with recording() as (elsewhere, heard):
        server.fault = lambda _: redirect(elsewhere, 307)
        assert "HTTP 307" in guess(new_campaign(), expect=2).err
    assert not heard


def test_rounds_go_on_while_the_model_does_not_answer(new_campaign, gold, server):
    campaign, released = new_campaign(), threading.Event()
    server.fault = lambda n: None if n < 2 or released.wait(120) else ("stuck", 400)
    guessing = Guessing(campaign, LanguageModel(server.url, "small", 200, 100))
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(guessing.run, sentences_to_guess(campaign, 9), 3, False, Progress())
        try:
            eventually(lambda: len(server.calls) == 5)
            answer_from_gold(campaign, gold, (loop := Loop(campaign)).ask())
            tend_queue(campaign)
            assert next_round(campaign, loop).predictions and not run.done()
        finally:
            released.set()
        run.result()
    assert guessing.tally.guessed == 9
    assert sum("guessed_by" in each.extra for each in guessed_corpus(campaign)) < 9


def test_quotes_are_found_in_order_and_the_others_counted():
    text = sentence("Paris Holt left Paris for O’Hara & Co. in Parisville").unlabelled()
    quotes = [
        *[("Paris Holt", "PER"), ("Paris", "LOC"), ("o'hara &co.", "ORG")],
        *[("Paris", "LOC"), ("Rome", "LOC"), ("ville", "LOC"), ("", "LOC"), ("left", "VERB")],
    ]
    items = [{"text": quote, "label": label} for quote, label in quotes]
    reply = "```json\n" + json.dumps({"entities": [*items, "Ada"]}) + "\n```"
    fitter = Fitter(make_task(SCHEMA))
    read = fitter.fitted(read_reply(SCHEMA, text, reply, fitter.left_out), text)
    assert (
        markup(read)
        == "[Paris Holt|~PER] _left [Paris|~LOC] for [O’Hara & Co .|~ORG] in Parisville"
    )
    assert fitter.left_out == {
        "quotes that are not in the text": 3,
        "mentions that overlap another": 1,
        "items of another form": 1,
        "mentions with the label 'VERB'": 1,
    }


@pytest.mark.parametrize("name", ["ner", "relations", "events"])
def test_a_right_reply_reads_back_as_the_labels_that_it_was_made_from(name):
    task, gold, left_out = make_task(sample_schema(name)), sample_sentences(name), Counter()
    replies = [json.dumps(as_reply(task.schema, each)) for each in gold]
    read = [
        Fitter(task).fitted(read_reply(task.schema, each.unlabelled(), reply, left_out), each)
        for each, reply in zip(gold, replies, strict=True)
    ]
    assert task.score(gold, read)["score"] > 99 and not left_out
