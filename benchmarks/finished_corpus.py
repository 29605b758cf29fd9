"""A campaign with the live defaults, answered from gold until it advises to stop. It resumes.

python -m benchmarks.finished_corpus TASK TRAIN OUT --target 96 --budget 0.15
"""

import argparse
from dataclasses import replace
from pathlib import Path

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.export import completed_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._formats import stream_sentences, write_sentences
from ls_partial_al._process import prepare_process
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._research.simulation.annotator import Annotator
from ls_partial_al._research.simulation.plan import Conditions
from ls_partial_al._tasks import schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task")
    parser.add_argument("train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--target", type=float, default=0.0)
    parser.add_argument("--budget", type=float, default=0.15, help="a share of the tokens")
    parser.add_argument("--preset", default="cpu")
    parser.add_argument("--encoder")
    arguments = parser.parse_args()
    prepare_process()
    gold = list(stream_sentences(arguments.train))
    total, folder, progress = count_tokens(gold), arguments.out, Progress(shown=True)
    if not (folder / SETTINGS_FILE).exists():
        schema = schema_of(arguments.task, gold)
        settings = preset_settings(schema, arguments.preset, encoder=arguments.encoder)
        # The sentence that crosses the budget is kept whole, so room is left for one.
        budget = int(arguments.budget * total) - max(len(sentence.tokens) for sentence in gold)
        rounds = replace(
            settings.rounds, target_score=arguments.target, budget_tokens=budget, most_screens=0
        )
        with Campaign.creating(folder, replace(settings, rounds=rounds)) as campaign:
            import_sentences(campaign, gold, "pool")

    with Campaign(folder) as campaign:
        loop, annotator = Loop(campaign), Annotator(campaign, gold, Conditions())
        while True:
            annotator.answer(last_round=10**6)
            while loop.follow_up():
                annotator.answer(last_round=10**6)
            facts = status(campaign)
            loop.retrain(progress)
            opened = loop.select(progress)
            read, after = facts["tokens_read"] + facts["dev_tokens"], status(campaign)
            print(
                f"{read} tokens read ({read / total:.1%}), {facts['parts_answered']} parts; dev "
                f"{after['dev_score']}; estimate {after['corpus_estimate']}; {after['advice']}",
                flush=True,
            )
            if not opened or after["advice"]["why"] == "flat":
                break
        learner = loop.learner
        learner.student(learner.in_use(learner.teacher(progress)), progress)
        corpus = list(completed_corpus(campaign, "auto", progress))
        write_sentences(corpus, "jsonl", folder / "corpus.jsonl")
        score = campaign.task.score(gold, corpus)["score"]
        print(f"completed by model {campaign.ledger.models.best()}: {score:.2f} against gold")


if __name__ == "__main__":
    main()
