"""Head starts, and using a campaign's model."""

import json
import shutil

import pytest

import ls_partial_al
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import top_up
from ls_partial_al._data.request import Request
from ls_partial_al._formats import write_sentences
from ls_partial_al._formats.terms import read_terms
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._prefill.head_start import load_head_start
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.backend import Backend
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import SCHEMA, guessed, markup, sentence

ALL_RIGHT = {"from_name": "sentence", "type": "choices", "value": {"choices": ["all_right"]}}


@pytest.fixture
def init(cli, tmp_path, tiny_encoder):
    def run(*options, labels="PER,ORG,LOC,EVENT", expect=0):
        usual = "--task=ner", "--labels", labels, "--encoder", tiny_encoder, "--steps=5"
        return cli("init", tmp_path / "new", *usual, *options, expect=expect)

    return run


@pytest.fixture
def trained(new_campaign, gold):
    campaign = new_campaign()
    import_sentences(campaign, gold[:200], "answers")
    next_round(campaign)
    return campaign


def test_terms_are_guesses_in_the_seed_but_not_in_the_dev_set_and_never_answers(
    init, tmp_path, gold
):
    (terms := tmp_path / "terms.csv").write_text('term,label\nthe,ORG\nAcme, Inc.,ORG\n"Ada",PER\n')
    init("--terms", terms)
    with Campaign(tmp_path / "new") as campaign:
        import_sentences(campaign, gold, "pool")
        next_round(campaign)
        seed = campaign.open_requests()
        assert {r.purpose for r in seed if r.sentence.spans} == {"random"}
        assert (
            any(request.purpose == "dev" for request in seed)
            and not campaign.merger.counts()["answers"]
        )
        answer_from_gold(campaign, gold)
        assert any(request.sentence.spans for request in top_up(campaign))

    [found] = load_head_start(tmp_path / "new").guessed(
        [sentence("ADA left Acme, Inc. for The Ada").unlabelled()], "cpu"
    )
    assert [found.text[s.start : s.end] for s in found.spans] == ["Acme, Inc.", "The", "Ada"]


def test_a_guess_in_a_whole_sentence_counts_only_if_someone_confirms_it():
    screen, shown = (
        make_screen(SCHEMA),
        guessed(sentence("[Ada|PER] met [Bo|PER] in [Rome|ORG] , [Ulm|LOC]")),
    )
    request = Request(shown, "random", SCHEMA.labels, "correct")
    ada, bo, rome, _ = screen.result(request)
    rome["value"]["labels"] = ["LOC"]
    bo["value"]["end"] += 3
    left = [ada, bo, rome]
    # A task from elsewhere has no request of its own.
    for asked in (request, Request(shown.unlabelled(), "random", SCHEMA.labels)):
        assert (
            markup(screen.reading(left, asked, True).answer)
            == "_Ada met [Bo in|PER] [Rome|LOC] , Ulm"
        )
        assert markup(screen.reading([*left, ALL_RIGHT], asked, True).answer).startswith(
            "[Ada|PER] met"
        )


@pytest.mark.parametrize(
    "content",
    [
        'Acme, Inc.,ORG\n"Ada"\tPER\n',
        "Acme, Inc.;ORG;\n;;\nAda; PER;\n",
        'Label,note,Term\nORG,,"Acme, Inc."\nPER,x,Ada\n',
    ],
)
def test_a_term_list_may_come_from_a_spreadsheet(tmp_path, content):
    (tmp_path / "terms").write_text(content)
    assert read_terms(tmp_path / "terms", SCHEMA.labels, None) == {
        "Acme, Inc.": "ORG",
        "Ada": "PER",
    }


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("Ada,PER\nBo\n", "line 2: a term and its label"),
        ("Ada,PERSON\n", "line 1: the label 'PERSON' is not one of"),
        ("Ada,PER\n\nAda,ORG\n", "line 3: 'Ada' is ORG here, and PER above"),
        ("term,label\n", "no terms"),
    ],
)
def test_a_faulty_term_list_is_refused_and_leaves_nothing(init, tmp_path, content, told):
    (tmp_path / "terms").write_text(content)
    assert told in init("--terms", tmp_path / "terms", expect=2).err
    assert not (tmp_path / "new").exists()


def test_a_tagger_guesses_under_our_names(init, tmp_path, tiny_encoder, gold):
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    names = dict(enumerate(["O", "I-person", "B-misc"]))
    model = AutoModelForTokenClassification.from_pretrained(tiny_encoder, id2label=names)
    model.classifier.bias.data = torch.tensor([0.0, 99, 0])
    model.save_pretrained(tagger := tmp_path / "tagger")
    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tagger)
    assert "not trained to tag" in init("--tagger", tiny_encoder, expect=2).err
    assert "Its labels are misc, person" in init("--tagger", tagger, expect=2).err
    assert "no label 'WHO'" in init("--tagger", tagger, "--label-map=person=WHO", expect=2).err
    assert "misc will not be shown" in init("--tagger", tagger, "--label-map=person=PER").err
    with Campaign(tmp_path / "new") as campaign:
        import_sentences(campaign, gold[:5], "pool")
        campaign.ledger.notes.set("activity", {"job": "training", "percent": 0})
        assert not top_up(campaign), "they would come before the guesses"
        next_round(campaign)
        first = campaign.open_requests()[0].sentence
    assert [(s.extent, s.label, s.source) for s in first.spans] == [
        ((0, len(first.text)), "PER", "model")
    ]


def test_another_campaigns_model_asks_the_first_questions(init, trained, tmp_path, gold):
    assert "lacks NEW" in init("--start-from", trained.folder, labels="PER,NEW").err
    with Campaign(tmp_path / "new") as campaign:
        import_sentences(campaign, gold, "pool")
        assert next_round(campaign).round.number == 0
    shutil.rmtree(tmp_path / "new")
    init("--start-from", trained.folder, labels="LOC,PER")
    shutil.rmtree(trained.folder / "models")
    with Campaign((tmp_path / "new").rename(tmp_path / "moved")) as campaign:
        import_sentences(campaign, gold, "pool")
        worker = Worker(campaign)
        while worker.step():
            pass
        assert {r.purpose for r in campaign.open_requests()} == {"selected", "dev"}
        assert (
            campaign.ledger.rounds.latest().number == 1 and not campaign.merger.counts()["answers"]
        )
        answer_from_gold(campaign, gold)
        assert next_round(campaign).round.model == 2


def test_load_annotates_as_the_command_does(trained, cli, tmp_path, gold):
    write_sentences([s.unlabelled() for s in gold[:5]], "text", tmp_path / "few.txt")
    by_command = [
        json.loads(x)
        for x in cli("annotate", trained.folder, tmp_path / "few.txt").out.splitlines()
    ]
    model = ls_partial_al.load(str(trained.folder))
    records = model.annotate(s.text for s in gold[:5])
    assert [r["spans"] for r in records] == [r["spans"] for r in by_command] and records[0]["spans"]
    given = {"text": "Ada left", "spans": [{"start": 4, "end": 8, "label": "LOC"}]}
    kept, empty = model.annotate([given, ""])
    assert kept["spans"][0]["label"] == "LOC" and empty["text"] == "" and model.annotate([]) == []
    for faulty, told in (("Ada", "a list"), (["Ada", 3], r"texts\[1\]")):
        with pytest.raises(ls_partial_al.UserError, match=told):
            model.annotate(faulty)
    with pytest.raises(ls_partial_al.UserError, match="not a model"):
        ls_partial_al.load(tmp_path)


def test_predict_serves_a_text_that_the_campaign_has_never_seen(trained, gold):
    text = f"{gold[0].text} {gold[1].text}"
    backend, tasks = Backend(trained.folder), [{"data": {"text": text}}]
    assert backend.predict(tasks)[0]["result"] == [], "no worker runs"
    Worker(trained).step()
    [reply] = backend.predict(tasks)
    values = [item["value"] for item in reply["result"]]
    assert values and all(
        v["labels"][0][0] == "~" and v["text"] == text[v["start"] : v["end"]] for v in values
    )
    assert not trained.ledger.texts.find(text)
