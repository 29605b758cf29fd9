"""From one task to its text and its annotations."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._data.codec import SENTENCE_KEYS, sentence_from_json
from ls_partial_al._data.json_field import Field
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import fields
from ls_partial_al._formats.documents import split_alike
from ls_partial_al._formats.label_studio.layout import META_KEY
from ls_partial_al._formats.label_studio.results import is_region, labelled
from ls_partial_al._formats.locating import Locator
from ls_partial_al._formats.reading import Remarks

_LINK_KEYS = ("links", "links_complete", "no_links")


class Annotation(NamedTuple):
    # As Label Studio gave it, with its id, its annotator and its times.
    raw: Mapping[str, Any]
    document: Sentence


class Task(NamedTuple):
    # The whole text, unlabelled, with the task's id and its other data.
    document: Sentence
    # Without skips. The one that counts is last: a ground truth, or else the latest.
    annotations: list[Annotation]
    skips: int
    # Whether we wrote it from one sentence, so that it is not to be split.
    is_sentence: bool

    def split(self) -> list[list[Sentence]]:
        """The sentences without labels, and then the same ones for each annotation."""
        return split_alike([self.document, *(each.document for each in self.annotations)])


def read_task(
    task: object,
    place: str,
    text_field: str | None = None,
    *,
    has_relations: bool = False,
    remarks: Remarks | None = None,
) -> Task:
    """`has_relations` says that the project asks for them, so that none drawn means no link."""
    record, remarks = Field(task, place), remarks or Remarks()
    own = own_meta(record)
    document = _document(record, own, text_field)
    links = {key: own[key] for key in _LINK_KEYS if key in own} or None
    if has_relations and not own:
        links = {"links": []}
    given = record.items_under("annotations", "completions")
    answered = [each for each in given if not is_skip(each)]
    kept = [each for each in answered if not is_copied_prediction(each.mapping())]
    if len(kept) < len(answered):
        remarks.add("predictions turned into annotations in bulk, which are left out", place)
    annotations = [
        Annotation(each.value, labelled(document, each.items_under("result"), links, remarks))
        for each in sorted(kept, key=_rank)
    ]
    return Task(document, annotations, len(given) - len(answered), "tokens" in own)


def own_meta(task: Field) -> dict[str, Any]:
    meta = task.mapping().get("meta")
    own = meta.get(META_KEY) if isinstance(meta, dict) else None
    return own if isinstance(own, dict) else {}


def is_skip(annotation: Field) -> bool:
    return any(annotation.mapping().get(key) for key in ("was_cancelled", "skipped"))


def is_copied_prediction(annotation: Mapping[str, Any]) -> bool:
    """Whether "Create Annotations From Predictions" made it, and nobody has saved it since.

    To submit or update one notes who did, and the editor notes the time too.
    """
    is_untouched = annotation.get("updated_by", "") is None and annotation.get("lead_time") is None
    return bool(annotation.get("parent_prediction")) and is_untouched


def _rank(annotation: Field) -> tuple[bool, str]:
    raw = annotation.mapping()
    return bool(raw.get("ground_truth")), str(raw.get("updated_at") or raw.get("created_at") or "")


def _document(task: Field, own: Mapping[str, Any], text_field: str | None) -> Sentence:
    data = task["data"]
    texts = text_names(task, text_field)
    if len(texts) != 1:
        raise fields.unclear_text(data.mapping(), text_field, task.place)
    id_name = str(own["id"]) if "id" in own else fields.id_field(data.mapping())
    id = data.mapping().get(id_name or "")
    if not isinstance(id, str | int) or isinstance(id, bool) or id == "":
        id_name, id = None, None if own else task.id_under("id")
    record = {"text": data[texts[0]].string(), "id": id, "tokens": own.get("tokens")}
    extra = fields.as_extra(data.mapping(), texts[0], id_name)
    if "tokens" in own:
        # A sentence's place in its document is among its data.
        extra = fields.as_extra(data.mapping(), texts[0], id_name, taken=SENTENCE_KEYS)
    return replace(sentence_from_json(record, task.place), extra=extra)


def text_names(task: Field, wanted: str | None) -> list[str]:
    """The fields that may hold the text. The regions' quotes tell best."""
    texts = {key: value for key, value in task["data"].mapping().items() if isinstance(value, str)}
    if (own := own_meta(task).get("text")) in list(texts):
        return [str(own)]
    if wanted is not None or len(texts) == 1:
        return list(texts) if wanted is None else fields.text_fields(texts, wanted)
    names = list(texts)
    for annotation in task.items_under("annotations", "completions"):
        for result in annotation.items_under("result"):
            match result.value:
                case {"value": {"start": int(start), "end": int(end), "text": str(quoted)}} if len(
                    names
                ) > 1 and is_region(result.value):
                    names = [
                        n for n in names if Locator(texts[n]).find([(start, end)], quoted)
                    ] or names
    return names if len(names) == 1 else fields.text_fields(names, None)
