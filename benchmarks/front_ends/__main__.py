"""Counts keys, clicks and screens for 100 requests in both front ends, and times the next sentence.

A model that has learnt a few thousand tokens makes the requests. A scripted annotator answers them
from gold: by a key where one is on offer, and else with the mouse. A drag counts as one click.
"""

import argparse
import json
import statistics
from collections import Counter
from pathlib import Path

from benchmarks.front_ends.counting import in_editor, in_label_studio
from benchmarks.front_ends.timing import waits
from benchmarks.served_campaign import sample
from ls_partial_al import Campaign as PublicCampaign
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.codec import sentence_to_json
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import read_sentences
from ls_partial_al._tasks import make_task, schema_of

_REQUESTS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path, help="made if it is not there")
    parser.add_argument("--tokens", type=int, default=5000, help="to train on; default: 5000")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--demo", type=Path, help="a running demo's folder, to time the screens")
    arguments = parser.parse_args()
    gold = read_sentences(arguments.corpus)
    if not arguments.folder.exists():
        _prepare(arguments, gold)
    with Campaign(arguments.folder) as campaign:
        task, by_text = campaign.task, {sentence.text: sentence for sentence in gold}
        requests = [r for r in campaign.ledger.requests.in_state("open") if r.purpose == "selected"]
        requests = requests[:_REQUESTS]
        print(f"{len(requests)} requests: {dict(Counter(request.mode for request in requests))}")
        ours, drawings = in_editor(task, requests, by_text)
        theirs = in_label_studio(task, requests, drawings)
        for name, counts in (("editor", ours), ("Label Studio", theirs)):
            print(
                f"{name}: {counts['keys']} keys, {counts['clicks']} clicks, {len(requests)} screens"
            )
        paged = sum(len(task.pages(r.questions or r.uncertain)) for r in requests)
        print(f"With most_screens = 0 they would fill {paged} screens.", flush=True)
        if arguments.demo:
            details = json.loads((arguments.demo / "demo.json").read_text(encoding="utf-8"))
            editor, stream = map(statistics.median, waits(campaign, details))
            print(f"next sentence: {editor:.3f} s and {stream:.2f} s; ratio {stream / editor:.0f}")


def _prepare(arguments: argparse.Namespace, gold: list[Sentence]) -> None:
    """Trains a model, and opens a round of more than enough sentences."""
    schema = schema_of(arguments.task, gold)
    own = [make_task(schema).answers_only(sentence) for sentence in gold]
    known = sample(own, arguments.tokens + 1500)
    dev = sample(known, 1500)
    with PublicCampaign.create(
        arguments.folder,
        schema.task,
        labels=schema.labels,
        trigger_labels=schema.trigger_labels,
        link_labels=schema.link_labels,
        encoder=arguments.encoder,
        learning_rate=3e-4,
        batch_tokens=5000,
        max_batch_tokens=5000,
        dev_tokens_per_round=0,
        # The same requests for both front ends, whatever each would return.
        strategy="pa",
        pass_on_names=False,
    ) as campaign:
        campaign.add(map(sentence_to_json, gold))
        campaign.add(map(sentence_to_json, known), as_="answers")
        campaign.add(map(sentence_to_json, dev), as_="dev")
        print(f"dev score: {campaign.retrain()['dev_score']:.1f}")
        campaign.ask()


if __name__ == "__main__":
    main()
