"""What a record holds besides its labels, and counting that which a format has no place for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ls_partial_al._data.document import DOCUMENT_KEY, PLACE_KEYS, place_of
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._formats.conversion_warnings import ConversionWarnings
from ls_partial_al._formats.documents import far_link, far_links
from ls_partial_al._formats.fields import NAMES_KEY
from ls_partial_al._formats.other_annotations import RIVALS_KEY

# What each format holds. `jsonl` and `csv` hold it all.
_HOLDS = {
    "text": {"spacing"},
    "conll": {"tokens", "columns"},
    "conllu": {"tokens", "spacing", "id", "columns"},
    "brat": {"spacing", "document"},
    "label-studio": {"tokens", "spacing", "id", "document", "fields", "span confidence"},
    "spacy": {"tokens", "spacing", "id", "document", "fields"},
    "oneie": {"tokens", "spacing", "id", "document"},
    "dygie": {"tokens", "id", "document"},
    "spert": {"tokens", "id", "document"},
}
# Keys of `Sentence.extra` that only steer a writer, or whose loss has a count of its own.
_NO_FIELDS = (*PLACE_KEYS, NAMES_KEY, RIVALS_KEY, "label_studio", "dygie_lengths")
_OWN_KEYS = {"conll": ("conll_docstart", "conll_docstart_after")}
_FIELDS_LOST = "sentences that lose your other fields"


def counting_details(
    format: str, sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[Sentence]:
    """The same sentences. As they pass, the details that the format loses are counted."""
    for sentence in sentences:
        if format in _HOLDS:
            _count_record(format, sentence, warnings)
            _count_labels(format, sentence, warnings)
        yield sentence


def _count_record(format: str, sentence: Sentence, warnings: ConversionWarnings) -> None:
    holds = _HOLDS[format]
    # A document's sentences get their ids from it, and losing it has a count of its own.
    is_alone = place_of(sentence) is None
    if "id" not in holds and is_alone:
        warnings["sentence ids left out"] += sentence.id is not None
    if "document" not in holds and is_alone:
        warnings["sentences that lose their document's id"] += DOCUMENT_KEY in sentence.extra
    if "fields" not in holds:
        others = without(sentence.extra, (*_NO_FIELDS, *_OWN_KEYS.get(format, [format])))
        warnings[_FIELDS_LOST] += any(map(_is_filled, others.values()))
    if "columns" not in holds:
        has_columns = any(sentence.columns or ())
        warnings["sentences that lose columns such as the part of speech"] += has_columns
    if "spacing" not in holds:
        warnings["sentences that lose their spacing"] += sentence.text != " ".join(sentence.words)
    if "tokens" not in holds:
        _count_tokens_lost(sentence, warnings)


def _count_labels(format: str, sentence: Sentence, warnings: ConversionWarnings) -> None:
    # These write no spans or no links, and count those.
    spans = () if format in ("text", "conllu") else sentence.spans or ()
    links = () if format in ("text", "conllu", "conll", "spacy") else sentence.links or ()
    if format in ("brat", "label-studio"):
        across = [link for far in far_links(sentence) if (link := far_link(far, "", ""))]
        links = (*links, *across)
        by_model = sum(link.source == "model" for link in across)
        warnings["links that no longer show they are a model's"] += by_model
    for span in spans:
        # A quote of the span's text can be made again.
        _count_label_fields(format, without(span.extra, ["text"]), warnings)
        if "span confidence" not in _HOLDS[format]:
            warnings["confidences left out"] += span.confidence is not None
    for link in links:
        _count_label_fields(format, link.extra, warnings)
        warnings["confidences left out"] += link.confidence is not None


def count_lost_in_joining(
    sentences: Sequence[Sentence], document: Sentence, warnings: ConversionWarnings
) -> None:
    """For the formats that write a document whole, and so hold each thing once for all of it."""
    count_far_links_lost(sentences, document, warnings)
    for sentence in sentences:
        own = without(sentence.extra, _NO_FIELDS)
        warnings[_FIELDS_LOST] += any(document.extra.get(key) != own[key] for key in own)
        is_complete = sentence.links is not None and sentence.links_complete
        if is_complete and not document.links_complete and len(sentence.spans or ()) > 1:
            warnings["sentences whose pairs with no link read back as unknown"] += 1
        _count_tokens_lost(sentence, warnings)


def count_far_links_lost(
    sentences: Sequence[Sentence], document: Sentence, warnings: ConversionWarnings
) -> None:
    given = sum(len(sentence.links or ()) + len(far_links(sentence)) for sentence in sentences)
    warnings["links across sentences left out"] += given - len(document.links or ())


def _count_tokens_lost(sentence: Sentence, warnings: ConversionWarnings) -> None:
    edges = (edge for span in sentence.spans or () for edge in span.extent)
    read_back = Sentence(sentence.text, tokenize(sentence.text)).split_at(edges)
    warnings["sentences that read back with other tokens"] += read_back.tokens != sentence.tokens


def _count_label_fields(
    format: str, extra: Mapping[str, Any], warnings: ConversionWarnings
) -> None:
    for key, value in without(extra, [format]).items():
        match key, value:
            case "brat", {"notes": list(notes)}:
                warnings["attributes and notes left out"] += len(notes)
            case "brat", {"part_of": _}:
                warnings["pieces of a discontinuous span written as spans of their own"] += 1
            case "oneie" | "spert", dict():
                fields = without(value, ["id"]).values()
                warnings["other fields of spans and links left out"] += sum(map(_is_filled, fields))
            case _:
                warnings["other fields of spans and links left out"] += _is_filled(value)


def _is_filled(value: object) -> bool:
    return value not in (None, "", [], {})
