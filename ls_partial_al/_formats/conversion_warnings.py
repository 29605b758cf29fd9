"""Counts what a format cannot hold, so that the user is told once."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from ls_partial_al._data.document import DOCUMENT_KEY, PLACE_KEYS, place_of
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import log
from ls_partial_al._formats.documents import far_link, far_links, join_document, whole_documents
from ls_partial_al._formats.fields import NAMES_KEY
from ls_partial_al._formats.other_annotations import RIVALS_KEY, count_rivals

# How often each loss came about, by its description.
ConversionWarnings = Counter[str]
# What a format may have a place for. `confidences` are those of spans, and `open insides` marks
# that nothing is said of the mentions inside a span.
Feature = Literal[
    "tokens", "spacing", "columns", "id", "fields",
    "document id", "offsets", "far links",
    "spans", "triggers", "open sides", "open insides", "confidences",
    "links", "trees", "rivals",
]  # fmt: skip

FAR_LINKS_LOST = "links across sentences left out"
RIVALS_LOST = "differing annotations of a sentence left out"
NOTES_LOST = "attributes and notes left out"
EMPTY_LOST = "empty sentences left out"
_FIELDS_LOST = "sentences that lose your other fields"
_NO_LINKS_LOST = "pairs known to have no link left out"
_TOKENS_LOST = "sentences that read back with other tokens"
# Keys of `Sentence.extra` that only steer a writer, or whose loss has a count of its own.
_NO_FIELDS = (*PLACE_KEYS, NAMES_KEY, RIVALS_KEY, "label_studio", "dygie_lengths")
_OWN_KEYS = {"conll": ("conll_docstart", "conll_docstart_after")}


def counting_losses(
    sentences: Iterable[Sentence],
    format: str,
    holds: Collection[Feature],
    warnings: ConversionWarnings,
) -> Iterator[Sentence]:
    """Passes the sentences on to a writer, and counts what its format has no place for."""
    labels, known_outside = set[str](), Counter[tuple[str, ...]]()
    for given in sentences:
        sentence = _without_mere_guesses(given, warnings)
        warnings.update(_lost_of_record(sentence, format, holds))
        if "links" not in holds:
            count_links(sentence, warnings)
        if "spans" in holds:
            warnings.update(_lost_of_spans(sentence, format, holds))
            labels.update(span.label for span in sentence.spans or ())
            if sentence.spans is not None and sentence.labels_seen is not None:
                known = sentence.tokens_outside_spans() - sentence.unknown_tokens
                known_outside[sentence.labels_seen] += len(known)
        if "links" in holds:
            warnings.update(_lost_of_links(sentence, format, holds))
        yield sentence
    warnings["O tags that now also rule out labels added later"] += sum(
        count for seen, count in known_outside.items() if not labels.issubset(seen)
    )


def _without_mere_guesses(sentence: Sentence, warnings: ConversionWarnings) -> Sentence:
    """Leaves out each guess of which a person said only "no link": it would pass for theirs."""
    linked = {end for link in sentence.links or () for end in (link.from_id, link.to_id)}
    denied = {end for pair in sentence.no_links for end in pair} - linked
    spans = sentence.spans or ()
    if not (gone := {s.id for s in spans if s.id in denied and sentence.is_unconfirmed(s)}):
        return sentence
    no_links = tuple(pair for pair in sentence.no_links if gone.isdisjoint(pair))
    warnings[_NO_LINKS_LOST] += len(sentence.no_links) - len(no_links)
    return replace(sentence, spans=tuple(s for s in spans if s.id not in gone), no_links=no_links)


def _lost_of_record(sentence: Sentence, format: str, holds: Collection[Feature]) -> dict[str, int]:
    # A document's sentences get their ids from it, and losing it has a count of its own.
    is_alone, extra = place_of(sentence) is None, sentence.extra
    others = without(extra, (*_NO_FIELDS, *_OWN_KEYS.get(format, [format])))
    has_columns, spaced = any(sentence.columns or ()), " ".join(sentence.words)
    losses: dict[Feature, tuple[str, int]] = {
        "spans": ("spans left out", len(sentence.spans or ())),
        "trees": ("trees left out", sentence.heads is not None or sentence.deprels is not None),
        "rivals": (RIVALS_LOST, count_rivals(sentence)),
        "far links": (FAR_LINKS_LOST, len(far_links(sentence))),
        "offsets": ("sentences that lose their offset in their document", not is_alone),
        "id": ("sentence ids left out", is_alone and sentence.id is not None),
        "document id": (
            "sentences that lose their document's id",
            is_alone and DOCUMENT_KEY in extra,
        ),
        "fields": (_FIELDS_LOST, any(map(_is_filled, others.values()))),
        "columns": ("sentences that lose columns such as the part of speech", has_columns),
        "spacing": ("sentences that lose their spacing", sentence.text != spaced),
        "tokens": (_TOKENS_LOST, "tokens" not in holds and _has_own_tokens(sentence)),
    }
    return dict(loss for feature, loss in losses.items() if feature not in holds)


def _lost_of_spans(sentence: Sentence, format: str, holds: Collection[Feature]) -> Counter[str]:
    lost = Counter({"O tags that no longer show they are a model's": len(sentence.model_tokens)})
    for span in sentence.spans or ():
        losses: dict[Feature, tuple[str, bool]] = {
            "triggers": ("triggers written as plain spans", span.kind == "trigger"),
            "open sides": ("open spans that read back as closed", span.open_start or span.open_end),
            "open insides": ("spans whose unasked inside reads back as known", span.open_inside),
            "confidences": ("confidences left out", span.confidence is not None),
        }
        lost.update(dict(loss for feature, loss in losses.items() if feature not in holds))
        lost["spans that no longer show they are a model's"] += span.source == "model"
        # A quote of the span's text can be made again.
        _count_label_fields(without(span.extra, [format, "text"]), lost)
    return lost


def _lost_of_links(sentence: Sentence, format: str, holds: Collection[Feature]) -> Counter[str]:
    is_models = sentence.model_no_links and sentence.links is not None
    lost = Counter[str]()
    lost["sentences that no longer show that only a model ruled out their other links"] += is_models
    across = (far_link(far) for far in far_links(sentence) if "far links" in holds)
    for link in (*(sentence.links or ()), *filter(None, across)):
        lost["links that no longer show they are a model's"] += link.source == "model"
        lost["confidences left out"] += link.confidence is not None
        _count_label_fields(without(link.extra, [format]), lost)
    return lost


def _count_label_fields(extra: Mapping[str, Any], warnings: ConversionWarnings) -> None:
    for key, value in extra.items():
        match key, value:
            case "brat", {"notes": list(notes)}:
                warnings[NOTES_LOST] += len(notes)
            case "brat", {"part_of": _}:
                warnings["pieces of a discontinuous span written as spans of their own"] += 1
            case "oneie" | "spert", dict():
                fields = without(value, ["id"]).values()
                warnings["other fields of spans and links left out"] += sum(map(_is_filled, fields))
            case _:
                warnings["other fields of spans and links left out"] += _is_filled(value)


def _is_filled(value: object) -> bool:
    return value not in (None, "", [], {})


def _has_own_tokens(sentence: Sentence) -> bool:
    edges = (edge for span in sentence.spans or () for edge in span.extent)
    read_back = Sentence(sentence.text, tokenize(sentence.text)).split_at(edges)
    return read_back.tokens != sentence.tokens


def count_links(sentence: Sentence, warnings: ConversionWarnings) -> None:
    """Counts what is lost when a sentence is written without its links."""
    warnings["links left out"] += len(sentence.links or ())
    warnings[_NO_LINKS_LOST] += len(sentence.no_links)
    is_unlinked = sentence.links == () and sentence.links_complete and len(sentence.spans or ()) > 1
    warnings["sentences that no longer show they have no link"] += is_unlinked


def count_unknowns(
    sentence: Sentence, warnings: ConversionWarnings, *, has_spans: bool, has_links: bool
) -> None:
    """Counts what is lost in a format where each layer that is written reads back as complete."""
    if has_spans:
        outside = sentence.tokens_outside_spans()
        unknown = outside if sentence.spans is None else outside & sentence.unknown_tokens
        warnings["unknown tokens that read back as O"] += len(unknown)
    if has_links:
        partly_known = sentence.links is None or not sentence.links_complete
        warnings["sentences whose unknown pairs read back as having no link"] += partly_known
    else:
        count_links(sentence, warnings)


def count_parted(sentence: Sentence, warnings: ConversionWarnings) -> None:
    """Counts a sentence of a document that is written alone."""
    parted = place_of(sentence) is not None
    warnings["sentences written alone, as the rest of their document is missing"] += parted


def joined_documents(
    sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[Sentence]:
    """Each whole document and each lone sentence, with a count of what joining loses."""
    for group, is_document in whole_documents(sentences):
        if is_document:
            count_lost_in_joining(group, document := join_document(group), warnings)
            yield document
        else:
            count_parted(group[0], warnings)
            yield group[0]


def count_lost_in_joining(
    sentences: Sequence[Sentence], document: Sentence, warnings: ConversionWarnings
) -> None:
    """Counts what is lost in a format that holds each field once for the whole document."""
    count_far_links_lost(sentences, document, warnings)
    for sentence in sentences:
        own = without(sentence.extra, _NO_FIELDS)
        warnings[_FIELDS_LOST] += any(document.extra.get(key) != own[key] for key in own)
        is_complete = sentence.links is not None and sentence.links_complete
        if is_complete and not document.links_complete and len(sentence.spans or ()) > 1:
            warnings["sentences whose pairs with no link read back as unknown"] += 1
        warnings[_TOKENS_LOST] += _has_own_tokens(sentence)


def count_far_links_lost(
    sentences: Sequence[Sentence], document: Sentence, warnings: ConversionWarnings
) -> None:
    """Counts the links across sentences that the joined document lacks."""
    given = sum(len(sentence.links or ()) + len(far_links(sentence)) for sentence in sentences)
    warnings[FAR_LINKS_LOST] += given - len(document.links or ())


def warn_of(warnings: ConversionWarnings, format: str) -> None:
    """Logs one warning that lists all the losses, if there are any."""
    if counts := "; ".join(f"{loss}: {count:,}" for loss, count in warnings.items() if count):
        message = "The %s format cannot hold everything (%s). The jsonl format can."
        log.warning(message, format, counts)
