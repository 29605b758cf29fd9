"""`demo --corpus` on a corpus with every second sentence blanked, answered by a script.

Checks that the other half is taken as answers and never asked, and that it comes back unchanged.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.running_demo import running_demo
from benchmarks.scripted_annotator import ScriptedAnnotator
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import detect_format, read_sentences, write_sentences
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.job_errors import last_error
from ls_partial_al._tasks import schema_of
from ls_partial_al._tasks.base import is_complete


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `demo`.")
    parser.add_argument("task")
    parser.add_argument("gold", type=Path)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--rounds", type=int, default=2)
    arguments, options = parser.parse_known_args()
    task, folder, gold = arguments.task, arguments.folder, read_sentences(arguments.gold)
    folder.mkdir()
    half = [sentence.unlabelled() if n % 2 else sentence for n, sentence in enumerate(gold)]
    format = "conllu" if detect_format(arguments.gold) == "conllu" else "jsonl"
    write_sentences(half, format, corpus := folder / f"half.{format}")
    # The blanked half may have labels that the other lacks.
    schema = schema_of(task, gold)
    for name in ("labels", "trigger_labels", "link_labels"):
        if labels := getattr(schema, name):
            options.append(f"--{name.replace('_', '-')}={','.join(labels)}")
    with (
        running_demo(folder, "--task", task, "--corpus", corpus, *options) as (_, details),
        Campaign(folder) as campaign,
    ):
        given = {sentence.text for sentence in gold[::2]}
        answers = status(campaign)["answers"]
        print(f"{len(gold):,} sentences, of which {len(given):,} distinct ones are labelled.")
        print(f"Answers at the start: {answers:,}.", flush=True)
        login = details["url"], details["token"], details["project_id"]
        annotator = ScriptedAnnotator(*login, gold, task)
        for number in range(1, arguments.rounds + 1):
            answer_round(campaign, annotator, number)
        check(campaign, gold[::2], gold)


def answer_round(campaign: Campaign, annotator: ScriptedAnnotator, number: int) -> None:
    """Answers all but the top-ups, until the next round opens."""
    ledger = campaign.ledger
    asked: dict[str, Request] = {}
    while ledger.rounds.current_number() <= number:
        waiting = {
            request.key: request
            for request in campaign.open_requests()
            if request.round <= number and request.purpose != "random"
        }
        asked |= waiting
        for task in annotator.open_tasks():
            if task["data"]["pal_key"] in waiting:
                annotator.answer(task)
        if error := last_error(ledger):
            sys.exit(error)
        time.sleep(5)
    purposes = dict(Counter(request.purpose for request in asked.values()))
    print(f"Round {number}: {len(asked)} screens answered {purposes}.", flush=True)


def check(campaign: Campaign, given: list[Sentence], gold: list[Sentence]) -> None:
    """Exits with an error unless every label given came back, unasked, and all agree with gold."""
    task, requests = campaign.task, campaign.ledger.requests
    exported = {sentence.text: sentence for sentence in answered_corpus(campaign)}
    asked = sum(bool(requests.all_for(sentence.text)) for sentence in given)
    # The corpus labels some repeated sentences in two ways, and a campaign keeps one.
    copies = Counter(sentence.text for sentence in gold)
    single = [s for s in gold if copies[s.text] == 1 and s.text in exported]
    wrong = sum(task.merge(sentence, exported[sentence.text])[1] for sentence in single)
    whole = sum(s.text in exported and is_complete(task, exported[s.text]) for s in given)
    print(
        f"Of the {len(given):,} labelled sentences, {asked} were asked and {whole:,} came back "
        f"whole. Of the {len(single):,} exported that occur once, {wrong} contradict gold."
    )
    if asked or wrong or whole < len(given):
        sys.exit("The campaign did not keep what it was given.")


if __name__ == "__main__":
    main()
