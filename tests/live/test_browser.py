import json

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._config.settings import Schema, preset_settings
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._ledger.history import Round
from ls_partial_al._server.exchange import exchange
from tests.live.syncing import connected, in_a_document
from tests.support import eventually, markup

pytestmark = pytest.mark.studio
NEIGHBOURS = ['=1+1 <b>$text</b> &amp; "before"', "<img src=x> $pal_before {{idx}} after"]


def exported(cli, folder):
    """By text: its spans, and the extents of the tokens said to be O."""
    found = {}
    for record in map(json.loads, cli("export", folder, "--to", "jsonl").out.splitlines()):
        spans = {(span["start"], span["end"], span["label"]) for span in record["spans"]}
        outside = {
            (start, end)
            for n, (start, end) in enumerate(record["tokens"])
            if n not in record.get("unknown_tokens", ())
            and not any(span[0] <= start < span[1] for span in spans)
        }
        found[record["text"]] = spans, outside
    return found


def tokens_of(text, extent):
    return [token for token in tokenize(text) if extent[0] <= token[0] < extent[1]]


def test_an_annotator_works_through_the_demo(demo, stream_of, annotator_for, cli):
    before, expected = exported(cli, demo.folder), {}
    todo = {"repair a boundary", "correct a pre-fill", "leave a pre-fill"}
    annotator = annotator_for(demo.details["project_id"])
    with stream_of(annotator.project) as stream:
        assert stream.questions and stream.guesses, "the very first screen shows both"
        assert stream.says("Label each orange box") and not stream.says("Mark every entity")
        stream.page.evaluate("window.neverReloaded = true")

        for _ in range(25):
            spans, outside = expected[stream.text] = set(), set()
            wide = [q for q in stream.questions if len(tokens_of(stream.text, q)) > 1]
            repair = wide[0] if wide and "repair a boundary" in todo else None
            for n, question in enumerate(stream.questions):
                stream.press("Alt+.")
                if question == repair:
                    continue
                stream.press("10"[n % 2])
                if n % 2:
                    outside.update(tokens_of(stream.text, question))
                else:
                    spans.add((*question, "PER"))
            assert stream.says("All answered") == (repair is None)
            if stream.guesses and "correct a pre-fill" in todo:
                stream.press("Alt+.", "4")
                spans.add((*stream.guesses[0], "EVENT"))
                todo.remove("correct a pre-fill")
            elif stream.guesses:
                todo.discard("leave a pre-fill")
            if repair:
                first, *rest = tokens_of(stream.text, repair)
                stream.press("Escape", "2")
                stream.mark(rest[0][0], rest[-1][1])
                spans.add((rest[0][0], rest[-1][1], "ORG"))
                outside.add(first)
                todo.remove("repair a boundary")
            stream.finish()
            if not todo:
                break
        assert not todo

        # A skip is no answer.
        stream.finish("Control+Space")
        eventually(lambda: json.loads(cli("status", demo.folder, "--json").out)["skipped"])
        assert exported(cli, demo.folder) == before | expected

        # A script answers the rest of the round, while this screen stays open.
        def others():
            waiting = annotator.open_tasks()
            return [
                t for t in waiting if t["data"]["round"] == 1 and t["data"]["text"] != stream.text
            ]

        # The round comes in pieces, each chosen by the updated model.
        def answer_until_the_next_round():
            for task in others():
                annotator.answer(task)
            return any(task["data"]["round"] == 2 for task in annotator.tasks())

        eventually(answer_until_the_next_round, 600)
        for task in others():
            annotator.answer(task)
        stream.finish("Control+Space")
        assert stream.round == 2 and stream.questions
        assert stream.page.evaluate("window.neverReloaded")


def test_many_odd_labels_emoji_and_every_kind_of_answer(demo, stream_of, tmp_path, with_key):
    labels = (*(f"TYPE {n}" for n in range(34)), 'R&D <b>"x"', "cost $text", "地名")
    asked, bare = "👩‍🔬 Ada met <b>Bo</b> in 北京 on Friday", "👩‍🔬 Dr Ng joined a Paris-based firm"

    def at(words):
        return asked.index(words), asked.index(words) + len(words)

    questions = tuple(Question("spans", (at(words),)) for words in ("Ada", "Bo", "北京"))
    guesses = Span(*at("met"), labels[0], "model"), Span(*at("Friday"), labels[35], "model")
    requests = [
        Request(
            Sentence(asked, tokenize(asked), spans=guesses),
            "selected",
            labels,
            "questions",
            questions,
        ),
        Request(Sentence(bare, tokenize(bare)), "random", labels),
    ]
    settings = preset_settings(Schema("ner", labels), "cpu")
    with Campaign.creating(tmp_path / "odd", settings) as campaign:
        document = in_a_document(requests[0].sentence, NEIGHBOURS)
        import_sentences(campaign, [*document, requests[1].sentence], "pool")
        open_round(campaign, Round(1), requests)
        with connected(campaign, demo) as sync, stream_of(sync.connection.project_id) as stream:
            assert stream.says('R&D <b>"x"') and stream.says("cost $text")
            assert stream.context() == NEIGHBOURS
            stream.press("Alt+.", "q", "Alt+.", "c", "Alt+.", "Shift+E", "Alt+.", "Backspace", "a")
            stream.photograph("many-labels")
            stream.finish()
            assert stream.says("Mark every entity") and not stream.says("All of this is right")
            assert stream.context() == []
            for key, words in (("1", "Ng "), ("2", "Paris")):
                stream.press("Escape", key)
                stream.mark(bare.index(words), bare.index(words) + len(words))
            stream.photograph("in-full")
            stream.finish()
            exchange(sync)
        assert [markup(s) for s in answered_corpus(campaign)] == [
            '👩‍🔬 [Ada|TYPE 9] met < b > _Bo < / b > in [北 京|R&D <b>"x"] on [Friday|cost $text]',
            "👩‍🔬 Dr [Ng|TYPE 0] joined a [Paris|TYPE 1] -based firm",
        ]
