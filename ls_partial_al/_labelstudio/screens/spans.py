"""The span screen: a request as regions, and an annotation's regions as boxes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Extent
from ls_partial_al._edits.base import GUESS_MARK, QUESTION, Box, Edits
from ls_partial_al._edits.spans import shown_boxes
from ls_partial_al._labelstudio.screens import span_config as config
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.controls import (
    ALL_RIGHT,
    Result,
    choice,
    is_chosen,
    notes_on,
    offered,
)

# The ids of the first release's regions, which had no prefix.
_OLD_ID = re.compile(r"[qg]\d+")


class SpanScreen(Screen):
    """The screen for entities: questions and guesses are regions of the text."""

    goes_by_text = True
    # The tag that the config's "all is right" belongs to.
    _all_right_to = config.TEXT_OBJECT

    def label_config(self) -> str:
        """Makes the config with one text, and a key for each label."""
        return config.span_config(self._schema.labels, self._schema.nested)

    def is_own(self, label_config: str) -> bool:
        """Whether a config has the hidden control that tells a screen with questions."""
        return config.WITH_QUESTIONS[1] in offered(label_config, config.WITH_QUESTIONS[0])

    def is_current(self, label_config: str) -> bool:
        """Whether a config is this release's, and shows nested boxes as they are read."""
        is_nested = config.NESTED_RULE in label_config
        return super().is_current(label_config) and is_nested == self._schema.nested

    def missing_labels(self, label_config: str) -> list[str]:
        """Lists the types of entity that a config does not offer."""
        return missing_types(label_config, self._schema.labels)

    def data(self, request: Request) -> dict[str, Any]:
        """Gives the text, and the banner's note if there is one."""
        note = " ".join(notes_on(request))
        return {"text": request.sentence.text} | ({config.REASON_FIELD: note} if note else {})

    def result(self, request: Request) -> Result:
        """Makes a region of each question and pre-fill. Alt+. goes through them in this order."""
        return _regions(self._sent(request), request)

    def had_questions(self, result: Result) -> bool:
        """Whether the hidden choice that our prediction set came back."""
        return is_chosen(result, *config.WITH_QUESTIONS)

    def edits(self, result: Result, request: Request, from_prediction: bool) -> Edits:
        """Gives the regions as boxes. Label Studio's flags for what was edited play no part."""
        regions = [item for item in result if item.get("type") == "labels"]
        boxes = [box for item in regions if (box := _box(item, request.sentence.text))]
        shown = self._sent(request, boxes)
        kept_ours = not {box.id for box in shown}.isdisjoint(box.id for box in boxes)
        has_arrived = request.in_full or from_prediction or kept_ours or self.had_questions(result)
        # If our regions never reached the screen, their absence is no deletion. Nor is the rest
        # taken as O: a script that sends only what it adds looks just the same.
        if shown and not has_arrived:
            foreign = {item.get("id") for item in result if item.get("origin") == "prediction"}
            shown, boxes = [], [replace(box, is_foreign=box.id in foreign) for box in boxes]
        all_right, is_unplaced = is_chosen(result, *ALL_RIGHT), len(boxes) < len(regions)
        return Edits(shown, boxes, all_right=all_right, has_unplaced_box=is_unplaced)

    def written(self, edits: Edits, request: Request) -> Result:
        """Makes a region of each box. One that was shown gets the id that its task gave it."""
        sent = dict(zip(edits.shown, self._sent(request), strict=True))
        result = _regions([sent.get(box, box) for box in edits.boxes], request)
        return [*result, choice(*ALL_RIGHT, self._all_right_to)] if edits.all_right else result

    def _sent(self, request: Request, returned: Sequence[Box] = ()) -> list[Box]:
        """The boxes that a task showed. The ids in `returned` tell which release sent it."""
        has_links = self._schema.task != "ner"
        boxes = shown_boxes(request, has_links, self._schema.nested)
        if request.in_full:
            sent = [Box(guess_id(box.extent), box.extent, box.label) for box in boxes]
            return sent + _guesses_among([b for b in returned if b.id not in {s.id for s in sent}])
        if not any(_OLD_ID.fullmatch(box.id) for box in returned):
            return [replace(box, id=config.region_id(box), guess=None) for box in boxes]
        # Under those ids, the entity screen showed a person's earlier answers grey too.
        labels = (b.label if has_links or not b.is_entity else _grey(b.label) for b in boxes)
        return [
            Box(box.id, box.extent, label, allows_nesting=True)
            for box, label in zip(boxes, labels, strict=True)
        ]


def missing_types(label_config: str, types: Iterable[str]) -> list[str]:
    """Lists the types of mention that a config cannot show both as an answer and as a guess."""
    shown = offered(label_config, config.LABELS_CONTROL)
    return [label for label in types if not {label, GUESS_MARK + label} <= shown]


def region(region_id: str, extent: Extent, text: str, label: str) -> dict[str, Any]:
    """Makes one labelled region of a result. `text` is what the extent holds."""
    value = {"start": extent[0], "end": extent[1], "text": text, "labels": [label]}
    names = {"from_name": config.LABELS_CONTROL, "to_name": config.TEXT_OBJECT}
    return {"id": region_id, **names, "type": "labels", "value": value}


def guess_id(extent: Extent) -> str:
    """Names a guess by its place, which tells if it was moved, even on a task with no request."""
    return f"guess-{extent[0]}-{extent[1]}"


def _guesses_among(boxes: Sequence[Box]) -> list[Box]:
    """The guesses that `/predict` made for a task with no request, where their ids place them."""
    return [
        Box(box.id, (int(at[1]), int(at[2])), box.label if box.label[0] == GUESS_MARK else QUESTION)
        for box in boxes
        if (at := re.fullmatch(r"guess-(\d+)-(\d+)", box.id))
    ]


def _grey(label: str) -> str:
    return GUESS_MARK + label.removeprefix(GUESS_MARK)


def _regions(boxes: Iterable[Box], request: Request) -> Result:
    text = request.sentence.text
    regions = [region(box.id, box.extent, text[slice(*box.extent)], box.label) for box in boxes]
    if request.in_full:
        return regions
    return [*regions, choice(*config.WITH_QUESTIONS, config.TEXT_OBJECT)]


def _box(item: dict[str, Any], text: str) -> Box | None:
    """Translates a region, unless it lacks a label or a place in the text."""
    match item.get("value"):
        case {"start": int(start), "end": int(end), "labels": [str(label), *_]} if (
            0 <= start <= end <= len(text) and label.strip(GUESS_MARK).strip()
        ):
            name = str(item.get("id"))
            # The first release's screen went on showing a region under a mark that nests with it.
            is_old = bool(_OLD_ID.fullmatch(name))
            return Box(name, (start, end), label, name.endswith(config.NESTED_ID), is_old)
    return None
