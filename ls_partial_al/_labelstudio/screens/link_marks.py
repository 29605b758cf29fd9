"""What a person meant by the choices and marks that they made on links."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, in_text_order, overlap
from ls_partial_al._labelstudio.screens.controls import UNSURE
from ls_partial_al._labelstudio.screens.lines import NO_LINK, LineMark, starts_and_ends
from ls_partial_al._labelstudio.screens.link_mentions import Mentions
from ls_partial_al._labelstudio.screens.reading import Slip, quoted
from ls_partial_al._tasks.links.graph import Edge, Pair, edges_of, pair_of, with_edges, with_ends
from ls_partial_al._tasks.links.rules import Kind, Rules
from ls_partial_al._tasks.links.stage import LinkStage
from ls_partial_al._tasks.spans.task import covered, known_tokens, partly_known

Ends = tuple[Span, Span]
# A row's pair, and the choice made in it.
Row = tuple[Ends, str | None]
_NO_LABEL = NO_LINK, UNSURE
# Besides "no link".
_CANDIDATES = 2


class _Said(NamedTuple):
    ends: Ends
    label: str
    # The pale line that says it, or None for a row.
    line: int | None


class _Unclear(NamedTuple):
    reason: str
    # The pairs that may have been meant.
    pairs: list[Ends]
    labels: list[str]


class LinkReader:
    """Collects what one screen says of each pair, and what it leaves unclear."""

    def __init__(self, rules: Rules, mentions: Mentions) -> None:
        self._rules, self._mentions = rules, mentions
        self._said: list[_Said] = []
        self._unclear: list[_Unclear] = []

    def read_lines(self, rows: Sequence[Row], marks: Mapping[int, Sequence[LineMark]]) -> None:
        for row, (ends, choice) in enumerate(rows):
            self._read_row(ends, choice, marks.get(row, ()))
        for line in sorted(marks.keys() - range(len(rows))):
            starts, labelled = starts_and_ends(marks[line])
            for end in labelled:
                self._read_link([*map(self._extent, starts)], self._extent(end), end.label, line)

    def ask_again(self, reason: str, pairs: Iterable[Ends], *labels: str) -> None:
        self._unclear.append(_Unclear(reason, list(pairs), list(labels)))

    def answer(self, in_full: bool) -> tuple[Sentence, list[Slip]]:
        """The mentions with their links. `in_full` vouches for the guesses and the other pairs."""
        said = self._agreed()
        by_pair = (self._guessed(said) if in_full else {}) | said
        slips, doubted = self._slips(said)
        by_pair |= {pair_of(*ends): [_Said(ends, UNSURE, None)] for ends in doubted}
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

    def _read_row(self, ends: Ends, choice: str | None, marks: Sequence[LineMark]) -> None:
        starts, labelled = starts_and_ends(marks)
        on_blue = [mark for mark in labelled if overlap(self._extent(mark), ends[1].extent)]
        # A mark on the blue mention overrules the choice, which fades on the screen.
        labels = [mark.label for mark in on_blue if not starts] if on_blue else [choice or UNSURE]
        for mark in labelled:
            if starts or mark not in on_blue:
                extents = [ends[0].extent, *map(self._extent, starts)]
                self._read_link(extents, self._extent(mark), mark.label, mark.line)
        source, target = map(self._mentions.now, ends)
        for label in labels:
            if source and target and source != target:
                self._said.append(_Said((source, target), label, None))
            elif label not in _NO_LABEL:
                link = f"{self._name(ends[0])} → {label} → {self._name(ends[1])}"
                reason = f"{link} was given, but these are no longer two mentions."
                self.ask_again(reason, self._near([ends[0].extent], ends[1].extent), label)

    def _read_link(self, starts: Sequence[Extent], end: Extent, label: str, line: int) -> None:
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
            self._said.append(_Said((sources[0], targets[0]), label, line))
            return
        caption = {NO_LINK: "no link", UNSURE: "can't tell"}.get(label, label)
        reason = f"{quoted(shown, end)} was marked as {caption}, but {fault}."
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
        """By pair, its links, else its denial, else that it is open. Conflicts are left out."""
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

    def _guessed(self, said: Mapping[Pair, list[_Said]]) -> dict[Pair, list[_Said]]:
        """The links that the screen listed, but for those rejected from their other end."""
        rejected = {
            pair[::-1]
            for pair, own in said.items()
            if any(each.label in _NO_LABEL and each.line is not None for each in own)
        }
        guessed: dict[Pair, list[_Said]] = {}
        for *ends, link in edges_of(self._mentions.shown):
            source, target = map(self._mentions.now, ends)
            if not (link and source and target) or source == target:
                continue
            if any(map(self._mentions.is_marked_over, (source, target))):
                continue
            pair = pair_of(source, target)
            label = said[pair[::-1]][0].label if pair in rejected else link.label
            # A mention may have got another type since the link was guessed.
            if pair not in said and self._fit_the_schema((source, target), [label]):
                guessed.setdefault(pair, []).append(_Said((source, target), label, None))
        return guessed

    def _slips(self, said: Mapping[Pair, list[_Said]]) -> tuple[list[Slip], list[Ends]]:
        """A row for each pair that an unclear mark may be about, and that has no clear answer."""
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
        """A link confirms the guesses at its ends. "No link" does not."""
        answer = self._mentions.answer
        added = [
            replace(end, source="human", confidence=None, id=None)
            for end in {end for edge in edges if edge.link for end in edge[:2]}
            if self._mentions.is_confirmed_by_a_link(end)
        ]
        known = known_tokens(answer) | covered(answer, added)
        return partly_known(answer, in_text_order([*(answer.spans or ()), *added]), known)

    def _extent(self, mark: LineMark) -> Extent:
        return self._mentions.shown.extent_of(mark.words)

    def _name(self, mention: Span) -> str:
        return quoted(self._mentions.shown, mention.extent)


def _conflict(links: Sequence[_Said], denials: Sequence[_Said]) -> bool:
    """Whether the answers on one pair contradict each other.

    A pair can have two labels, each in a pale line of its own. And a corrected mention can make two
    rows about one pair: then a link counts for more than a denial.
    """
    two_labels = any(
        one.label != other.label and (one.line == other.line or one.line is None)
        for one, other in product(links, links)
    )
    return two_labels or any(
        link.line is not None or denial.line is not None for link, denial in product(links, denials)
    )
