"""Reads and writes Prodigy's JSON lines, as `db-out` gives them and `db-in` takes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS, sentence_from_json, with_labels
from ls_partial_al._data.json_field import Field, without, without_nulls
from ls_partial_al._data.sentence import Extent, Sentence, Span
from ls_partial_al._formats import fields, jsonl
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_unknowns
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_line, records
from ls_partial_al._formats.reading import Reading, Remarks

_ANSWERS = ("accept", "reject", "ignore")
# The last two describe one question, and would be untrue of a later answer.
_READ_KEYS = ("id", "text", "tokens", "spans", "relations", "answer", "_view_id", "_task_hash")
# These interfaces ask only whether the shown spans are right.
_YES_OR_NO = ("ner", "spans", "pos")
_MANUAL = ("ner_manual", "spans_manual", "relations")


def is_example(record: Mapping[str, Any]) -> bool:
    """Whether the record has Prodigy's answer, hashes or token objects."""
    match record.get("tokens"):
        case [{"start": _, "end": _}, *_]:
            return True
    has_marks = not record.keys().isdisjoint(("_input_hash", "_task_hash", "_view_id"))
    return has_marks or record.get("answer") in _ANSWERS


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a sentence from each example. Only an accepted one is labelled."""
    sentences = (_sentence(record, reading.remarks) for record in records(file))
    return jsonl.with_warnings(sentences, only_lists_are_labels=True)


def _sentence(record: Field, remarks: Remarks) -> Sentence:
    text = record["text"].string()
    tokens = [(t["start"].integer(), t["end"].integer()) for t in record.items_under("tokens")]
    # spaCy makes tokens of line ends and of second spaces.
    words = [[s, e] for s, e in tokens if text[s:e].strip() or not 0 <= s <= e <= len(text)]
    plain = {"id": record.id_under("id"), "text": text, "tokens": words or None}
    extra = fields.set_apart(record.without(_READ_KEYS), (*SENTENCE_KEYS, "format_version"))
    bare = replace(sentence_from_json(plain, record.place), extra=extra)
    answer = record.optional("answer", lambda field: field.one_of(*_ANSWERS))
    if answer in ("reject", "ignore"):
        done = "rejected" if answer == "reject" else "ignored"
        remarks.add(f"{done} examples, read as unlabelled", record.place)
        return bare
    view = record.mapping().get("_view_id")
    if not (record.get("spans", "relations") or (answer and view in _MANUAL)):
        return bare
    if not record.items_under("spans") and any(map(_is_root, record.items_under("relations"))):
        return _with_tree(bare, record.items_under("relations"), tokens)
    spans = record.items_under("spans")
    accepted = [span for span in spans if span.mapping().get("answer") in (None, "accept")]
    sentence = with_labels(bare, _layers(accepted, record, tokens, remarks))
    if view in _YES_OR_NO or len(accepted) < len(spans):
        remarks.add("yes-or-no answers, whose other tokens are unknown", record.place)
        if not accepted:
            return bare
        return replace(sentence, unknown_tokens=sentence.tokens_outside_spans())
    return sentence


def _token(index: Field, tokens: Sequence[Extent]) -> Extent:
    if not 0 <= index.integer() < len(tokens):
        cause = f"is {index.value}, but the example has {len(tokens)} tokens"
        raise index.error(cause, 'Give a position in "tokens", counted from 0.')
    return tokens[index.integer()]


def _extent(span: Field, tokens: Sequence[Extent]) -> Extent:
    if span.get("start") or not span.get("token_start"):
        return span["start"].integer(), span["end"].integer()
    return _token(span["token_start"], tokens)[0], _token(span["token_end"], tokens)[1]


def _layers(
    given: Sequence[Field], record: Field, tokens: Sequence[Extent], remarks: Remarks
) -> dict[str, Any]:
    spans: list[dict[str, Any]] = []

    def add(extent: Extent, label: str, quoted: object = None) -> str:
        # Only a span that misses its quote keeps it, so that the user is warned.
        is_amiss = isinstance(quoted, str) and quoted != record["text"].value[slice(*extent)]
        span = {"id": f"s{len(spans) + 1}", "start": extent[0], "end": extent[1], "label": label}
        spans.append(span | ({"text": quoted} if is_amiss else {}))
        return f"s{len(spans)}"

    def end_of(relation: Field, side: str) -> str:
        end = relation.get(f"{side}_span")
        extent = _extent(end, tokens) if end else _token(relation[side], tokens)
        label = end.optional("label", Field.label) if end else None
        there = [span for span in spans if (span["start"], span["end"]) == extent]
        if there := [span for span in there if span["label"] == label] or there:
            return str(there[0]["id"])
        if label is None:
            remarks.add(f"link ends that are no spans, labelled {UNTYPED}", record.place)
        return add(extent, label or UNTYPED)

    for span in given:
        add(_extent(span, tokens), span["label"].label(), span.mapping().get("text"))
    links = [
        {"from": end_of(each, "head"), "to": end_of(each, "child"), "label": each["label"].label()}
        for each in record.items_under("relations")
    ]
    return {"spans": spans, "links": links if record.get("relations") else None}


def _is_root(relation: Field) -> bool:
    return relation["label"].label().upper() == "ROOT"


def _with_tree(bare: Sentence, arcs: Iterable[Field], tokens: Sequence[Extent]) -> Sentence:
    numbers = {token: number for number, token in enumerate(bare.tokens, 1)}
    heads: list[int | None] = [None] * len(numbers)
    relations: list[str | None] = [None] * len(numbers)
    for arc in arcs:
        head, child = (numbers.get(_token(arc[side], tokens)) for side in ("head", "child"))
        if child is not None:
            heads[child - 1] = 0 if _is_root(arc) else head
            relations[child - 1] = "root" if _is_root(arc) else arc["label"].label()
    record = jsonl.record_of(bare) | {"heads": heads, "deprels": relations}
    return sentence_from_json(record, bare.place)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields an example for each sentence. A labelled one is accepted."""
    for sentence in sentences:
        is_labelled, is_linked = sentence.spans is not None, sentence.links is not None
        count_unknowns(sentence, warnings, has_spans=is_labelled, has_links=is_linked)
        tokens = [
            {"text": word, "start": start, "end": end, "id": n, "ws": after.isspace()}
            for n, (start, end) in enumerate(sentence.tokens)
            for word, after in [(sentence.text[start:end], sentence.text[end : end + 1])]
        ]
        record = without_nulls({"id": sentence.id, "text": sentence.text, "tokens": tokens})
        if is_labelled:
            record |= _labels(sentence) | {"answer": "accept"}
        others = fields.given_back(sentence.extra, (*_READ_KEYS, *sentence.extra))
        clashing = others.keys() & _READ_KEYS
        warnings["fields left out, as Prodigy uses their names"] += len(clashing)
        yield json_line(record | without(others, clashing))


def _labels(sentence: Sentence) -> dict[str, Any]:
    def described(span: Span) -> dict[str, Any]:
        tokens = sentence.tokens_in(span.extent)
        offsets = {"start": span.start, "end": span.end}
        return offsets | {"token_start": tokens[0], "token_end": tokens[-1], "label": span.label}

    by_id = {span.id: described(span) for span in sentence.spans or ()}
    relations = [
        {"head": head["token_end"], "child": child["token_end"], "label": link.label}
        | {"head_span": head, "child_span": child}
        for link in sentence.links or ()
        for head, child in [(by_id[link.from_id], by_id[link.to_id])]
    ]
    spans = list(map(described, sentence.spans or ()))
    return {"spans": spans} | ({} if sentence.links is None else {"relations": relations})
