"""What the choices and arrows that an annotator left on a sentence say of its links."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, in_text_order, overlap
from ls_partial_al._edits.base import NO_LINK, UNSURE, Arrow, Edits, End, shows_whole_guess
from ls_partial_al._edits.mentions import Mentions
from ls_partial_al._edits.reading import UNPLACED, Reading, Slip, in_words, quoted, with_slips
from ls_partial_al._tasks.links.graph import (
    Edge,
    Pair,
    edges_of,
    pair_of,
    place_of,
    with_edges,
    with_ends,
)
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Kind, Rules
from ls_partial_al._tasks.links.stage import LinkStage
from ls_partial_al._tasks.spans.task import covered, known_tokens, partly_known

Ends = tuple[Span, Span]
_NO_LABEL = NO_LINK, UNSURE
# Besides "no link".
_CANDIDATES = 2


def link_rows(request: Request) -> list[Question]:
    """Lists a request's questions on links."""
    return [question for question in request.questions if len(question.extents) > 1]


def can_vouch(request: Request) -> bool:
    """Whether "all is right" counts. A sentence that is back shows only some of its links."""
    is_back = request.purpose in ("again", "audit")
    return request.mode == "correct" or (shows_whole_guess(request) and not is_back)


def read_links(rules: Rules, request: Request, edits: Edits) -> Reading:
    """Reads the edits of a request for relations or events."""
    edits = replace(edits, all_right=edits.all_right and can_vouch(request))
    mentions = Mentions(request, edits, rules.nested)
    reader, is_unplaced = _LinkReader(rules, mentions), edits.has_unplaced_arrow
    reader.read(link_rows(request), edits)
    for reason, extents in edits.unread:
        joined = [span for span in mentions.standing if span.extent in extents]
        is_unplaced |= len(joined) < 2
        reader.ask_again(reason, permutations(joined, 2))
    slips = mentions.slips + ([UNPLACED] if is_unplaced else [])
    in_full = (request.in_full or edits.all_right) and UNPLACED not in slips
    answer, unclear = reader.answer(in_full, edits.all_right)
    return with_slips(answer, request, _shown_again(answer, mentions), slips + unclear)


class _Said(NamedTuple):
    """One label that a pair was given."""

    ends: Ends
    label: str
    # The number of the arrow that says it, or None for an answer to the pair's own row.
    arrow: int | None = None


class _Unclear(NamedTuple):
    """Edits that have no one meaning, before it is known which pairs were answered otherwise."""

    reason: str
    # The pairs that may have been meant.
    pairs: list[Ends]
    labels: list[str]


class _LinkReader:
    """Collects what one screen says of each pair, and what it leaves unclear."""

    def __init__(self, rules: Rules, mentions: Mentions) -> None:
        self._rules, self._mentions = rules, mentions
        self._extent = mentions.shown.extent_of
        self._said: list[_Said] = []
        self._unclear: list[_Unclear] = []

    def read(self, rows: Sequence[Question], edits: Edits) -> None:
        """Takes in each row with its choice and its arrows, then the other arrows."""
        pairs = [ends_of(question, self._mentions.shown, self._rules) for question in rows]
        labels = {}
        for row, choice in sorted(edits.choices.items()):
            if choice in (*rows[row].candidates, Candidate(UNSURE)):
                labels[row] = choice.label or NO_LINK
            else:
                self.ask_again(f"The answer in row {row + 1} was not on offer.", [pairs[row]])
        for row, ends in enumerate(pairs):
            arrows = {n: arrow for n, arrow in enumerate(edits.arrows) if arrow.row == row}
            self._read_row(ends, labels.get(row, UNSURE), arrows)
        for number, arrow in enumerate(edits.arrows):
            for end in arrow.ends if arrow.row is None else ():
                self._read_link([*map(self._extent, arrow.starts)], end, number)

    def ask_again(self, reason: str, pairs: Iterable[Ends], *labels: str) -> None:
        """Notes a slip that may be about any of these pairs, and the labels to offer first."""
        self._unclear.append(_Unclear(reason, list(pairs), list(labels)))

    def answer(self, in_full: bool, all_right: bool) -> tuple[Sentence, list[Slip]]:
        """Gives the mentions with their links, and the slips.

        With `in_full` the other pairs have no link, and `all_right` vouches for the guessed links.
        """
        said = self._agreed()
        by_pair = (self._guessed(said, all_right) if in_full else {}) | said
        slips, doubted = self._slips(said)
        by_pair |= {pair_of(*ends): [_Said(ends, UNSURE)] for ends in doubted}
        edges = [
            Edge(*each.ends, None if each.label == NO_LINK else Link("", "", each.label))
            for own in by_pair.values()
            for each in own
            if each.label != UNSURE
        ]
        answer = self._with_confirmed_ends(edges)
        if not in_full:
            return with_ends(answer, edges), slips
        is_open = any(own[0].label == UNSURE for own in by_pair.values())
        if answer.spans is not None and not answer.unknown_tokens and not is_open:
            return with_edges(answer, (edge for edge in edges if edge.link), complete=True), slips
        others = (Edge(*ends, None) for ends in self._rules.pairs(answer))
        return with_ends(answer, [*edges, *(e for e in others if e.pair not in by_pair)]), slips

    def _read_row(self, ends: Ends, choice: str, arrows: Mapping[int, Arrow]) -> None:
        """Reads a row. An arrow that points at the row's second mention overrules its choice."""
        labels, is_overruled = [], False
        for number, arrow in arrows.items():
            for end in arrow.ends:
                is_on_target = overlap(self._extent(end.tokens), ends[1].extent)
                is_overruled |= is_on_target
                if is_on_target and not arrow.starts:
                    labels.append(end.label)
                else:
                    self._read_link([ends[0].extent, *map(self._extent, arrow.starts)], end, number)
        source, target = map(self._mentions.now, ends)
        for label in labels if is_overruled else [choice]:
            if source and target and source != target:
                self._said.append(_Said((source, target), label))
            elif label not in _NO_LABEL:
                link = f"{self._name(ends[0])} → {label} → {self._name(ends[1])}"
                reason = f"{link} was given, but these are no longer two mentions."
                self.ask_again(reason, self._near([ends[0].extent], ends[1].extent), label)

    def _read_link(self, starts: Sequence[Extent], to: End, arrow: int) -> None:
        end, label = self._extent(to.tokens), to.label
        under, shown = self._mentions.under, self._mentions.shown
        if len(starts) == 1 and under(end, "trigger") and not under(starts[0], "trigger"):
            # An argument marked as the start and its trigger as the end is the same argument.
            starts, end = [end], starts[0]
        sources = [span for start in starts for span in under(start, self._rules.source_kind)]
        targets = under(end, "entity")
        if not starts:
            fault = "its line had no start"
        elif len(starts) > 1:
            fault = "its line had several starts"
        elif not sources:
            fault = f"its start {quoted(shown, starts[0])} is in no {self._rules.source_kind}"
        elif not targets:
            fault = "it is in no entity"
        elif len(sources + targets) > 2 or sources == targets:
            fault = "the marks were not on two mentions"
        else:
            self._said.append(_Said((sources[0], targets[0]), label, arrow))
            return
        reason = f"{quoted(shown, end)} was marked as {in_words(label)}, but {fault}."
        self.ask_again(reason, self._near(starts, end), label)

    def _near(self, starts: Sequence[Extent], end: Extent) -> list[Ends]:
        """The pairs that marks may have been meant for. Without a start, any source may be."""
        mentions, kind = self._mentions, self._rules.source_kind

        def meant(extent: Extent, kind: Kind) -> list[Span]:
            return mentions.under(extent, kind) or mentions.around(extent, kind)

        sources = [span for start in starts for span in meant(start, kind)]
        sources = sources or [span for span in mentions.standing if span.kind == kind]
        if (targets := meant(end, "entity")) == sources:
            targets = mentions.around(end, "entity")
        return list(product(sources, targets))

    def _agreed(self) -> dict[Pair, list[_Said]]:
        """Gives each pair's links, else its denial, else that it is open. A conflict is a slip."""
        by_pair: dict[Pair, list[_Said]] = {}
        for each in self._said:
            by_pair.setdefault(pair_of(*each.ends), []).append(each)
        agreed = {}
        for pair, own in by_pair.items():
            links = [each for each in own if each.label not in _NO_LABEL]
            denials = [each for each in own if each.label == NO_LINK]
            source, target = ends = own[0].ends
            labels = [each.label for each in links]
            if _conflict(links, denials):
                reason = f"{self._name(source)} → {self._name(target)} got more than one answer."
                self.ask_again(reason, [ends], *labels)
            elif self._fit_the_schema(ends, labels):
                agreed[pair] = links or denials or own
        return agreed

    def _fit_the_schema(self, ends: Ends, labels: Sequence[str]) -> bool:
        """Whether the labels can join these mentions. If not, the pair is asked again."""
        rules, (source, target) = self._rules, ends
        for label in labels:
            turned = rules.turned(Edge(source, target, Link("", "", label)))
            if label in rules.labels and label not in rules.permitted(turned.source, turned.target):
                reason = (
                    f"{label} cannot run from {self._name(source)} ({source.label}) "
                    f"to {self._name(target)} ({target.label})."
                )
                self.ask_again(reason, [ends, (target, source)], *labels)
                return False
        return True

    def _guessed(
        self, said: Mapping[Pair, list[_Said]], all_right: bool
    ) -> dict[Pair, list[_Said]]:
        """Gives the links that the screen listed. One rejected from its other end is rejected."""
        rejected = {
            pair[::-1]
            for pair, own in said.items()
            if any(each.label in _NO_LABEL and each.arrow is not None for each in own)
        }
        guessed: dict[Pair, list[_Said]] = {}
        for *ends, link in edges_of(self._mentions.shown):
            source, target = map(self._mentions.now, ends)
            if not (link and source and target) or source == target:
                continue
            if any(map(self._mentions.is_marked_over, (source, target))):
                continue
            pair = pair_of(source, target)
            label = link.label if all_right else UNSURE
            label = said[pair[::-1]][0].label if pair in rejected else label
            # A mention may have got another type since the link was guessed.
            if pair not in said and self._fit_the_schema((source, target), [label]):
                guessed.setdefault(pair, []).append(_Said((source, target), label))
        return guessed

    def _slips(self, said: Mapping[Pair, list[_Said]]) -> tuple[list[Slip], list[Ends]]:
        """Asks about each pair that an unclear mark may be about, and that has no clear answer."""
        answered = {pair for pair, own in said.items() if own[0].label != UNSURE}
        slips, doubted = [], []
        for reason, pairs, labels in self._unclear:
            if not self._rules.symmetric.isdisjoint(labels):
                pairs = [*pairs, *(ends[::-1] for ends in pairs)]
            pairs = [
                (source, target)
                for source, target in pairs
                if source != target and pair_of(source, target) not in answered
                if self._rules.is_own(Edge(source, target, None))
                if self._rules.permitted(source, target)
            ]
            doubted += pairs
            slips.append(Slip(reason, tuple(self._question(ends, labels) for ends in pairs)))
        return slips, doubted

    def _question(self, ends: Ends, labels: Sequence[str]) -> Question:
        likely = sorted(self._rules.permitted(*ends), key=lambda label: label not in labels)
        candidates = tuple(map(Candidate, [*likely[:_CANDIDATES], None]))
        return Question(LinkStage.name, (ends[0].extent, ends[1].extent), candidates=candidates)

    def _with_confirmed_ends(self, edges: Sequence[Edge]) -> Sentence:
        """Adds to the mentions the guesses at the ends of links. "No link" confirms none."""
        answer = self._mentions.answer
        added = [
            replace(end, source="human", confidence=None, id=None)
            for end in {end for edge in edges if edge.link for end in edge[:2]}
            if self._mentions.is_confirmed_by_a_link(end)
        ]
        known = known_tokens(answer) | covered(answer, added)
        return partly_known(answer, in_text_order([*(answer.spans or ()), *added]), known)

    def _name(self, mention: Span) -> str:
        return quoted(self._mentions.shown, mention.extent)


def _shown_again(answer: Sentence, mentions: Mentions) -> Sentence:
    """The mentions as the annotator left them, with the links that they gave."""
    spans = {place_of(span): span for span in (*mentions.standing, *(answer.spans or ()))}
    # An earlier answer is a mere guess in this one, which did not repeat it.
    spans |= {place_of(span): span for span in mentions.standing if span.source == "human"}
    shown = partly_known(answer, [*spans.values()], covered(answer, spans.values()))
    return with_edges(shown, (edge for edge in edges_of(answer) if edge.link))


def _conflict(links: Sequence[_Said], denials: Sequence[_Said]) -> bool:
    """Whether the answers on one pair contradict each other.

    A pair can have two labels, each by an arrow of its own. And a corrected mention can make two
    rows about one pair: then a link counts for more than a denial.
    """
    two_labels = any(
        one.label != other.label and (one.arrow == other.arrow or one.arrow is None)
        for one, other in product(links, links)
    )
    return two_labels or any(
        link.arrow is not None or denial.arrow is not None
        for link, denial in product(links, denials)
    )
