"""Merges the answers about one text: the later wins, and a sentence's own before a copy's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.answers import StoredAnswer
from ls_partial_al._tasks.base import Task, says_anything


@dataclass(frozen=True)
class Merge:
    """What the answers about one text add up to."""

    # All of them together, which is what a copy without an answer of its own gets.
    shared: Sentence | None = None
    # Where several copies have their own answers: by `uid`, those laid over `shared`.
    own: dict[str, Sentence] = field(default_factory=dict)
    answers: int = 0
    has_clash: bool = False
    # Sorts texts by their first answers.
    position: str = ""

    @property
    def distinct(self) -> list[Sentence]:
        """The text's different labellings, which is what a model learns from."""
        return list(dict.fromkeys(self.own.values() or filter(None, [self.shared])))


class _Statement(NamedTuple):
    at: float
    answer: StoredAnswer
    # None if it says nothing.
    said: Sentence | None
    # Whether it repeats the part of an answer that was edited afterwards.
    is_edit: bool = False


def merge_answers(
    task: Task, answers: Sequence[StoredAnswer], request_of: Callable[[str], Request | None]
) -> Merge:
    """Merges the answers that stand for one text, which are given the oldest first.

    One with a `uid` is about that sentence. One without is about every copy of the text.
    """

    def merged(statements: Iterable[_Statement]) -> tuple[Sentence | None, bool]:
        labels, has_clash = None, False
        for _, answer, said, is_edit in statements:
            # What is asked again gives way to the new answer, even if that is "can't tell".
            is_again = answer.purpose == "again" and not is_edit
            if labels and is_again and (request := request_of(str(answer.request_key))):
                labels = task.reopened(labels, request.questions)
            if labels and said:
                said, clash = task.merge(labels, said)
                # A review is there to overrule.
                has_clash = (has_clash or clash) and answer.purpose != "review"
            labels = said or labels
        return labels, has_clash

    statements = sorted(_statements(task, answers), key=lambda s: (s.at, s.answer.is_ground_truth))
    shared, has_clash = merged(statements)
    if not shared:
        return Merge()
    informative = [s for s in statements if s.said and not s.is_edit]
    by_uid: dict[str, list[_Statement]] = {s.answer.uid: [] for s in informative if s.answer.uid}
    own = {}
    if len(by_uid) > 1:
        for statement in statements:
            for uid in [statement.answer.uid] if statement.answer.uid else by_uid:
                by_uid.get(uid, []).append(statement)
        results = {uid: merged(about_it) for uid, about_it in by_uid.items()}
        own = {uid: task.merge(shared, said)[0] for uid, (said, _) in results.items() if said}
        # Two sentences may differ, though their texts are the same.
        has_clash = any(clash for _, clash in results.values())
    position = f"{informative[0].at:020.6f}/{informative[0].answer.id:012d}"
    return Merge(shared, own, len(informative), has_clash, position)


def _statements(task: Task, answers: Sequence[StoredAnswer]) -> Iterator[_Statement]:
    """Dates each answer. An edited one keeps its place, and only its edits come later.

    Else a change to one part of an old annotation would overrule all that was said since.
    A ground truth comes after all other answers to its request.
    """
    last_for = {answer.request_key: answer.given_at for answer in answers}
    for answer in answers:
        said = _if_informative(task, answer.sentence)
        versions = answer.earlier_versions if said and len(answers) > 1 else []
        times = [*(at for at, _ in versions), answer.given_at]
        if answer.is_ground_truth:
            versions, times = [], [last_for[answer.request_key]]
        yield _Statement(times[0], answer, said)
        for (_, earlier), replaced_at in zip(versions, times[1:], strict=True):
            yield _Statement(replaced_at, answer, said and task.changes(earlier, said), True)


def _if_informative(task: Task, answer: Sentence) -> Sentence | None:
    if set(task.schema.all_labels).issubset(answer.labels_seen or ()):
        answer = replace(answer, labels_seen=None)
    return answer if says_anything(task, answer) else None
