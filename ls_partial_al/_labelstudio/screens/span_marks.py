"""What a person meant by the regions that they left on a sentence.

`spans.css` hides the regions that are dropped here, so a change to one needs the other.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.sentence import Extent, Sentence, Span, overlap
from ls_partial_al._labelstudio.screens.controls import UNSURE
from ls_partial_al._labelstudio.screens.span_config import (
    GUESS_MARK,
    NESTED_ID,
    OUTSIDE,
    QUESTION,
    is_old_id,
)


@dataclass(frozen=True)
class Mark:
    id: str
    extent: Extent
    label: str

    @property
    def is_entity(self) -> bool:
        return self.label not in (QUESTION, OUTSIDE, UNSURE)


def answer_from_marks(
    sentence: Sentence, sent: Sequence[Mark], returned: Sequence[Mark], in_full: bool
) -> Sentence:
    """Compares the regions that came back with those sent. Label Studio's flags play no part.

    `in_full` vouches for all that was left as it stood.
    """
    # By place and label, not by id: a copy of a guess is still the guess.
    as_sent = {(mark.extent, mark.label): mark for mark in sent}
    returned = [
        as_sent.get((m.extent, m.label), m) if m.label.startswith((GUESS_MARK, QUESTION)) else m
        for m in returned
    ]
    own_ids = {mark.id for mark in sent}
    ours = [mark for mark in returned if mark.id in own_ids]
    drawn = [mark for mark in returned if mark.id not in own_ids]
    replaced = [mark for mark in ours if _is_replaced(mark, ours, drawn)]

    # Whoever marks the very same text again has most likely changed their mind.
    latest = {_place(mark, sentence.text): mark for mark in drawn}.values()
    standing = [*(mark for mark in ours if mark not in replaced), *latest]
    untouched = [mark for mark in standing if mark in sent]
    made = [_trimmed(mark, sentence.text) for mark in standing if mark not in sent]
    made = [mark for mark in made if mark.extent[0] < mark.extent[1]]
    entities = [mark for mark in (*made, *(untouched if in_full else ())) if mark.is_entity]
    sentence = _fitted(sentence, made)

    def tokens(marks: Iterable[Mark]) -> set[int]:
        return {n for mark in marks for n in sentence.tokens_in(mark.extent)}

    # Each of our regions whose text the person ruled on: deleted, or given other borders.
    kept_ids, entity_ids = ({mark.id for mark in marks} for marks in (ours, entities))
    settled = [mark for mark in sent if mark.id not in kept_ids or mark.id in entity_ids]
    settled += [mark for mark in replaced if _overlaps(mark, entities)]
    denied = tokens(mark for mark in made if mark.label == OUTSIDE)
    open_marks = [mark for mark in (*made, *untouched) if mark.label in (QUESTION, UNSURE)]
    # "Can't tell" on a piece of a region leaves all of that region open.
    open_marks += [mark for mark in replaced if _overlaps(mark, open_marks)]

    spans = {
        Span(*sentence.extent_of(covered), mark.label.removeprefix(GUESS_MARK))
        for mark in entities
        if (covered := sentence.tokens_in(mark.extent))
    }
    everything = set(range(len(sentence.tokens)))
    ruled_on = everything if in_full else tokens(settled) - tokens(untouched)
    known = ruled_on - tokens(open_marks) | denied | tokens(entities)
    if not known:
        return sentence
    return replace(
        sentence,
        spans=tuple(sorted(spans, key=lambda span: (span.start, -span.end, span.label))),
        unknown_tokens=frozenset(everything - known),
    )


def marked_twice(text: str, drawn: Sequence[Mark]) -> list[list[Mark]]:
    """The groups of marks that give the very same text different labels. The screen shows all."""
    groups: dict[tuple[Extent, bool], dict[str, Mark]] = {}
    for mark in drawn:
        if text[slice(*mark.extent)].strip():
            groups.setdefault(_place(mark, text), {})[mark.label] = _trimmed(mark, text)
    return [[*group.values()] for group in groups.values() if len(group) > 1]


def _place(mark: Mark, text: str) -> tuple[Extent, bool]:
    """A trigger may be an entity too."""
    return _trimmed(mark, text).extent, mark.label.startswith(TRIGGER)


def _is_replaced(own: Mark, ours: Sequence[Mark], drawn: Sequence[Mark]) -> bool:
    """One of our regions gives way to a mark that touches it, and to a box stretched over it."""
    touching = [mark for mark in drawn if overlap(own.extent, mark.extent)]
    if is_old_id(own.id) and own.is_entity and not own.label.startswith(GUESS_MARK):
        # Its screen went on showing it, so another label that nests with it leaves it standing.
        return not all(_nests(own, mark) for mark in touching)
    around = [m for m in ours if m.id != own.id and _holds(m.extent, own.extent)]
    # Of two on the very same text, the later stays.
    around = [m for m in around if m.extent != own.extent or ours.index(m) > ours.index(own)]
    return bool(touching or (around and not own.id.endswith(NESTED_ID)))


def _nests(one: Mark, other: Mark) -> bool:
    is_inside = _holds(one.extent, other.extent) != _holds(other.extent, one.extent)
    return is_inside and other.is_entity and one.label != other.label


def _holds(outer: Extent, inner: Extent) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _overlaps(mark: Mark, others: Iterable[Mark]) -> bool:
    return any(overlap(mark.extent, other.extent) for other in others)


def _trimmed(mark: Mark, text: str) -> Mark:
    start, end = mark.extent
    marked = text[start:end]
    return replace(mark, extent=(end - len(marked.lstrip()), start + len(marked.rstrip())))


def _fitted(sentence: Sentence, marks: Sequence[Mark]) -> Sentence:
    """Splits tokens at the marks' borders: people select text, not tokens."""
    sentence = sentence.split_at(offset for mark in marks for offset in mark.extent)
    for mark in marks:
        if not sentence.tokens_in(mark.extent):
            sentence = sentence.sharing_tokens([mark.extent])
    return sentence
