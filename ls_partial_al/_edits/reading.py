"""What edits come to: an answer, and the slips that have to be asked again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._edits.base import NO_LINK, UNSURE


class Slip(NamedTuple):
    """Edits that have no one meaning. What they are about stays unknown until it is asked again."""

    reason: str
    # Empty if the marks do not tell which part they are about.
    questions: tuple[Question, ...] = ()


UNPLACED = Slip("A mark had no label, or no place in the sentence.")


@dataclass(frozen=True)
class Reading:
    """All that the annotator said, and what is to be asked again."""

    answer: Sentence
    # The request that asks about the slips, if there were any.
    again: Request | None = None


def with_slips(
    answer: Sentence, request: Request, shown: Sentence, slips: Sequence[Slip]
) -> Reading:
    """Makes a reading, with one request for all the slips. `shown` fills that one's screen."""
    if not slips:
        return Reading(answer)
    reason = " ".join(dict.fromkeys(slip.reason for slip in slips))
    questions = {question.extents: question for slip in slips for question in slip.questions}
    again = Request(
        shown, "again", request.labels, "questions", tuple(questions.values()), reason=reason
    )
    if request.in_full and UNPLACED in slips and answer.heads is None:
        # The mark could have been anywhere, so nothing unmarked is known.
        again = replace(again, sentence=request.sentence, mode=request.mode, questions=())
    return Reading(answer, again)


def quoted(sentence: Sentence, extent: Extent) -> str:
    """Quotes some of a sentence's text, for a message to the annotator."""
    return f"“{sentence.text[slice(*extent)]}”"


def in_words(label: str) -> str:
    """Names an arrow's label as the annotator saw it."""
    return {NO_LINK: "no link", UNSURE: "can't tell"}.get(label, label)
