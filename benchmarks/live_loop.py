"""`demo --corpus` on a gold corpus's text, answered by a script through Label Studio's API.

Prints each round's dev score and share of tokens asked, and the peak memory of web and worker.
"""

import argparse
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.running_demo import running_demo
from benchmarks.scripted_annotator import ScriptedAnnotator
from benchmarks.scripted_spans import Json, extent
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._config.checks import with_settings
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import read_sentences
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks import schema_of


class MemoryProbe(threading.Thread):
    def __init__(self, demo: psutil.Process) -> None:
        super().__init__(daemon=True)
        worker = next(p for p in demo.children() if "worker_process" in str(p.cmdline()))
        self._processes = demo, worker
        self.peak_bytes = 0
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.wait(0.1):
            used = sum(process.memory_info().rss for process in self._processes)
            self.peak_bytes = max(self.peak_bytes, used)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    gold, folder = read_sentences(arguments.gold), arguments.folder
    settings = preset_settings(schema_of("ner", gold), "cpu")
    # Whole rounds of questions are what is measured: no sentence to correct, and no updates.
    settings = with_settings(settings, most_screens=0, update_tokens=0)
    settings = with_settings(settings, strategy="pa", pass_on_names=False, dev_tokens=4000)
    with Campaign.creating(folder, settings) as campaign:
        import_sentences(campaign, gold, "pool")
    with running_demo(folder) as (pid, details):
        measure(psutil.Process(pid), details, folder, gold, arguments.rounds)


def measure(
    demo: psutil.Process, details: Json, folder: Path, gold: list[Sentence], rounds: int
) -> None:
    annotator = ScriptedAnnotator(details["url"], details["token"], details["project_id"], gold)
    probe = MemoryProbe(demo)
    probe.start()
    by_text = {sentence.text: sentence for sentence in gold}
    counts: list[Counter[str]] = []
    with Campaign(folder) as campaign:
        ledger = campaign.ledger
        for number in range(rounds + 1):
            counts.append(Counter())
            for task in annotator.open_tasks():
                annotator.answer(task)
                counts[-1] += token_counts(task, by_text[task["data"]["text"]])
            answered_at = time.monotonic()
            while len(ledger.rounds.all()) <= number + 1:
                time.sleep(1)
            counts[-1]["seconds"] = round(time.monotonic() - answered_at)
            time.sleep(15)  # for the round's tasks to be imported
        # Self-training holds two models, so the peak may come here.
        while not (teacher := ledger.models.latest_teacher()) or not ledger.models.student_of(
            teacher
        ):
            time.sleep(1)
        probe.stopping.set()
        report(counts, status(campaign)["rounds"], probe)
        student = ledger.models.all()[-1]
        print(
            f"Self-trained: dev {student.dev_score:.1f}, "
            f"its teacher {student.baseline_dev_score:.1f}"
        )


def token_counts(task: Json, gold: Sentence) -> Counter[str]:
    shown = task["predictions"][0]["result"]
    if not shown:
        return Counter(in_full=len(gold.tokens))
    questions = [item for item in shown if item["value"].get("labels") == ["?"]]
    asked = sum(len(gold.tokens_in(extent(item))) for item in questions)
    return Counter(read=len(gold.tokens), asked=asked)


def report(counts: list[Counter[str]], rounds: list[Json], probe: MemoryProbe) -> None:
    print("round  in full  pre-filled  asked  dev score  previous model  dev tokens  wait")
    # A round's answers go into the model that selects the next.
    for number, (count, after) in enumerate(zip(counts, rounds[1:], strict=False)):
        previous = after["previous_model_dev_score"]
        print(
            f"{number:5}  {count['in_full']:7}  {count['read']:10}  {count['asked']:5}"
            f"  {after['dev_score']:9.1f}  {'' if previous is None else f'{previous:.1f}':>14}"
            f"  {after['dev_tokens']:10}  {count['seconds']:3} s"
        )
    total = sum(counts[1:], Counter())
    with_full = (total["asked"] + total["in_full"]) / (total["read"] + total["in_full"])
    print(
        f"Tokens asked after the seed: {total['asked'] / total['read']:.1%} of the pre-filled "
        f"sentences; {with_full:.1%} counting those annotated in full."
    )
    print(f"Peak resident memory of web and worker: {probe.peak_bytes / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
