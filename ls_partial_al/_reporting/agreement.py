"""How far annotators agree, where several have answered the same parts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.answers import StoredAnswer
from ls_partial_al._tasks.base import Task


def answer_pairs(campaign: Campaign) -> Iterator[tuple[Sentence, Sentence]]:
    """Every two people's answers about one sentence, on the same tokens; the earlier first."""
    answers = campaign.ledger.answers
    return (pair for _, pair in pairs_among(campaign.task, answers.current(answers.last_id())))


def pairs_among(
    task: Task, answers: Iterable[StoredAnswer]
) -> Iterator[tuple[tuple[str, str], tuple[Sentence, Sentence]]]:
    """Those pairs among some answers, each after its two authors."""
    by_text: dict[str, dict[tuple[str, str | None], Sentence]] = {}
    for given in answers:
        # These were asked because they differed.
        if given.purpose in ("review", "again"):
            continue
        said = given.sentence
        people = by_text.setdefault(said.text, {})
        earlier = people.get(who := (given.author, given.uid))
        people[who] = task.merge(earlier, said)[0] if earlier else said
    for people in by_text.values():
        for ((author, uid), one), ((coauthor, other_uid), other) in combinations(people.items(), 2):
            is_pair = author != coauthor and (uid == other_uid or None in (uid, other_uid))
            if is_pair and (one.tokens == other.tokens or not (one.heads or other.heads)):
                one = replace(one, uid=uid or other_uid)
                yield (
                    (author, coauthor),
                    (one.sharing_tokens(other.tokens), other.sharing_tokens(one.tokens)),
                )


def agreement(campaign: Campaign) -> dict[str, Any] | None:
    """The share of parts on which two people agree. None where no part has two answers."""
    task, parts, alike, right, items, texts = campaign.task, 0, 0, 0, 0, set()
    for one, other in answer_pairs(campaign):
        for stage in task.stages:
            mine, theirs = stage.allowed(one, one), stage.allowed(one, other)
            both = np.asarray(~mine.all(1) & ~theirs.all(1))
            differs = both & ~(mine & theirs).any(1)
            counted = stage.deciding_parts(both.astype(float) + differs)
            parts += int(both[counted].sum())
            alike += int((both & ~differs)[counted].sum())
            texts.update([one.text] * bool(both.any()))
        # Each one's labels, as far as the other's answer can confirm or refute them.
        for scores in (task.score([one], [other]), task.score([other], [one])):
            right += scores["correct"]
            items += scores["predicted"]
    if not parts:
        return None
    return {
        "sentences": len(texts),
        "parts": parts,
        "parts_alike": 100 * alike / parts,
        "score": 100 * right / items if items else None,
    }
