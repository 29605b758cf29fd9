"""Other systems' labels: they pre-fill, teach and raise doubt, and are never answers."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import ls_partial_al
from ls_partial_al._api.records import sentences_of
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus, guessed_corpus
from ls_partial_al._campaign.guess_intake import GuessImport
from ls_partial_al._campaign.guesses import uses_guesses, weak_labels
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._campaign.queue import in_full
from ls_partial_al._config.settings import LinkRule, Schema
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._editor.sheets import request_json
from ls_partial_al._formats import write_sentences
from ls_partial_al._formats.words import joined
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._prefill.fitting import Fitter
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.audit import begin_audit
from ls_partial_al._reporting.status import status
from ls_partial_al._selection.second_opinion import SecondOpinion
from ls_partial_al._selection.uncertainty import margins
from ls_partial_al._tasks import TASKS, make_task
from ls_partial_al._tasks.base import Prediction, answered_parts
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import TASK, arcs, guessed, links, markup, sentence


def give(campaign, guesses, source="theirs"):
    return GuessImport(campaign, guesses, source).write(Progress())


def at_random(gold):
    rng = random.Random(0)
    return [
        replace(s, spans=(Span(*rng.choice(s.tokens), rng.choice(TASK.schema.labels)),))
        for s in gold
    ]


@pytest.mark.parametrize("name", TASKS)
def test_guesses_pre_fill_the_seed_but_not_the_dev_set_and_are_no_answers(tmp_path, settings, name):
    gold, schema = sample_sentences(name), sample_schema(name)
    training = replace(settings.training, shared_layers=0, steps=10)
    with Campaign.creating(
        tmp_path / "c", replace(settings, schema=schema, training=training)
    ) as c:
        assert give(c, gold).guesses == len(gold)
        assert not answered_corpus(c) and status(c)["answers"] == 0

        requests = (loop := Loop(c)).ask()
        dev = [r for r in requests if r.purpose == "dev"]
        assert dev and all(r.mode == "blank" and not c.task.label_counts([r.sentence]) for r in dev)
        by_text, shown = {s.text: s for s in gold}, [r for r in requests if r.mode == "correct"]
        assert len(shown) > len(requests) / 3
        for request in shown:
            truth = by_text[request.sentence.text]
            assert c.task.label_counts([request.sentence]) == c.task.label_counts([truth])
            assert not answered_parts(c.task, c.task.answers_only(request.sentence))
            sheet = request_json(schema, request)["sheet"]
            parts = [*sheet["mentions"], *sheet["links"], *sheet["arcs"]]
            assert {part["status"] for part in parts} == {"guess"}
            assert make_screen(schema).data(request)

        answer_from_gold(c, gold)
        named = {s.text for s in answered_corpus(c) if s.extra.get("prefilled_by") == "theirs"}
        assert named == {request.sentence.text for request in shown}
        [source] = status(c)["guesses"]["sources"]
        assert (source["dev_sentences"], source["dev_score"]) == (len(dev), 100)
        rest = [s for s in guessed_corpus(c) if "guessed_by" in s.extra]
        assert len(rest) == len(gold) - len(requests)
        assert not any(answered_parts(c.task, c.task.answers_only(s)) for s in rest)
        assert next_round(c, loop).predictions


def test_good_guesses_make_a_better_first_model_and_none_of_the_dev_set_is_learnt(
    new_campaign, gold
):
    scores = {}
    for name in ("cold", "warm"):
        campaign = new_campaign(name=name, dev_tokens_per_round=500)
        training = replace(campaign.settings.training, steps=70)
        campaign.settings = replace(campaign.settings, training=training)
        if name == "warm":
            give(campaign, gold)
        answer_from_gold(campaign, gold, (loop := Loop(campaign)).ask())
        scores[name] = loop.retrain().dev_score
    assert scores["warm"] > scores["cold"] + 10 and uses_guesses(campaign)
    assert {campaign.ledger.texts.role(s.text) for s in weak_labels(campaign)} == {"pool"}

    begin_audit(campaign, 10, 20, "cpu")
    audit = [r for r in campaign.open_requests() if r.purpose == "audit"]
    assert audit and not any(r.sentence.spans or r.mode != "blank" for r in audit)


def test_random_guesses_are_dropped_and_leave_the_model_as_it_would_be(new_campaign, gold, cli):
    scores = []
    for name in ("cold", "random"):
        campaign = new_campaign(name=name)
        import_sentences(campaign, gold[:100], "answers")
        import_sentences(campaign, gold[100:150], "dev")
        if name == "random":
            give(campaign, at_random(gold))
        scores.append(Loop(campaign).retrain().dev_score)
    assert scores[0] == scores[1]
    assert "They are dropped" in cli("status", campaign.folder).out
    assert in_full(campaign, [gold[200].unlabelled()], "random")[0].mode == "blank"

    give(campaign, at_random(gold))
    assert not uses_guesses(campaign), "the same guesses get no second try"
    give(campaign, gold, "better")
    assert uses_guesses(campaign)


def sure_of(labelled):
    [stage] = TASK.stages
    marginals = np.where(stage.allowed(labelled, labelled), 0.992, 0.001)
    return Prediction(guessed(labelled), {stage.name: marginals})


def test_a_differing_guess_is_doubt_as_far_as_the_dev_set_trusts_it():
    def margins_given(truth):
        lines = [f"[Ada|{{}}] saw [Oslo|LOC] on day {n}" for n in range(21)]
        ours, theirs, gold = ([sentence(x.format(y)) for x in lines] for y in ("ORG", "PER", truth))
        opinion = SecondOpinion(
            TASK, {s.text: s for s in theirs}, list(map(sure_of, ours[1:])), gold[1:]
        )
        doubted = opinion(plain := sure_of(ours[0]))
        assert (doubted.marginals["spans"].argmax(1) == plain.marginals["spans"].argmax(1)).all()
        return margins(doubted.marginals["spans"])

    trusted, distrusted = margins_given("PER"), margins_given("ORG")
    assert trusted[0] < 0.1 < 0.9 < distrusted[0] < trusted[2] == distrusted[2] == 0.991


def test_a_guessed_head_that_the_model_had_not_kept_is_offered():
    task = make_task(Schema("parse", ("root", "dep")))
    [stage], bare = task.stages, sentence("a b c").unlabelled()
    ours = replace(bare, heads=(0, 1, 1), deprels=("root", "dep", "dep"))
    kept = {stage.name: np.array([[0, 5], [3, 7], [3, 0]])}
    prediction = Prediction(guessed(ours), {stage.name: np.tile([0.99, 0.01], (3, 1))}, kept)
    doubted = SecondOpinion(task, {bare.text: replace(ours, heads=(0, 1, 2))}, [], [])(prediction)
    assert [each.head for each in stage.question(doubted, 2, True).candidates] == [1, 2]
    assert margins(doubted.marginals[stage.name]).argmin() == 2


def test_guesses_on_tokenised_text_find_their_sentences(cli, new_campaign, tmp_path):
    campaign = new_campaign([sentence("Ada left (Oslo), and Acme's boss too.").unlabelled()])
    rows = "Ada B-PERSON|left O|( O|Oslo B-LOC|) O|, O|and O|Acme's B-ORG|boss B-JOB|too O|. O"
    (path := tmp_path / "tagger.conll").write_text(rows.replace("|", "\n"))
    told = cli("import", campaign.folder, path, "--as", "guesses", "--label-map", "PERSON=PER")
    assert "0 sentences added, 1 already there, 1 guessed" in told.out
    assert "1 mentions with the label 'JOB'" in told.err
    [guess] = guessed_corpus(campaign)
    assert markup(guess) == "[Ada|~PER] left ( [Oslo|~LOC] ) , and [Acme 's|~ORG] _boss too ."

    cli("backup", campaign.folder, tmp_path / "copy")
    cli("export", tmp_path / "copy", "--to", "jsonl", "--fill", "guesses", "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out").read_text())["guessed_by"] == "tagger.conll"
    assert "| tagger.conll | 1 | 0 |" in (tmp_path / "out.card.md").read_text()


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("[Ada|PERSON] left", (), "--label-map THEIRS=PER"),
        ("[Ada|PERSON] left", ("--label-map", "PERSON=PRE"), "no label 'PRE'"),
        ("_Ada _left", (), "--as pool"),
    ],
)
def test_a_file_with_no_usable_guess_adds_nothing(
    cli, new_campaign, tmp_path, line, options, message
):
    campaign = new_campaign([])
    write_sentences([sentence(line)], "conll", path := tmp_path / "theirs.conll")
    assert message in cli("import", campaign.folder, path, "--as=guesses", *options, expect=2).err
    assert not campaign.ledger.texts.sizes().texts and not uses_guesses(campaign)


def test_text_that_a_tagger_split_otherwise_is_not_added_again(new_campaign, gold, caplog):
    whole = sentence("Ada sued Acme Corp. Bo left.").unlabelled()
    campaign = new_campaign([*gold[:5], whole])
    counts = give(
        campaign, [*gold[:5], sentence("[Ada|PER] sued Acme Corp."), sentence("Bo left.")]
    )
    assert (counts.added, counts.guesses, campaign.ledger.texts.sizes().texts) == (0, 5, 6)
    assert "2 sentence(s) that the campaign lacks, or has split otherwise" in caplog.text


def test_links_that_break_the_schema_are_left_out():
    rule = LinkRule("works_for", ("PER",), ("ORG",), unique=True)
    fitter = Fitter(make_task(Schema("relations", ("PER", "ORG"), (), ("works_for",), (rule,))))
    spans = [(0, 3, "PER"), (4, 8, "ORG"), (9, 13, "ORG"), (14, 18, "LOC")]
    [theirs] = sentences_of(
        [
            {
                "text": "Ada Acme Bolt Oslo",
                "spans": [{"id": str(a), "start": a, "end": b, "label": x} for a, b, x in spans],
                "links": [
                    {"from": a, "to": b, "label": "works_for"}
                    for a, b in (("0", "4"), ("0", "9"), ("4", "0"), ("0", "14"))
                ],
            }
        ]
    )
    assert links(fitter.fitted(theirs, theirs)) == ["Ada ~works_for Acme"]
    assert fitter.left_out == {
        "mentions with the label 'LOC'": 1,
        "links that break the schema": 2,
        "links of a mention that was left out": 1,
    }


def test_only_a_whole_tree_over_the_same_words_is_a_guess():
    fitter = Fitter(make_task(Schema("parse", ("root", "obl"))))
    tree = Sentence(*joined(["Left", "today"]), heads=(0, 1), deprels=("root", "obl:tmod"))
    assert arcs(fitter.fitted(tree, tree)) == ["Left/0/~root", "today/1/~obl"]
    for faulty in ({"heads": (2, 1)}, {"heads": (0, None)}, {"deprels": ("root", "nsubj")}):
        assert fitter.fitted(replace(tree, **faulty), tree) is None
    assert fitter.fitted(tree, Sentence(*joined(["Left", "to", "day"]))) is None
    assert fitter.left_out.total() == 4


def test_a_program_adds_guesses(tmp_path, tiny_encoder):
    with ls_partial_al.Campaign.create(tmp_path, labels=["PER"], encoder=tiny_encoder) as campaign:
        record = {"text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PER"}]}
        assert campaign.add([record], as_="guesses", source="rules")["guesses"] == 1
        [exported] = campaign.export(fill="guesses")
        assert (exported["guessed_by"], exported["spans"][0]["source"]) == ("rules", "model")
        assert campaign.export() == []
