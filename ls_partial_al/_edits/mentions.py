"""The mentions as an annotator left them, and which of them the end of an arrow means."""

from dataclasses import replace

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Extent, Span, overlap
from ls_partial_al._edits.base import GUESS_MARK, Edits
from ls_partial_al._edits.spans import read_boxes
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import repaired
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.links.rules import Kind
from ls_partial_al._tasks.spans.task import covered, known_tokens


class Mentions:
    """The annotator's own mentions, and the guesses that they let stand."""

    def __init__(self, request: Request, edits: Edits, nested: bool) -> None:
        answer, self.slips = read_boxes(
            request, edits, STAGE_OF["entity"], STAGE_OF["trigger"], nested
        )
        if answer.spans:
            answer = replace(answer, spans=tuple(map(_from_label, answer.spans)))
        self.shown, self.answer = request.sentence, answer
        self._boxes, self._is_first_page = edits.boxes, request.page[0] == 1
        self._known, self._own = known_tokens(answer), list(answer.spans or ())
        deleted = {
            (box.extent, box.label.removeprefix(GUESS_MARK))
            for box in edits.shown
            if box.id not in {each.id for each in edits.boxes}
        }
        # An entity that was marked over a guessed trigger has not denied it, nor the reverse.
        self._guesses = [
            guess
            for guess in self.shown.spans or ()
            for other_kind in [covered(answer, (s for s in self._own if s.kind != guess.kind))]
            if (self._known - other_kind).isdisjoint(covered(answer, [guess]))
            and not repaired(guess, self._own, answer)
            and (guess.extent, full_label(guess)) not in deleted
        ]
        self.standing = [*self._own, *self._guesses]

    def is_confirmed_by_a_link(self, end: Span) -> bool:
        """Whether it is a guess that becomes an answer once a link is given to or from it."""
        on_it = [(box.extent, box.label) for box in self._boxes if overlap(box.extent, end.extent)]
        is_untouched = on_it == [(end.extent, GUESS_MARK + full_label(end))]
        # To confirm one of two nested mentions would deny the other.
        is_alone = sum(overlap(end.extent, other.extent) for other in self.shown.spans or ()) == 1
        # A later screen still shows a guess that was corrected on the first.
        is_sure = is_untouched and is_alone and self._is_first_page
        # An unconfirmed mention cannot stand on known words.
        return end in self._guesses and (is_sure or self.is_marked_over(end))

    def is_marked_over(self, end: Span) -> bool:
        """Whether it is a guess on words that the person gave to a mention of the other kind."""
        return end in self._guesses and not self._known.isdisjoint(covered(self.answer, [end]))

    def now(self, end: Span) -> Span | None:
        """Finds what has become of a mention: itself, its correction, or None if it was deleted."""
        if end in self.standing:
            return end
        return repaired(end, self._own, self.answer, self.shown.spans or ())

    def under(self, extent: Extent, kind: Kind) -> list[Span]:
        """Finds the mentions on some words. Of those that nest, the one that fits them best."""
        touched = [span for span in self.standing if overlap(span.extent, extent)]
        if not (best := repaired(Span(*extent, "", kind=kind), touched, self.answer)):
            return []
        apart = (s for s in touched if s.kind == kind and not overlap(s.extent, best.extent))
        return [best, *apart]

    def around(self, extent: Extent, kind: Kind) -> list[Span]:
        """Finds what a slip may mean: the mentions on some words, and the nearest on each side."""
        own = [span for span in self.standing if span.kind == kind]
        before = sorted((s for s in own if s.end <= extent[0]), key=lambda span: -span.end)
        after = sorted((s for s in own if s.start >= extent[1]), key=lambda span: span.start)
        return [*before[:1], *(s for s in own if overlap(s.extent, extent)), *after[:1]]


def _from_label(span: Span) -> Span:
    if span.label.startswith(TRIGGER):
        return replace(span, label=span.label.removeprefix(TRIGGER), kind="trigger")
    return span
