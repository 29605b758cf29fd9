"""Memory, open files and disk use over many rounds of a real `serve`, with a simulated annotator.

python -m benchmarks.many_rounds TRAIN OUT
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.served_campaign import served
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._formats import stream_sentences
from ls_partial_al._tasks import schema_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()
    gold = list(stream_sentences(arguments.train))[:4000]
    tiny = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "layers": 1, "steps": 5}
    settings = preset_settings(schema_of("ner", gold), "cpu", **tiny, step_words=200)
    sizes = replace(
        settings.rounds, batch_tokens=100, batch_growth=1.0, candidate_tokens=1000, dev_tokens=500
    )
    with Campaign.creating(arguments.out, replace(settings, rounds=sizes)) as campaign:
        import_sentences(campaign, gold, "pool")

    print("round  memory MB  open files  threads  models MB  ledger MB  other MB")
    with served(arguments.out) as running:
        for number in range(1, arguments.rounds + 1):
            running.answer_all(gold)
            running.wait_for(lambda: running.has_round(number))  # noqa: B023
            if number % 10:
                continue
            running.wait_for(lambda: _is_at_rest(running.campaign))
            processes = [running.server, *running.server.children()]
            disk = {
                name: _megabytes(arguments.out, f"{name}*") for name in ("models", "ledger", "")
            }
            print(
                f"{number:5}  {sum(p.memory_info().rss for p in processes) / 1e6:9.0f}"
                f"  {sum(p.num_fds() for p in processes):10}"
                f"  {sum(p.num_threads() for p in processes):7}  {disk['models']:9.1f}"
                f"  {disk['ledger']:9.1f}  {disk[''] - disk['models'] - disk['ledger']:8.1f}",
                flush=True,
            )


def _is_at_rest(campaign: Campaign) -> bool:
    """Once the student is in, if there is to be one. So each reading is of the same moment."""
    models = campaign.ledger.models
    used = models.in_use()
    is_done = used != models.latest_teacher() or bool(used and models.student_of(used))
    return is_done and not campaign.ledger.notes.get("activity")


def _megabytes(folder: Path, pattern: str) -> float:
    paths = [path for top in folder.glob(pattern) for path in (top, *top.rglob("*"))]
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


if __name__ == "__main__":
    main()
