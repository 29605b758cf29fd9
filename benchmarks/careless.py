"""How soon careless work is flagged, and how often honest work is, among five simulated annotators.

python -m benchmarks.careless CAMPAIGN GOLD [--runs 200]

CAMPAIGN is one of a simulation's `runs/`, whose real requests are dealt out at random. Four
annotators err on 5% of the labels. The fifth submits blanks, or accepts every guess.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import Edits
from ls_partial_al._edits.links import link_rows
from ls_partial_al._edits.spans import shown_boxes
from ls_partial_al._edits.trees import tree_rows
from ls_partial_al._formats import read_sentences
from ls_partial_al._ledger.answers import Work
from ls_partial_al._reporting.carelessness import Conduct, conduct_of, signs_of_carelessness
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._tasks.base import Task

_HONEST, _CARELESS = ("a", "b", "c", "d"), "e"
_ERROR_RATE, _MOST_ANSWERS = 0.05, 30


def blank(task: Task, request: Request) -> Sentence:
    """Submits the screen as it came."""
    boxes = (
        shown_boxes(request, bool(task.schema.link_labels)) if task.schema.task != "parse" else []
    )
    return read_edits(task.schema, request, Edits(boxes, boxes)).answer


def accepting(task: Task, request: Request) -> Sentence:
    """Gives every question its guess, and says that all is right."""
    is_tree = task.schema.task == "parse"
    shown = [] if is_tree else shown_boxes(request, bool(task.schema.link_labels))
    boxes = [replace(box, label=box.guess or box.label) for box in shown]
    rows = tree_rows(request) if is_tree else link_rows(request)
    choices = {row: question.guess for row, question in enumerate(rows) if question.guess}
    return read_edits(task.schema, request, Edits(shown, boxes, choices, all_right=True)).answer


def run(
    task: Task,
    asked: Sequence[tuple[Request, Sentence]],
    careless: Callable[[Task, Request], Sentence],
    rng: random.Random,
) -> tuple[int | None, bool]:
    """After how many answers the careless one is flagged, and whether an honest one ever is."""
    start = rng.randrange(max(1, len(asked) - 5 * _MOST_ANSWERS))
    people = [name for _ in range(_MOST_ANSWERS) for name in rng.sample([*_HONEST, _CARELESS], 5)]
    team: list[Conduct] = []
    flagged_at, is_wronged = None, False
    for n, name in enumerate(people):
        request, gold = asked[(start + n) % len(asked)]
        if name == _CARELESS:
            said = careless(task, request)
        else:
            said = task.reveal(mistaken(gold, task.schema, _ERROR_RATE, rng), request)[0]
        # Without seconds: a careless person may just as well be slow.
        team.append(conduct_of(task, Work(request, said, None, name)))
        if signs_of_carelessness(name, team):
            is_wronged |= name != _CARELESS
            flagged_at = flagged_at or (n // 5 + 1 if name == _CARELESS else None)
    return flagged_at, is_wronged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    gold = {sentence.text: sentence for sentence in read_sentences(arguments.gold)}
    with Campaign(arguments.campaign) as campaign:
        task, requests = campaign.task, campaign.ledger.requests.in_state("answered")
    asked = [(r, gold[r.sentence.text]) for r in requests if r.sentence.text in gold]
    print(f"{len(asked)} requests, {sum(r.mode == 'blank' for r, _ in asked)} of them from blank.")
    for careless in (blank, accepting):
        found = [run(task, asked, careless, random.Random(seed)) for seed in range(arguments.runs)]
        flagged = [after for after, _ in found if after]
        print(
            f"{careless.__name__}: flagged within {_MOST_ANSWERS} answers in {len(flagged)} of "
            f"{len(found)} runs, in the median after {median(flagged or [0]):g}; an honest "
            f"annotator in {sum(is_wronged for _, is_wronged in found)}."
        )


if __name__ == "__main__":
    main()
