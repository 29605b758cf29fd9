"""Reads one Label Studio task: its text, and the spans and links of each annotation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._data.codec import sentence_from_json, with_labels
from ls_partial_al._data.json_field import Field
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._formats import fields
from ls_partial_al._formats.documents import split_alike
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.label_studio.layout import META_KEY, SPAN_DETAILS, UNKNOWN_LABEL
from ls_partial_al._formats.locating import Locator
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Remarks

_LINK_KEYS = ("links", "links_complete", "no_links")


class Annotation(NamedTuple):
    """One annotation, and the text as it labels it."""

    # As Label Studio gave it, with its id, its annotator and its times.
    raw: Mapping[str, Any]
    document: Sentence


class Task(NamedTuple):
    """A task's text and its annotations."""

    # The whole text, unlabelled, with the task's id and its other data.
    document: Sentence
    # Without skips. The one that counts is last: a ground truth, or else the latest.
    annotations: list[Annotation]
    skips: int
    # Whether we wrote it from one sentence, so that it is not to be split.
    is_sentence: bool

    def split(self, language: str = "") -> list[list[Sentence]]:
        """The sentences without labels, and then the same ones for each annotation."""
        versions = [self.document, *(each.document for each in self.annotations)]
        return split_alike(versions, language=language)


def read_task(
    task: object,
    place: str,
    text_field: str | None = None,
    *,
    has_relations: bool = False,
    remarks: Remarks | None = None,
) -> Task:
    """Reads a task as the API or an export gives it.

    `has_relations` says that the project asks for them, so that none drawn means no link.
    """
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
    """What we put in the task's `meta` when we wrote it. Empty for anyone else's task."""
    meta = task.mapping().get("meta")
    own = meta.get(META_KEY) if isinstance(meta, dict) else None
    return own if isinstance(own, dict) else {}


def is_skip(annotation: Field) -> bool:
    """Whether the annotator skipped the task."""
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
        names = [name for name, value in data.mapping().items() if isinstance(value, str)]
        raise fields.unclear_text(names, text_field, task.place)
    id_name = str(own["id"]) if "id" in own else fields.id_field(data.mapping())
    id = data.mapping().get(id_name or "")
    if not isinstance(id, str | int) or isinstance(id, bool) or id == "":
        id_name, id = None, None if own else task.id_under("id")
    record = {"text": data[texts[0]].string(), "id": id, "tokens": own.get("tokens")}
    extra = fields.as_extra(data.mapping(), texts[0], id_name, is_sentence="tokens" in own)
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
                case {"value": {"start": int(start), "end": int(end), "text": str(quoted)}}:
                    if len(names) > 1 and is_region(result.value):
                        fit = [n for n in names if Locator(texts[n]).find([(start, end)], quoted)]
                        names = fit or names
    return names if len(names) == 1 else fields.text_fields(names, None)


def is_region(result: object) -> bool:
    """Whether the result labels a stretch of text, and is no choice for a task or a region."""
    if not isinstance(result, dict) or not isinstance(value := result.get("value"), dict):
        return False
    kind = str(result.get("type") or "labels").lower()
    return "start" in value and (kind.endswith("labels") or kind == "taxonomy")


def is_relation(result: object) -> bool:
    """Whether the result is a relation between two regions."""
    return isinstance(result, dict) and result.get("type") == "relation"


def labelled(
    bare: Sentence, results: Sequence[Field], links: Mapping[str, Any] | None, remarks: Remarks
) -> Sentence:
    """The text with one annotation's results as spans and links.

    `links` holds the keys of `jsonl` on the pairs with no relation. None says that they are
    unknown.
    """
    locator, ids = Locator(bare.text), UniqueNames()
    spans: list[dict[str, Any]] = []
    span_ids: dict[str, str] = {}
    unknown: list[Extent] = []
    for result in results:
        if not is_region(result.mapping()):
            if not is_relation(result.value):
                remarks.add("results that are no spans or relations left out", result.place)
            continue
        start, end = _extent(result["value"], locator, remarks)
        labels = _labels(result["value"])
        if not bare.tokens_in((start, end)) or start == end:
            remarks.add("regions of only white space left out", result.place)
        elif labels in ([], [UNKNOWN_LABEL]):
            unknown.append((start, end))
        else:
            region = result.id_under("id")
            for label in labels:
                span_id = ids.claim(f"s{len(spans) + 1}" if region is None else str(region))
                span_ids.setdefault(str(region), span_id)
                spans.append(
                    {"id": span_id, "start": start, "end": end, "label": label} | _details(result)
                )
    relations = [
        link for r in results if is_relation(r.value) for link in _links(r, span_ids, remarks)
    ]
    layers = {"spans": spans} | _link_layers(relations, links, set(span_ids.values()))
    sentence = with_labels(bare, layers)
    return _with_unknown(sentence, unknown) if unknown else sentence


def _extent(value: Field, locator: Locator, remarks: Remarks) -> Extent:
    if value.get("startOffset"):
        remedy = "Only regions of a <Text> tag can be read. Export those alone."
        raise value.error("is a region of HTML or of a dialogue", remedy)
    start, end = value["start"].integer(), value["end"].integer()
    quoted = value.mapping().get("text")
    quoted = quoted if isinstance(quoted, str) else None
    if found := locator.find([(start, end)], quoted):
        return found[0]
    # With granularity="word", the offsets grow to whole words, but the quote stays as dragged.
    if (
        quoted
        and 0 <= start < end <= len(locator.text)
        and quoted.strip() in locator.text[start:end]
    ):
        remarks.add("regions that quote only a part of their text; the offsets count", value.place)
        return start, end
    cause = f"runs from {start} to {end}, but the text has {len(locator.text)} characters"
    if quoted:
        cause = f"quotes {quoted[:40]!r}, but its offsets mark {locator.text[start:end][:40]!r}"
    remedy = "Correct the region. If it belongs to another field, name that with --text-field."
    raise value.error(cause, remedy)


def _labels(value: Field) -> list[str]:
    paths = ("/".join(step.label() for step in p.items()) for p in value.items_under("taxonomy"))
    labels = (label.label() for label in value.items_under("labels"))
    return [*dict.fromkeys(filter(None, [*labels, *paths]))]


def _details(result: Field) -> dict[str, Any]:
    match result.value:
        case {"meta": {**meta}} if isinstance(own := meta.get(META_KEY), dict):
            return {key: own[key] for key in SPAN_DETAILS if key in own}
    return {}


def _links(
    relation: Field, span_ids: Mapping[str, str], remarks: Remarks
) -> Iterator[dict[str, str]]:
    ends = [span_ids.get(str(relation[end].id())) for end in ("from_id", "to_id")]
    source, target = ends
    if source is None or target is None:
        remarks.add("relations left out, as an end is no labelled region", relation.place)
        return
    if not (labels := [label.label() for label in relation.items_under("labels")]):
        remarks.add(f"relations with no label, labelled {UNTYPED}", relation.place)
    direction = relation.mapping().get("direction")
    for label in labels or [UNTYPED]:
        if direction != "left":
            yield {"from": source, "to": target, "label": label}
        if direction in ("left", "bi"):
            yield {"from": target, "to": source, "label": label}


def _link_layers(
    relations: list[dict[str, str]], others: Mapping[str, Any] | None, span_ids: set[str]
) -> dict[str, Any]:
    layers = {"links": [] if relations else None} if others is None else dict(others)
    if relations or layers.get("links") is not None:
        layers["links"] = relations
    # The task may have been edited since these were noted.
    linked = [[link["from"], link["to"]] for link in relations]
    if isinstance(pairs := layers.get("no_links"), list):
        layers["no_links"] = [
            pair
            for pair in pairs
            if isinstance(pair, list) and span_ids.issuperset(map(str, pair)) and pair not in linked
        ]
    return layers


def _with_unknown(sentence: Sentence, extents: Sequence[Extent]) -> Sentence:
    sentence = sentence.split_at(edge for extent in extents for edge in extent)
    unknown = frozenset(token for extent in extents for token in sentence.tokens_in(extent))
    return replace(sentence, unknown_tokens=unknown)
