"""The simulated annotator: what it gives away, and how it errs."""

import random
from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.sentence import Span, in_text_order, overlap
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._progress import Progress
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._research.simulation.plan import Conditions, Corpus, Extent, Job, Variant
from ls_partial_al._research.simulation.run import run_job
from ls_partial_al._tasks import make_task, schema_of
from ls_partial_al._tasks.links.graph import edges_of, repaired, with_edges

TASKS = "ner", "parse", "relations", "events"


@pytest.fixture
def play(tmp_path_factory, settings):
    """Two rounds of PA+ST: the rows, the requests, the answers and the last model's weights."""

    def play(task, pool=None, rounds=1, **conditions):
        gold = sample_sentences(task)
        own = replace(
            settings,
            schema=schema_of(task, gold),
            training=replace(settings.training, steps=12),
            rounds=replace(settings.rounds, ratio=0.2),
        )
        variant = Variant("", own, Conditions(**conditions), Extent(scored_rounds=(rounds,)))
        corpus = Corpus(pool or gold[:70], gold[70:80], gold[80:85])
        folder, rows = tmp_path_factory.mktemp("run"), []
        missing = [("pa+st", number) for number in range(rounds + 1)]
        for row in run_job(
            folder, corpus, Job(variant, "", 0, ("pa+st",)), missing, None, Progress()
        ):
            rows.append(row)
            newest = max((folder / "models").iterdir(), key=lambda path: int(path.name))
            weights = [path.read_bytes() for path in sorted(newest.rglob("*.safetensors"))]
        with Campaign(folder) as campaign:
            asked = campaign.ledger.requests.in_state("answered")
            return (
                rows,
                asked,
                campaign.merger.answers().by_text(),
                weights,
                campaign.ledger.rounds.all(),
            )

    return play


def corrupted_where_unasked(gold, requests, schema):
    """Wrong wherever no question points. This goes by the questions, not by the answers."""
    if any(request.in_full for request in requests):
        return gold
    extents = [q.extents for request in requests for q in request.questions]
    touched = [extent for ends in extents for extent in ends]
    if schema.task == "parse":
        wrong = mistaken(gold, schema, 1, random.Random(0))
        sources = [gold if token in touched else wrong for token in gold.tokens]
        return replace(
            gold,
            heads=tuple(source.heads[n] for n, source in enumerate(sources)),
            deprels=tuple(source.deprels[n] for n, source in enumerate(sources)),
        )
    # A question on a token is answered with its whole mention.
    kept = [span for span in gold.spans if any(overlap(span.extent, e) for e in touched)]
    touched += [span.extent for span in kept]
    invented = [
        Span(*token, schema.labels[0], id=f"x{n}")
        for n, token in enumerate(gold.tokens)
        if not any(overlap(token, extent) for extent in touched)
    ]
    wrong = replace(gold, spans=in_text_order([*kept, *invented]))
    if gold.links is None:
        return wrong
    pairs = [
        {
            repaired(end, gold.spans, gold)
            for end in request.sentence.spans
            if end.extent in q.extents
        }
        for request in requests
        for q in request.questions
        if len(q.extents) == 2
    ]
    edges = [e for e in edges_of(gold) if e.link and any({e.source, e.target} <= p for p in pairs)]
    return with_edges(replace(wrong, links=None), edges, complete=True)


@pytest.mark.parametrize("task", TASKS)
def test_no_gold_label_of_an_unasked_part_reaches_training(play, task):
    pool, schema = sample_sentences(task)[:70], schema_of(task, sample_sentences(task))
    _, asked, _, weights, _ = play(task)
    by_text = {s.text: [r for r in asked if r.sentence.text == s.text] for s in pool}
    corrupt = [corrupted_where_unasked(s, by_text[s.text], schema) for s in pool]
    partly = [n for n, s in enumerate(pool) if any(r.questions for r in by_text[s.text])]
    assert sum(corrupt[n] != pool[n] for n in partly) > len(partly) / 2
    assert play(task, corrupt)[3] == weights

    # The check can fail: wrong labels on the asked parts do change the model.
    for n in partly:
        corrupt[n] = mistaken(pool[n], schema, 1, random.Random(0))
    assert play(task, corrupt)[3] != weights


@pytest.mark.parametrize("task", TASKS)
def test_mistakes_come_at_their_rate_and_leave_a_valid_structure(task):
    gold = sample_sentences(task)
    schema, rng = schema_of(task, gold), random.Random(0)
    wrong = [mistaken(sentence, schema, 0.2, rng) for sentence in gold]
    for sentence in wrong:
        sentence_from_json(sentence_to_json(sentence))
        assert not make_task(schema).dispute(sentence)
    if task == "parse":
        arcs = [
            [arc for s in each for arc in zip(s.heads, s.deprels, strict=True)]
            for each in (gold, wrong)
        ]
        changed = [old != new for old, new in zip(*arcs, strict=True) if old[0]]
    else:
        changed = [
            span not in w.spans for g, w in zip(gold, wrong, strict=True) for span in g.spans
        ]
    assert sum(changed) / len(changed) == pytest.approx(0.2, abs=0.04)


def test_an_annotator_who_errs_skips_or_accepts_says_other_things(play):
    gold = {sentence.text: set(sentence.spans) for sentence in sample_sentences()}

    def missed(known, requests):
        return sum(
            bool(
                {
                    s.extent
                    for s in gold[r.sentence.text]
                    if not known[r.sentence.text].unknown_tokens.issuperset(
                        r.sentence.tokens_in(s.extent)
                    )
                }
                - {s.extent for s in known[r.sentence.text].spans}
            )
            for r in requests
        )

    faultless, asked, known, *_ = play("ner")
    assert not missed(known, asked)
    _, asked, known, *_ = play("ner", error_rate=0.5)
    assert missed(known, [r for r in asked if r.round == 0])
    _, asked, known, *_ = play("ner", accept_rate=1.0)
    assert not missed(known, [r for r in asked if r.round == 0]) and missed(known, asked)
    skipping = play("ner", skip_rate=0.5)[0]
    assert skipping[0]["tokens_read"] == faultless[0]["tokens_read"]
    assert skipping[0]["parts_answered"] < 0.8 * faultless[0]["parts_answered"]


def test_with_a_lag_each_round_is_chosen_by_the_model_before(play):
    chosen_by = [[r.model for r in play("ner", rounds=2, model_lag=n)[4][1:3]] for n in (0, 1)]
    assert chosen_by == [[1, 2], [1, 1]]
