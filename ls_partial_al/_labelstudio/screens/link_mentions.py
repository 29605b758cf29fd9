"""The mentions as a person left them, and which of them a mark in a line means."""

from collections.abc import Collection

from ls_partial_al._data.sentence import Extent, Sentence, Span, overlap
from ls_partial_al._tasks.links.graph import repaired
from ls_partial_al._tasks.links.rules import Kind
from ls_partial_al._tasks.spans.task import covered, known_tokens


class Mentions:
    """The person's own mentions, and the guesses that they let stand."""

    def __init__(
        self,
        shown: Sentence,
        answer: Sentence,
        deleted: Collection[Span],
        confirmable: Collection[Span],
    ) -> None:
        """`answer` is what was said of the mentions of `shown`. A link confirms a `confirmable`."""
        self.shown, self.answer, self._confirmable = shown, answer, confirmable
        self._known, self._own = known_tokens(answer), list(answer.spans or ())
        # An entity that was marked over a guessed trigger has not denied it, nor the reverse.
        self._guesses = [
            guess
            for guess in shown.spans or ()
            for other_kind in [covered(answer, (s for s in self._own if s.kind != guess.kind))]
            if (self._known - other_kind).isdisjoint(covered(answer, [guess]))
            and not repaired(guess, self._own, answer)
            and guess not in deleted
        ]
        self.standing = [*self._own, *self._guesses]

    def is_confirmed_by_a_link(self, end: Span) -> bool:
        """Also where its words are known, since an unconfirmed mention cannot stand on those."""
        return end in self._guesses and (end in self._confirmable or self.is_marked_over(end))

    def is_marked_over(self, end: Span) -> bool:
        """Whether it is a guess on words that the person gave to a mention of the other kind."""
        return end in self._guesses and not self._known.isdisjoint(covered(self.answer, [end]))

    def now(self, end: Span) -> Span | None:
        """What has become of a mention: corrected, deleted, or neither."""
        return end if end in self.standing else repaired(end, self._own, self.answer)

    def under(self, extent: Extent, kind: Kind) -> list[Span]:
        """The mentions on some words. Of those that nest, the one that fits them best."""
        touched = [span for span in self.standing if overlap(span.extent, extent)]
        if not (best := repaired(Span(*extent, "", kind=kind), touched, self.answer)):
            return []
        apart = (s for s in touched if s.kind == kind and not overlap(s.extent, best.extent))
        return [best, *apart]

    def around(self, extent: Extent, kind: Kind) -> list[Span]:
        """The mentions on some words, and the nearest on either side: what a slip may mean."""
        own = [span for span in self.standing if span.kind == kind]
        before = sorted((s for s in own if s.end <= extent[0]), key=lambda span: -span.end)
        after = sorted((s for s in own if s.start >= extent[1]), key=lambda span: span.start)
        return [*before[:1], *(s for s in own if overlap(s.extent, extent)), *after[:1]]
