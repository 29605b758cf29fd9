import json
import random

from ls_partial_al._data.request import Answer
from ls_partial_al._research.simulation.mistakes import mistaken
from tests.campaign.driving import answer_from_gold


def test_a_second_look_that_was_not_given_is_named_and_can_be_sent_again(campaign_of, cli):
    campaign, gold = campaign_of("ner")

    def audit(*options):
        return json.loads(cli("audit", campaign.folder, "--json", *options).out)

    audit("--size=12")
    schema = campaign.task.schema
    careless = [mistaken(s, schema, 0.5, random.Random(n)) for n, s in enumerate(gold)]
    answer_from_gold(campaign, careless)
    agreed = audit("--adjudicate")
    by_text = {request.sentence.text: request for request in campaign.open_requests()}
    skipped, deleted, empty = missed = list(by_text.values())[:3]
    campaign.submit(Answer("skip", None), skipped)
    campaign.ledger.requests.withdraw(deleted.key)
    campaign.submit(Answer("empty", empty.sentence.unlabelled()), empty)
    answer_from_gold(campaign, gold)

    found, told = audit(), cli("audit", campaign.folder).out
    assert found["result_is"] == "agreement" and found["measures"] == agreed["measures"]
    assert found["skipped_second_look"] == 3
    assert "For 3 of them it was skipped" in told and "--adjudicate" in told

    audit("--adjudicate")
    assert audit("--adjudicate")["skipped_second_look"] == 0
    assert [r.questions for r in campaign.open_requests()] == [r.questions for r in missed]
    answer_from_gold(campaign, gold)
    assert audit()["result_is"] == "accuracy"
