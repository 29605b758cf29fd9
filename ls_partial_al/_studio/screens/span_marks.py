"""What a person meant by the regions that they left on a sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ls_partial_al._records.sentence import Extent, Sentence, Span, overlap
from ls_partial_al._settings import TRIGGER
from ls_partial_al._studio.screens.controls import UNSURE
from ls_partial_al._studio.screens.span_config import GUESS_MARK, OUTSIDE, QUESTION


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
    """`in_full` vouches for all that was left as it stood. Label Studio's flags play no part."""
    # By place and label, not by id: a copy of a guess is still the guess.
    as_sent = {(mark.extent, mark.label): mark for mark in sent}
    returned = [as_sent.get((mark.extent, mark.label), mark) for mark in returned]
    untouched = [mark for mark in returned if mark in sent]
    own_ids = {mark.id for mark in sent}
    changed = [_trimmed(mark, sentence.text) for mark in returned if mark not in sent]
    changed = [mark for mark in changed if mark.extent[0] < mark.extent[1]]
    # Whoever marks the very same text again has changed their mind. A trigger may be an entity too.
    fresh = (m for m in changed if m.id not in own_ids and m.label != QUESTION)
    drawn = [*{(m.extent, m.label.startswith(TRIGGER)): m for m in fresh}.values()]
    made = [m for m in changed if m.id in own_ids or m.label == QUESTION or m in drawn]

    replaced = [m for m in (*untouched, *made) if m.id in own_ids and _is_replaced(m, drawn)]
    # Nothing nests with a mere guess: any entity or doubt that touches it replaces it.
    overruling = [mark for mark in made if mark.label not in (QUESTION, OUTSIDE)]
    replaced += [mark for mark in untouched if _overlaps(mark, overruling)]
    standing = [mark for mark in (*made, *untouched) if mark not in replaced]
    entities = [m for m in standing if m.is_entity and (in_full or m not in untouched)]

    sentence = _fitted(sentence, made)

    def tokens(marks: Iterable[Mark]) -> set[int]:
        return {n for mark in marks for n in sentence.tokens_in(mark.extent)}

    # Each of our regions whose text the person ruled on: deleted, or given other borders.
    kept_ids = {mark.id for mark in returned}
    settled = [m for m in sent if m.id not in kept_ids or m.id in {e.id for e in entities}]
    settled += [mark for mark in replaced if mark.label != UNSURE and _overlaps(mark, entities)]
    denied = tokens(mark for mark in standing if mark.label == OUTSIDE)
    undecided = tokens(m for m in standing if m.label in (QUESTION, UNSURE))
    # "Can't tell" on a piece of a region leaves all of that region open.
    unsure = [mark for mark in made if mark.label == UNSURE]
    undecided |= tokens(m for m in replaced if m.label == UNSURE or _overlaps(m, unsure))
    undecided |= tokens(m for m in replaced if m.label == QUESTION and m not in settled)

    spans = {
        Span(*sentence.extent_of(covered), mark.label.removeprefix(GUESS_MARK))
        for mark in entities
        if (covered := _without_edges(sentence.tokens_in(mark.extent), denied, mark in drawn))
    }
    everything = set(range(len(sentence.tokens)))
    known = (everything if in_full else tokens(settled)) - undecided | denied | tokens(entities)
    if not known:
        return sentence
    return replace(
        sentence,
        spans=tuple(sorted(spans, key=lambda span: (span.start, -span.end, span.label))),
        unknown_tokens=frozenset(everything - known),
    )


def _is_replaced(own: Mark, drawn: Sequence[Mark]) -> bool:
    """A labelled region survives only what nests with it under another label, or trims it."""
    for mark in drawn:
        if not overlap(own.extent, mark.extent):
            continue
        inside, around = _holds(own.extent, mark.extent), _holds(mark.extent, own.extent)
        if not own.is_entity:
            if mark.is_entity or around:
                return True
        elif not mark.is_entity:
            if around:
                return True
        elif inside == around or mark.label.lstrip(GUESS_MARK) == own.label.lstrip(GUESS_MARK):
            return True
    return False


def _holds(outer: Extent, inner: Extent) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _overlaps(mark: Mark, others: Iterable[Mark]) -> bool:
    return any(overlap(mark.extent, other.extent) for other in others)


def _trimmed(mark: Mark, text: str) -> Mark:
    start, end = mark.extent
    marked = text[start:end]
    return replace(mark, extent=(end - len(marked.lstrip()), start + len(marked.rstrip())))


def _fitted(sentence: Sentence, marks: Sequence[Mark]) -> Sentence:
    """People select text, not tokens: the tokens give way."""
    sentence = sentence.split_at(offset for mark in marks for offset in mark.extent)
    for mark in marks:
        if not sentence.tokens_in(mark.extent):
            sentence = sentence.sharing_tokens([mark.extent])
    return sentence


def _without_edges(covered: range, denied: set[int], is_drawn: bool) -> range:
    """ "Not an entity" on the edge of one of our regions trims it. What was drawn stays whole."""
    kept = [n for n in covered if is_drawn or n not in denied]
    return range(kept[0], kept[-1] + 1) if kept else range(0)
