"""Notices a labelled file in which hardly a label was found, which is how a misread file looks."""

from collections.abc import Iterable

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import log
from ls_partial_al._tasks.base import Task

_LEAST_SHARE = 0.1


def warn_of_few_labels(task: Task, sentences: Iterable[Sentence]) -> None:
    """Warns if under a tenth of the sentences have a person's label that suits the task."""
    total, with_labels, place = 0, 0, None
    for sentence in sentences:
        place = place or sentence.place
        total += 1
        with_labels += bool(task.label_counts([task.answers_only(sentence)]))
    if with_labels < _LEAST_SHARE * total:
        log.warning(
            "%sonly %s of the %s sentences from here on have a label. If there should be more, "
            "`convert FILE --to jsonl` shows what was read.",
            f"{place}: " if place else "",
            f"{with_labels:,}",
            f"{total:,}",
        )
