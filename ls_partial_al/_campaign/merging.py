"""The order in which the answers about one text take effect."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.answers import StoredAnswer
from ls_partial_al._tasks.base import Task


class Statement(NamedTuple):
    at: float
    given: StoredAnswer
    # None if it says nothing.
    said: Sentence | None
    # Whether it repeats the part of an answer that was edited afterwards.
    is_edit: bool = False


def statements(
    task: Task, answers: Sequence[StoredAnswer], read: Callable[[StoredAnswer], Sentence | None]
) -> list[Statement]:
    """The answers, the oldest first. An edited one keeps its place, and only its edits come later.

    Else a change to one part of an old annotation would overrule all that was said since.
    A ground truth comes after all other answers to its request.
    """
    per_text = Counter(given.text for given in answers)
    last_for = {given.request_key: given.given_at for given in answers}
    found = []
    for given in answers:
        said = read(given)
        versions = given.earlier_versions if said and per_text[given.text] > 1 else []
        times = [*(at for at, _ in versions), given.given_at]
        if given.is_ground_truth:
            versions, times = [], [last_for[given.request_key]]
        found.append(Statement(times[0], given, said))
        for (_, earlier), replaced_at in zip(versions, times[1:], strict=True):
            found.append(Statement(replaced_at, given, said and task.changes(earlier, said), True))
    return sorted(found, key=lambda statement: (statement.at, statement.given.is_ground_truth))
