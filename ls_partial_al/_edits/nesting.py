"""What edits mean where mentions may nest: boxes that overlap are answered together.

An answer lists every mention on the words that it covers, so it cannot hold one box of such a group
and leave the others unknown.
"""

from collections.abc import Iterator, Sequence

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.sentence import cannot_nest, overlap
from ls_partial_al._edits.base import GUESS_MARK, QUESTION, UNSURE, Box


def with_groups_answered(shown: Sequence[Box], boxes: Sequence[Box]) -> list[Box]:
    """The boxes, with what is left of each edited group as if the annotator had drawn it.

    A question without an answer stays open. "Can't tell" on one box leaves the guesses open too.
    """
    shown_ids, as_shown = {box.id for box in shown}, {(box.extent, box.label) for box in shown}

    def is_left(box: Box) -> bool:
        # By place and label, since a copy of a guess is still the guess.
        is_ours = box.id in shown_ids or box.label.startswith((GUESS_MARK, QUESTION))
        return is_ours and (box.extent, box.label) in as_shown

    def gives_way(box: Box) -> bool:
        drawn = (b for b in boxes if b.id not in shown_ids and not is_left(b))
        if is_left(box):
            moved = (b for b in boxes if b.id in shown_ids and b.is_entity and not is_left(b))
            return any(_replaces(other, box) for other in (*drawn, *moved))
        return box.id in shown_ids and any(_replaces(other, box) for other in drawn)

    left = {(box.extent, box.label) for box in boxes if is_left(box)}
    changed = [box for box in shown if (box.extent, box.label) not in left]
    changed += [box for box in boxes if not is_left(box)]
    groups = list(_groups([*shown, *boxes]))
    result = []
    for box in boxes:
        group = next(group for group in groups if box in group)
        if not any(other in group for other in changed):
            result.append(box)
        elif not gives_way(box):
            is_open = is_left(box) and any(other.label == UNSURE for other in group)
            label = UNSURE if is_open else box.label.removeprefix(GUESS_MARK)
            result.append(box if label == QUESTION else Box(f"{box.id}/own", box.extent, label))
    return result


def _replaces(new: Box, old: Box) -> bool:
    """Whether the two cannot both stand. A mark that is no mention is about all on its words."""
    if not new.is_entity:
        return overlap(new.extent, old.extent)
    kinds = {box.label.removeprefix(GUESS_MARK).startswith(TRIGGER) for box in (new, old)}
    return cannot_nest(new.extent, old.extent) and (len(kinds) == 1 or not old.is_entity)


def _groups(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    """The runs of boxes that overlap."""
    group: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.extent):
        if group and box.extent[0] >= max(other.extent[1] for other in group):
            yield group
            group = []
        group.append(box)
    yield group
