"""Any task live, on a gold corpus's text, answered by a script through Label Studio's API.

The dev set is imported, so that every round's score is about the same sentences.
"""

import argparse
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.running_demo import running_demo
from benchmarks.scripted_annotator import ScriptedAnnotator
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import count_tokens, first_tokens
from ls_partial_al._formats import read_sentences
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.job_errors import last_error
from ls_partial_al._tasks import schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--rounds", type=int, default=3, help="after the seed")
    parser.add_argument("--encoder")
    parser.add_argument("--learning-rate", type=float)
    arguments = parser.parse_args()
    gold, dev = read_sentences(arguments.train), read_sentences(arguments.dev)
    settings = preset_settings(
        schema_of(arguments.task, [*gold, *dev]),
        "cpu",
        encoder=arguments.encoder,
        learning_rate=arguments.learning_rate,
        self_training="off",
    )
    # No top-ups, and no round before the last answer: a script has no need to be kept busy.
    rounds = replace(settings.rounds, queue_floor=0, closing_share=1.0, dev_tokens_per_round=0)
    # Whole rounds of questions are what is measured, so only a crowd of pairs is to be corrected.
    rounds = replace(rounds, most_screens=4 if settings.schema.link_labels else 0, update_tokens=0)
    rounds = replace(rounds, strategy="pa", pass_on_names=False, dev_tokens=4000)
    with Campaign.creating(arguments.folder, replace(settings, rounds=rounds)) as campaign:
        shuffled = random.Random(0).sample(dev, len(dev))
        import_sentences(campaign, first_tokens(shuffled, rounds.dev_tokens), "dev")
        import_sentences(campaign, gold, "pool")
    with running_demo(arguments.folder) as (_, details), Campaign(arguments.folder) as campaign:
        login = details["url"], details["token"], details["project_id"]
        work(campaign, ScriptedAnnotator(*login, gold, arguments.task), arguments.rounds)
        report(campaign, arguments.rounds)


def work(campaign: Campaign, annotator: ScriptedAnnotator, rounds: int) -> None:
    """Until the model that has learnt the last round has opened the next."""
    ledger = campaign.ledger
    while len(ledger.rounds.all()) <= rounds + 1:
        if any(request.round <= rounds for request in campaign.open_requests()):
            for task in annotator.open_tasks():
                if task["data"]["round"] <= rounds:
                    annotator.answer(task)
        if error := last_error(ledger):
            raise SystemExit(error)
        time.sleep(5)


def report(campaign: Campaign, rounds: int) -> None:
    answered = campaign.ledger.requests.in_state("answered")
    described = status(campaign)["rounds"]
    print("round  tokens  questions  dev score  screens by purpose; ratios")
    # A round's answers go into the model that selects the next.
    for this, after in zip(described[: rounds + 1], described[1:], strict=False):
        own = [request for request in answered if request.round == this["round"]]
        first = [r.sentence for r in own if r.page[0] == 1 and r.purpose not in ("second", "again")]
        questions = sum(len(request.questions) for request in own)
        ratios = {name: round(ratio, 2) for name, ratio in this["ratios"].items()}
        print(
            f"{this['round']:5}  {count_tokens(first):6}  {questions:9}  {after['dev_score']:9.1f}"
            f"  {dict(Counter(request.purpose for request in own))}; {ratios}"
        )


if __name__ == "__main__":
    main()
