"""The terms in which a front end says what an annotator left on its screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ls_partial_al._data.request import Candidate, Request
from ls_partial_al._data.sentence import Extent

# Labels that no schema can have: an open question, "not a mention", "can't tell" and "no link".
QUESTION, OUTSIDE, UNSURE, NO_LINK = "?", "O", "unsure", "?none"
# Stands before the label of a guess, until the annotator gives the box a label.
GUESS_MARK = "~"


@dataclass(frozen=True)
class Box:
    """A labelled stretch of text. It is in characters, since a border can split a token.

    A box that was shown keeps its id when it is moved or relabelled. A drawn one has a new id.
    """

    id: str
    extent: Extent
    # As `Schema.all_labels` names it, or one of the labels above.
    label: str
    # It was shown overlapping another box, so a shown box around it does not replace it.
    is_nested: bool = False
    # Once it has a label, it stands beside a drawn box of another label, inside or around it.
    allows_nesting: bool = False
    # Another system put it there, so it is no answer.
    is_foreign: bool = False
    # Of an open question: the label that the model would give it, which may be `OUTSIDE`.
    guess: str | None = None

    @property
    def is_entity(self) -> bool:
        """Whether it is a mention, or a guess of one."""
        return self.label not in (QUESTION, OUTSIDE, UNSURE)


class End(NamedTuple):
    """Where an arrow points, and its label there: a relation, `NO_LINK` or `UNSURE`."""

    tokens: range
    label: str


class Arrow(NamedTuple):
    """Links from one mention, or the arc from one word to its head. Any other shape is a slip.

    Tokens count from 0. In a tree they count from 1 as heads do, and 0 is the root.
    """

    starts: Sequence[range]
    ends: Sequence[End]
    # The row that it was drawn in, if any. That row's question gives it a start.
    row: int | None = None


class Unread(NamedTuple):
    """A mark that the front end cannot translate: why, and the mentions that it touches."""

    reason: str
    extents: Sequence[Extent] = ()


@dataclass(frozen=True)
class Edits:
    """A screen as it was submitted.

    A row is a question with candidates. `tree_rows` and `link_rows` give their order.
    """

    # The boxes at first, which `shown_boxes` makes, and at the end. One that is gone was deleted.
    shown: Sequence[Box] = ()
    boxes: Sequence[Box] = ()
    # By row: one of its candidates, or `Candidate(UNSURE)`.
    choices: Mapping[int, Candidate] = field(default_factory=dict)
    arrows: Sequence[Arrow] = ()
    # The annotator said that all on the screen is right, the guesses too.
    all_right: bool = False
    # A box, or a piece of an arrow, had no label or no place in the sentence.
    has_unplaced_box: bool = False
    has_unplaced_arrow: bool = False
    unread: Sequence[Unread] = ()


def shows_whole_guess(request: Request) -> bool:
    """Whether one screen shows all the guesses of a tree or of links, so that it can vouch."""
    return request.mode != "blank" and request.page[1] == 1
