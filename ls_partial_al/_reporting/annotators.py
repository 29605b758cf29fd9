"""For each annotator: how much they did, how fast, and how it agrees with others and models."""

from collections import Counter
from statistics import median
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.stand_ins import STAND_IN
from ls_partial_al._effort import BREAK_FACTOR, BREAK_SECONDS
from ls_partial_al._reporting.agreement import pairs_among
from ls_partial_al._reporting.carelessness import conduct_of, signs_of_carelessness


def annotators(campaign: Campaign, latest: int = -1) -> list[dict[str, Any]]:
    """The fields of `annotators --json`. With `latest`, only so many answers are judged."""
    ledger, task = campaign.ledger, campaign.task
    all_seconds, excluded = ledger.annotators.seconds(), ledger.annotators.excluded()
    all_seconds.pop(STAND_IN, None)
    if not all_seconds:
        return []
    works = reversed(ledger.answers.latest_with_requests(latest, of_all=True))
    # A follow-up shows the person's own answer, and a review someone else's.
    first = (w for w in works if w.request.purpose not in ("again", "review", "second look"))
    team = [conduct_of(task, w) for w in first if w.answer.text == w.request.sentence.text]
    agreeing, compared, shared = _agreement(campaign, latest)
    found = []
    for annotator, seconds in all_seconds.items():
        own, timed = [c for c in team if c.annotator == annotator], list(filter(None, seconds))
        usual, confident = median(timed) if timed else 0, sum(c.confident for c in own)
        at_work = (usual if s > BREAK_FACTOR * usual + BREAK_SECONDS else s for s in timed)
        rejected, items = sum(c.rejected for c in own), compared[annotator]
        peers = [c for c in team if c.annotator == annotator or c.annotator not in excluded]
        found.append(
            {
                "id": annotator,
                "name": ledger.annotators.name(annotator),
                "answers": len(seconds),
                "hours": sum(at_work) / 3600 if timed else None,
                "seconds_per_answer": usual or None,
                "shared_sentences": shared[annotator],
                "agreement_with_others": 100 * agreeing[annotator] / items if items else None,
                "confident_guesses": confident,
                "agreement_with_model": 100 * (1 - rejected / confident) if confident else None,
                "flags": signs_of_carelessness(annotator, peers),
                "excluded": annotator in excluded,
            }
        )
    return sorted(found, key=lambda each: -each["answers"])


def _agreement(campaign: Campaign, latest: int) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """By annotator: the labels that two agree on, the labels compared, and the sentences."""
    ledger, task = campaign.ledger, campaign.task
    agreeing, compared, shared = Counter[str](), Counter[str](), Counter[str]()
    last, excluded = ledger.answers.last_id(), set(ledger.annotators.excluded())
    for text in ledger.annotators.shared_texts(latest):
        authors = set()
        for both, (one, other) in pairs_among(
            task, ledger.answers.current(last, text, of_all=True)
        ):
            scores = task.score([one], [other]), task.score([other], [one])
            # No one is measured against someone who is excluded.
            for author in (own for own, peer in (both, both[::-1]) if peer not in excluded):
                agreeing[author] += sum(each["correct"] for each in scores)
                compared[author] += sum(each["predicted"] for each in scores)
                authors.add(author)
        shared.update(authors)
    return agreeing, compared, shared
