"""What a person meant by the choices and marks that they made on links."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ls_partial_al._errors import UserError
from ls_partial_al._formats.mentions import UNTYPED
from ls_partial_al._records.sentence import Link, Sentence, Span, in_text_order, overlap
from ls_partial_al._studio.screens.controls import UNSURE
from ls_partial_al._studio.screens.lines import NO_LINK, LineMark, with_starts
from ls_partial_al._tasks.links.graph import (
    Edge,
    Pair,
    edges_of,
    pair_of,
    repaired,
    with_edges,
    with_ends,
)
from ls_partial_al._tasks.links.rules import Kind, Rules
from ls_partial_al._tasks.spans.task import covered, known_tokens, partly_known

_Ends = tuple[Span, Span]
_Said = tuple[_Ends, str]


def answer_with_links(
    rules: Rules,
    shown: Sentence,
    mentions: Sentence,
    confirmable: Sequence[Span],
    asked: Sequence[tuple[_Ends, str | None]],
    marks: Sequence[LineMark],
    in_full: bool,
) -> Sentence:
    """`mentions` is the answer on mentions, and `asked` each row's pair with the choice made.

    To link a guess that is `confirmable` confirms it. To say "no link" of it does not.
    """
    finder = _Finder(rules, shown, mentions)
    guessed = [(edge[:2], edge.link.label) for edge in edges_of(shown) if edge.link and in_full]
    # A correction can make two rows about one pair. Then a link counts for more than a denial.
    chosen = sorted(
        ((ends, choice or UNSURE) for ends, choice in asked),
        key=lambda said: {UNSURE: 0, NO_LINK: 1}.get(said[1], 2),
    )
    marked = list(_marked(finder, [ends for ends, _ in asked], marks))
    by_pair = finder.by_pair(guessed) | finder.by_pair(chosen) | finder.by_pair(marked)
    edges = [
        Edge(*ends, None if label == NO_LINK else Link("", "", label))
        for said in by_pair.values()
        for ends, label in said
        if label != UNSURE
    ]
    linked = {end for edge in edges if edge.link for end in edge[:2]}
    added = [
        replace(end, source="human", confidence=None, id=None)
        for end in linked - set(mentions.spans or ())
        if end in confirmable or not finder.can_stay_unconfirmed(end)
    ]
    known = known_tokens(mentions) | covered(mentions, added)
    answer = partly_known(mentions, in_text_order([*(mentions.spans or ()), *added]), known)
    if not in_full:
        return with_ends(answer, edges)
    is_open = any(said[0][1] == UNSURE for said in by_pair.values())
    if answer.spans is not None and not answer.unknown_tokens and not is_open:
        return with_edges(answer, (edge for edge in edges if edge.link), complete=True)
    others = (Edge(*ends, None) for ends in rules.pairs(answer))
    return with_ends(answer, [*edges, *(edge for edge in others if edge.pair not in by_pair)])


class _Finder:
    """The mentions as the person left them: their own, and the guesses that they let stand."""

    def __init__(self, rules: Rules, shown: Sentence, mentions: Sentence) -> None:
        self.source_kind, self._shown, self._answer = rules.source_kind, shown, mentions
        self._known = known_tokens(mentions)
        self._own = list(mentions.spans or ())
        # An entity that was marked over a guessed trigger has not denied it, nor the reverse.
        self._guesses = [
            guess
            for guess in shown.spans or ()
            for other_kind in [covered(mentions, (s for s in self._own if s.kind != guess.kind))]
            if (self._known - other_kind).isdisjoint(covered(mentions, [guess]))
            and not repaired(guess, self._own, mentions)
        ]

    def by_pair(self, all_said: Sequence[_Said]) -> dict[Pair, list[_Said]]:
        """A pair can have several links. Anything else replaces what was said of it before."""
        found: dict[Pair, list[_Said]] = {}
        for ends, label in all_said:
            source, target = map(self.now, ends)
            if source and target and source != target:
                pair, no_links = pair_of(source, target), (NO_LINK, UNSURE)
                kept = [said for said in found.get(pair, ()) if said[1] not in no_links]
                found[pair] = [*kept * (label not in no_links), ((source, target), label)]
        return found

    def can_stay_unconfirmed(self, end: Span) -> bool:
        return end in self._guesses and self._known.isdisjoint(covered(self._answer, [end]))

    def now(self, end: Span) -> Span | None:
        """What has become of a mention: corrected, deleted, or neither."""
        if end in self._guesses or end in self._own:
            return end
        return repaired(end, self._own, self._answer)

    def under(self, mark: LineMark, kind: Kind) -> list[Span]:
        """Of mentions that nest, the one that fits the mark best."""
        marked = Span(*self._shown.extent_of(mark.words), UNTYPED, kind=kind)
        touched = [s for s in (*self._own, *self._guesses) if overlap(s.extent, marked.extent)]
        best = repaired(marked, touched, self._answer)
        return [
            span
            for span in touched
            if best
            and span.kind == kind
            and (span == best or not overlap(span.extent, best.extent))
        ]

    def at(self, mark: LineMark, kind: Kind) -> list[Span]:
        """A link to words that are in no mention is kept, with a mention that has no type."""
        if not self.under(mark, kind):
            self._own.append(Span(*self._shown.extent_of(mark.words), UNTYPED, kind=kind))
        return self.under(mark, kind)

    def sole_trigger(self) -> list[Span]:
        triggers = [span for span in (*self._own, *self._guesses) if span.kind == "trigger"]
        return triggers if len(triggers) == 1 else []


def _marked(finder: _Finder, asked: Sequence[_Ends], marks: Sequence[LineMark]) -> Iterator[_Said]:
    for mark, starts in with_starts(marks, len(asked)):
        for start in starts:
            # An argument marked first and its trigger second is the same argument.
            is_backwards = finder.under(mark, "trigger") and not finder.under(start, "trigger")
            first, second = (mark, start) if is_backwards else (start, mark)
            for source in finder.at(first, finder.source_kind):
                yield from (((source, end), mark.label) for end in finder.at(second, "entity"))
        if starts:
            continue
        if mark.line < len(asked):
            ends = asked[mark.line]
            on_row = finder.under(mark, "entity") or finder.under(mark, finder.source_kind)
            if any(finder.now(end) in on_row for end in ends):
                yield ends, mark.label
                continue
        sources = [asked[mark.line][0]] if mark.line < len(asked) else finder.sole_trigger()
        if not sources:
            raise UserError(
                f"the end of a link is marked as {mark.label}, but not where it starts.",
                "Open the task, press T and click its start in the same line; or delete the mark.",
            )
        yield from (((sources[0], end), mark.label) for end in finder.at(mark, "entity"))
