"""What the boxes that an annotator left on a sentence say of its mentions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Extent, Sentence, Span, overlap
from ls_partial_al._edits.base import GUESS_MARK, OUTSIDE, QUESTION, UNSURE, Box, Edits
from ls_partial_al._edits.nesting import with_groups_answered
from ls_partial_al._edits.reading import UNPLACED, Reading, Slip, quoted, with_slips
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.spans.stage import SpanStage
from ls_partial_al._tasks.spans.task import beside, with_open_inside


def shown_boxes(request: Request, has_links: bool = False, nested: bool = False) -> list[Box]:
    """Makes the boxes that show a request: its questions on mentions first, then the pre-fills.

    A request with links holds every mention, so those under a question are left out.
    """
    questions = [question for question in request.questions if len(question.extents) == 1]
    asked = [question.extents[0] for question in questions]
    spans = beside(request.sentence.spans or (), asked if has_links else (), nested)
    boxes = [
        Box(f"q{n}", q.extents[0], QUESTION, guess=type_of(q, q.guess) if q.guess else None)
        for n, q in enumerate(questions)
    ]
    for n, span in enumerate(spans):
        mark = GUESS_MARK if request.in_full or span.source == "model" else ""
        boxes.append(Box(f"g{n}", span.extent, mark + full_label(span)))
    return [
        replace(box, is_nested=sum(overlap(box.extent, other.extent) for other in boxes) > 1)
        for box in boxes
    ]


def type_of(question: Question, candidate: Candidate) -> str:
    """Names a candidate for a mention as a box's label."""
    prefix = TRIGGER if question.stage == STAGE_OF["trigger"] else ""
    return prefix + candidate.label if candidate.label else OUTSIDE


def read_spans(request: Request, edits: Edits, nested: bool) -> Reading:
    """Reads the edits of a request for entities."""
    answer, slips = read_boxes(request, edits, SpanStage.name, SpanStage.name, nested)
    asked = [question.extents[0] for slip in slips for question in slip.questions]
    others = beside(answer.spans or (), asked, nested)
    shown = replace(answer, spans=tuple(others)) if answer.spans else answer
    return with_slips(answer, request, shown, slips)


def read_boxes(
    request: Request, edits: Edits, entity_stage: str, trigger_stage: str, nested: bool
) -> tuple[Sentence, list[Slip]]:
    """Reads the mentions, with their labels as the boxes have them. The stages ask about slips."""
    sentence, sent = request.sentence.unlabelled(), edits.shown
    boxes = [box for box in edits.boxes if not box.is_foreign]
    if edits.has_unplaced_box:
        # It may have been one of ours, so none is taken as deleted and nothing as vouched for.
        kept = [box for box in sent if box.id in {each.id for each in boxes}]
        boxes = with_groups_answered(kept, boxes) if nested else boxes
        return _answer(sentence, kept, boxes, False, nested), [UNPLACED]
    drawn = [box for box in edits.boxes if box.id not in {each.id for each in sent}]
    slips = [
        Slip(
            f"{quoted(sentence, extent)} was marked with more than one label.",
            (Question(trigger_stage if is_trigger else entity_stage, (extent,)),),
        )
        for extent, is_trigger in _marked_twice(sentence.text, drawn)
    ]
    if nested:
        boxes = with_groups_answered(sent, boxes)
    if request.in_full:
        sent, boxes = _guesses_as_questions(sent, boxes, edits.all_right)
    return _answer(sentence, sent, boxes, request.in_full or edits.all_right, nested), slips


def _guesses_as_questions(
    shown: Sequence[Box], boxes: Sequence[Box], all_right: bool
) -> tuple[list[Box], list[Box]]:
    """Turns each guess that nobody touched or vouched for into a question: it says as little."""
    by_id = {box.id: box for box in shown}
    sent, returned = [], []
    for box in boxes:
        if guess := by_id.get(box.id):
            is_left = box.extent == guess.extent and box.label.startswith(GUESS_MARK)
            sent.append(box if is_left and all_right else replace(guess, label=QUESTION))
            box = sent[-1] if is_left else box
        returned.append(box)
    return sent, returned


def _answer(
    sentence: Sentence, sent: Sequence[Box], returned: Sequence[Box], in_full: bool, nested: bool
) -> Sentence:
    """Compares the boxes that came back with those sent. `in_full` vouches for all that stands."""
    # By place and label, not by id: a copy of a guess is still the guess.
    as_sent = {(box.extent, box.label): box for box in sent}
    returned = [
        as_sent.get((b.extent, b.label), b) if b.label.startswith((GUESS_MARK, QUESTION)) else b
        for b in returned
    ]
    own_ids = {box.id for box in sent}
    ours = [box for box in returned if box.id in own_ids]
    drawn = [box for box in returned if box.id not in own_ids]
    replaced = [box for box in ours if not nested and _is_replaced(box, ours, drawn)]

    # Whoever marks the very same text again has most likely changed their mind.
    latest = {_place(box, sentence.text): box for box in drawn}.values()
    standing = [*(box for box in ours if box not in replaced), *latest]
    untouched = [box for box in standing if box in sent]
    made = [_trimmed(box, sentence.text) for box in standing if box not in sent]
    made = [box for box in made if box.extent[0] < box.extent[1]]
    entities = [box for box in (*made, *(untouched if in_full else ())) if box.is_entity]
    sentence = _fitted(sentence, made)

    def tokens(boxes: Iterable[Box]) -> set[int]:
        return {n for box in boxes for n in sentence.tokens_in(box.extent)}

    # Each of our boxes whose text the person ruled on: deleted, or given other borders.
    kept_ids, entity_ids = ({box.id for box in boxes} for boxes in (ours, entities))
    settled = [box for box in sent if box.id not in kept_ids or box.id in entity_ids]
    settled += [box for box in replaced if _overlaps(box, entities)]
    denied = tokens(box for box in made if box.label == OUTSIDE)
    open_boxes = [box for box in (*made, *untouched) if box.label in (QUESTION, UNSURE)]
    # "Can't tell" on a piece of a box leaves all of that box open.
    open_boxes += [box for box in replaced if _overlaps(box, open_boxes)]

    spans = {
        Span(*sentence.extent_of(covered), box.label.removeprefix(GUESS_MARK))
        for box in entities
        if (covered := sentence.tokens_in(box.extent))
    }
    if nested:
        spans = {with_open_inside(span, [box.extent for box in open_boxes]) for span in spans}
    everything = set(range(len(sentence.tokens)))
    ruled_on = everything if in_full else tokens(settled) - tokens(untouched)
    known = ruled_on - tokens(open_boxes) | denied | tokens(entities)
    if not known:
        return sentence
    return replace(
        sentence,
        spans=tuple(sorted(spans, key=lambda span: (span.start, -span.end, span.label))),
        unknown_tokens=frozenset(everything - known),
    )


def _marked_twice(text: str, drawn: Sequence[Box]) -> list[tuple[Extent, bool]]:
    """Finds the places where the very same text was given different labels."""
    labels: dict[tuple[Extent, bool], set[str]] = {}
    for box in drawn:
        if text[slice(*box.extent)].strip():
            labels.setdefault(_place(box, text), set()).add(box.label)
    return [place for place, own in labels.items() if len(own) > 1]


def _place(box: Box, text: str) -> tuple[Extent, bool]:
    """The text that a box is on, and whether it is a trigger, which may be an entity too."""
    return _trimmed(box, text).extent, box.label.startswith(TRIGGER)


def _is_replaced(own: Box, ours: Sequence[Box], drawn: Sequence[Box]) -> bool:
    """Whether a shown box gives way: to a drawn one that touches it, or one stretched over it."""
    touching = [box for box in drawn if overlap(own.extent, box.extent)]
    if own.allows_nesting and own.is_entity and not own.label.startswith(GUESS_MARK):
        return not all(_nests(own, box) for box in touching)
    around = [b for b in ours if b.id != own.id and _holds(b.extent, own.extent)]
    # Of two on the very same text, the later stays.
    around = [b for b in around if b.extent != own.extent or ours.index(b) > ours.index(own)]
    return bool(touching or (around and not own.is_nested))


def _nests(one: Box, other: Box) -> bool:
    is_inside = _holds(one.extent, other.extent) != _holds(other.extent, one.extent)
    return is_inside and other.is_entity and one.label != other.label


def _holds(outer: Extent, inner: Extent) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _overlaps(box: Box, others: Iterable[Box]) -> bool:
    return any(overlap(box.extent, other.extent) for other in others)


def _trimmed(box: Box, text: str) -> Box:
    start, end = box.extent
    marked = text[start:end]
    return replace(box, extent=(end - len(marked.lstrip()), start + len(marked.rstrip())))


def _fitted(sentence: Sentence, boxes: Sequence[Box]) -> Sentence:
    """Splits tokens at the boxes' borders: people select text, not tokens."""
    sentence = sentence.split_at(offset for box in boxes for offset in box.extent)
    for box in boxes:
        if not sentence.tokens_in(box.extent):
            sentence = sentence.sharing_tokens([box.extent])
    return sentence
