"""From guesses in the seed, through an audit and its second look, to the status page."""

import json

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import in_full, open_round
from ls_partial_al._ledger.history import Round
from ls_partial_al._progress import Progress
from ls_partial_al._server.exchange import exchange
from tests.live.syncing import connected
from tests.support import SCHEMA, guessed, markup, sentence

pytestmark = pytest.mark.studio
SEED = [sentence("[Ada|PER] met [Bo|PER] in [Rome|LOC]"), sentence("[Cy|PER] left [Acme|ORG]")]


def test_guesses_an_audit_and_the_status_page(
    demo, stream_of, annotator_for, with_key, cli, settings, gold, tmp_path
):
    with Campaign.creating(tmp_path / "news", settings) as campaign:
        import_sentences(campaign, gold[:40], "answers")
        import_sentences(campaign, SEED, "pool")
        open_round(campaign, Round(0), in_full(campaign, map(guessed, SEED), "random"))
        with connected(campaign, demo) as sync, stream_of(sync.connection.project_id) as stream:
            assert stream.says("Correct the grey guesses") and not stream.says("Mark every")
            assert stream.says("All of this is right") and len(stream.guesses) == 3
            stream.photograph("guesses")
            stream.press("Alt+.", "1")
            stream.finish()
            stream.press("a")
            stream.finish()
            exchange(sync)
            assert [markup(s) for s in answered_corpus(campaign)[-2:]] == [
                "[Ada|PER] met _Bo in _Rome",
                "[Cy|PER] left [Acme|ORG]",
            ]

            Learner(campaign).teacher(Progress())
            cli("audit", campaign.folder, "--size=10")
            exchange(sync)
            stream.reload()
            assert stream.says("Mark every entity") and not stream.guesses
            assert not stream.says("counts only once") and not stream.says("All of this is right")
            # The auditor marks one entity, wrongly, and misses the others. A script does the rest.
            first = next(s for s in (*gold, *SEED) if s.text == stream.text)
            stream.press("4")
            stream.mark(*first.tokens[0])
            stream.finish()
            annotator = annotator_for(sync.connection.project_id, SEED)
            for task in annotator.open_tasks():
                annotator.answer(task)
            exchange(sync)
            agreed = json.loads(cli("audit", campaign.folder, "--adjudicate", "--json").out)
            assert agreed["result_is"] == "agreement" and agreed["measures"]["f1"]["value"] < 100

            exchange(sync)
            stream.reload()
            assert stream.text == first.text and stream.questions
            for start, end in stream.questions:
                labels = [s.label for s in first.spans if s.start < end and start < s.end]
                stream.press("Alt+.", str(SCHEMA.labels.index(labels[0]) + 1) if labels else "0")
            stream.photograph("second-look")
            stream.finish()
            for task in annotator.open_tasks():
                annotator.answer(task)
            exchange(sync)
            settled = json.loads(cli("audit", campaign.folder, "--json").out)
            assert settled["measures"]["recall"]["value"] >= agreed["measures"]["recall"]["value"]
            assert settled["measures"]["f1"]["value"] > agreed["measures"]["f1"]["value"]

            page, fetched = stream.page.context.browser.new_page(), []
            page.on("request", lambda request: fetched.append(request.url))
            page.goto(f"{sync.backend_url}/status")
            assert fetched == [page.url]
            assert "Advice: stop. The pool is empty" in page.inner_text("#advice")
            told = page.inner_text("#audit")
            assert "accuracy, 95%" in told and f"{settled['measures']['f1']['value']:.1f} (" in told
            assert "0.0 spent" in page.inner_text("#hours") and "PER" in page.inner_text("#labels")
