import json

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import in_full, open_round, tend_queue
from ls_partial_al._campaign.recalls import recalled
from ls_partial_al._data.request import Answer
from ls_partial_al._ledger.history import Round
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.support import guessed, markup, sentence


def queued(new_campaign, shown):
    campaign = new_campaign([each.unlabelled() for each in shown], dev_share=0.0, queue_floor=0)
    open_round(campaign, Round(0), in_full(campaign, shown, "random"))
    return campaign, campaign.open_requests()


def give(campaign, request, said, who, seconds=20.0):
    at = campaign.ledger.answers.last_id() + 1.0
    campaign.submit(Answer(f"{request.key}/{who}", said, None, who, at, seconds), request)


def listed(cli, campaign):
    return {
        each["id"]: each for each in json.loads(cli("annotators", campaign.folder, "--json").out)
    }


def test_sixteen_empty_answers_of_two_seconds_are_flagged_without_a_team(new_campaign, gold, cli):
    campaign, requests = queued(new_campaign, [each.unlabelled() for each in gold[:16]])
    for request in requests:
        give(campaign, request, sentence(request.sentence.text), "<b>", seconds=2.0)
    [flag] = listed(cli, campaign)["<b>"]["flags"]
    assert "have no label; they took 2.0 s each" in flag
    page = create_app(Backend(campaign.folder)).test_client().get("/status").text
    assert (
        "Annotator &lt;b&gt; may be careless" in page and flag in cli("status", campaign.folder).out
    )


def test_whoever_accepts_every_guess_is_flagged_and_a_careful_colleague_is_not(new_campaign, cli):
    guesses = [sentence(f"[Ada|PER] saw [Rome|ORG] {n}") for n in range(40)]
    campaign, requests = queued(new_campaign, [*map(guessed, guesses)])
    for n, (request, guess) in enumerate(zip(requests, guesses, strict=True)):
        mended = sentence(f"[Ada|PER] saw [Rome|LOC] {n}")
        give(
            campaign,
            request,
            mended if n % 4 < 2 and n % 2 else guess,
            "careful" if n % 2 else "lax",
        )
    give(campaign, requests[1], guesses[1], "lax", seconds=3000.0)
    team = listed(cli, campaign)
    assert not team["careful"]["flags"] and "21 of 21 answers accept" in team["lax"]["flags"][0]
    assert (team["lax"]["answers"], team["lax"]["hours"]) == (21, 21 * 20 / 3600)
    assert (team["careful"]["shared_sentences"], team["careful"]["agreement_with_others"]) == (
        1,
        50,
    )


def test_excluded_answers_are_asked_again_until_they_are_included(new_campaign, cli, exported):
    texts = ["Ada left", "Bo left", "Cy left"]
    campaign, (one, two, three) = queued(new_campaign, [sentence(t).unlabelled() for t in texts])
    folder = campaign.folder
    give(campaign, one, sentence("[Ada|PER] left"), "1")
    give(campaign, one, sentence("Ada left"), "2")
    give(campaign, two, sentence("Bo left"), "2")
    import_sentences(campaign, [sentence("Di left")], "answers", annotator="2")
    before = exported(folder, "--annotators")
    assert [each.extra["annotators"] for each in before] == [["1", "2"], ["2"], ["2"]]
    assert "no one annotator '3'" in cli("annotators", folder, "--exclude=3", expect=2).err

    assert "1 task(s) are queued" in cli("annotators", folder, "--exclude=2", "--yes").out
    assert [*map(markup, exported(folder))] == ["[Ada|PER] left"]
    assert not campaign.ledger.texts.is_taken("Di left") and listed(cli, campaign)["2"]["excluded"]
    give(campaign, three, None, "2")
    tend_queue(campaign)
    again = campaign.open_requests()
    assert [request.sentence.text for request in again] == ["Bo left", "Cy left"]

    cli("annotators", folder, "--include=2")
    assert exported(folder, "--annotators") == before and campaign.ledger.texts.is_taken("Di left")
    assert not campaign.open_requests() and {*recalled(campaign.ledger)} == {r.key for r in again}
    cli("annotators", folder, "--exclude=2", "--yes")
    assert campaign.open_requests() == again and not recalled(campaign.ledger)
