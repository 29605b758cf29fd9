"""Sentences are known by their ids, and the dev set is drawn by document."""

import json
from dataclasses import replace

import pytest

from ls_partial_al._campaign.dev_reserve import ENOUGH_DOCUMENTS
from ls_partial_al._campaign.export import answered_corpus, completed_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import top_up
from ls_partial_al._data.request import Answer
from ls_partial_al._progress import Progress
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import markup, sentence


def within(document, line):
    return replace(sentence(line), extra={"doc_id": document})


def exported(campaign):
    return [(s.extra.get("doc_id"), markup(s)) for s in answered_corpus(campaign)]


def in_documents(gold, size):
    return [replace(s, extra={"doc_id": f"d{n // size}"}) for n, s in enumerate(gold)]


PERSON, TEAM = "[Washington|PER] won", "[Washington|ORG] won"


@pytest.mark.parametrize("pooled_first", [False, True])
def test_one_text_in_two_documents_keeps_two_labels(new_campaign, pooled_first):
    both = [within("war", PERSON), within("sport", TEAM)]
    campaign = new_campaign(both if pooled_first else [])
    import_sentences(campaign, both, "answers")
    assert exported(campaign) == [("war", PERSON), ("sport", TEAM)]
    assert list(map(markup, campaign.merger.answers().train)) == [PERSON, TEAM]
    assert not campaign.merger.clashes()


def test_the_two_labels_stay_in_the_completed_corpus(new_campaign, gold):
    campaign = new_campaign(gold[:5])
    import_sentences(campaign, [within("war", PERSON), within("sport", TEAM)], "answers")
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    assert list(map(markup, completed_corpus(campaign, "cpu", Progress())))[-2:] == [PERSON, TEAM]


def test_a_conll_files_documents_keep_their_own_labels(cli, new_campaign, tmp_path):
    text = "".join(f"-DOCSTART- O\n\nWashington B-{x}\nwon O\n\n" for x in ("PER", "ORG"))
    (tmp_path / "a.conll").write_text(text)
    folder = new_campaign([]).folder
    cli("import", folder, tmp_path / "a.conll", "--as=answers")
    lines = cli("export", folder, "--to=jsonl").out.splitlines()
    assert [json.loads(line)["spans"][0]["label"] for line in lines] == ["PER", "ORG"]


def test_an_answer_with_no_document_goes_to_every_copy(new_campaign):
    campaign = new_campaign([within("war", PERSON), within("sport", TEAM)])
    import_sentences(campaign, [sentence(PERSON)], "answers")
    assert exported(campaign) == [("war", PERSON), ("sport", PERSON)]


def test_a_repeat_is_asked_once_and_the_passed_answer_yields_to_a_copys_own(new_campaign):
    campaign = new_campaign([within(name, PERSON) for name in ("war", "sport", "news")])
    import_sentences(campaign, [within("sport", "[Washington|ORG] _won")], "answers", given_at=1)
    next_round(campaign)
    [request] = campaign.open_requests()
    campaign.submit(Answer("later", sentence(PERSON), given_at=2), request)
    assert exported(campaign) == [("war", PERSON), ("sport", TEAM), ("news", PERSON)]


def test_a_partial_answer_inside_a_mention_leaves_the_mention(new_campaign):
    campaign = new_campaign([])
    for line in ("[Bank of England|ORG] rose", "_Bank _of [England|LOC] _rose"):
        import_sentences(campaign, [sentence(line)], "answers")
    assert exported(campaign) == [(None, "[Bank of [England|LOC]|ORG] rose")]
    assert not campaign.merger.clashes()


@pytest.mark.parametrize(
    ("inside_is_open", "expected"),
    [(True, "[Bank of [England|LOC]|ORG] rose"), (False, "[Bank of England|ORG] rose")],
)
def test_a_mention_overrules_one_inside_it_unless_its_inside_is_open(
    new_campaign, inside_is_open, expected
):
    campaign, outer = new_campaign([]), sentence("[Bank of England|ORG] rose")
    outer = replace(outer, spans=(replace(outer.spans[0], open_inside=inside_is_open),))
    for answer in (sentence("_Bank _of [England|LOC] _rose"), outer):
        import_sentences(campaign, [answer], "answers")
    assert exported(campaign) == [(None, expected)]


def sides(campaign, pool):
    """Answers the whole pool. Returns the documents of the training set and of the dev set."""
    next_round(campaign)
    while campaign.open_requests():
        answer_from_gold(campaign, pool)
        top_up(campaign)
    merged, names = campaign.merger.answers(), {s.text: s.extra["doc_id"] for s in pool}
    assert len(merged.train) + len(merged.dev) == len(names)
    return ({names[s.text] for s in side} for side in (merged.train, merged.dev))


@pytest.mark.parametrize("files", [1, 3])
def test_the_dev_set_shares_no_document_with_training(new_campaign, gold, files):
    pool, campaign = in_documents(gold[:240], 6), new_campaign([], dev_tokens=150)
    for part in range(files):
        import_sentences(campaign, pool[240 // files * part : 240 // files * (part + 1)], "pool")
    train, dev = sides(campaign, pool)
    assert len(dev) > 1 and not dev & train


def test_with_few_documents_the_dev_set_is_drawn_by_sentence(new_campaign, gold):
    pool = in_documents(gold[: 6 * (ENOUGH_DOCUMENTS - 1)], 6)
    train, dev = sides(new_campaign(pool, dev_tokens=150), pool)
    assert len(dev) > 5 and dev <= train
