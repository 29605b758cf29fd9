"""From ACE documents to sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.sentence import Extent, Sentence, Span, overlap
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.ace.annotation import Mention, read_annotation
from ls_partial_al._formats.ace.documents import Document, documents_at, in_split
from ls_partial_al._formats.ace.sentences import sentence_extents
from ls_partial_al._formats.ace.source import SourceText
from ls_partial_al._formats.io.files import read_file
from ls_partial_al._formats.reading import Reading, Remarks


def read(path: Path, reading: Reading) -> Iterator[Sentence]:
    documents, split = documents_at(path), reading.split
    if split and path.is_dir():
        count, documents = len(documents), in_split(documents, split)
        if not documents:
            cause = f"the {split} split is empty, as the folder holds too few documents ({count})."
            raise UserError(
                cause, "Give at least 10, or name one document's file.", place=str(path)
            )
    for document in documents:
        yield from _sentences(document, reading.encoding, reading.remarks)


def _sentences(document: Document, encoding: str | None, remarks: Remarks) -> Iterator[Sentence]:
    source = SourceText(read_file(document.text, encoding))
    mentions, links = read_annotation(read_file(document.annotation, encoding), remarks)
    spans, doubtful = _located(mentions, source, remarks)
    homes: dict[str | None, int] = {}
    sentences: list[Sentence] = []
    for extent in sentence_extents(source.text, source.tag_offsets, (s.extent for s in spans)):
        own = [span for span in spans if overlap(span.extent, extent)]
        # Ids, dates and headlines are not annotated, so their words are not known to be O.
        if not own and not overlap(extent, source.body):
            remarks.add("headings and other lines outside <TEXT> left out", source.place(extent[0]))
            continue
        homes |= {span.id: len(sentences) for span in own}
        sentences.append(_sentence(source, extent, own, doubtful))
    for link, place in links:
        if link.from_id not in homes or link.to_id not in homes:
            remarks.add("links that went with such a mention", place)
        elif (home := homes[link.from_id]) != homes[link.to_id]:
            remarks.add("links across sentences left out", place)
        else:
            sentences[home] = replace(sentences[home], links=(*(sentences[home].links or ()), link))
    for position, sentence in enumerate(sentences):
        yield replace(
            sentence, id=f"{document.name}-{position}", extra={DOCUMENT_KEY: document.name}
        )


def _located(
    mentions: Sequence[Mention], source: SourceText, remarks: Remarks
) -> tuple[list[Span], list[Extent]]:
    """The spans, and the places of the mentions whose words are not there."""
    spans: list[Span] = []
    lost: list[tuple[Mention, Extent]] = []
    for mention in mentions:
        expected = source.extent_of(mention.extent)
        if (extent := source.find(mention.quoted, expected)) is None:
            lost.append((mention, expected))
            remarks.add("mentions left out, as their words are not at their offsets", mention.place)
            continue
        if extent != expected:
            remarks.add("mentions moved a few characters, to their words", mention.place)
        spans.append(
            Span(*extent, mention.label, id=mention.id, kind=mention.kind, extra=mention.extra)
        )
    if len(lost) > len(spans):
        mention, (start, end) = lost[0]
        raise UserError(
            f"the mention is {mention.quoted[:40]!r}, but its offsets mark "
            f"{source.text[start:end][:40]!r}, and most of the document's mentions differ so.",
            "Use the .sgm file that belongs to this annotation, unedited.",
            place=mention.place,
        )
    return sorted(spans, key=lambda span: span.extent), [extent for _, extent in lost]


def _sentence(
    source: SourceText, extent: Extent, spans: Sequence[Span], doubtful: Sequence[Extent]
) -> Sentence:
    start, end = extent
    text = source.text[start:end].replace("\n", " ")
    own = tuple(replace(span, start=span.start - start, end=span.end - start) for span in spans)
    sentence = Sentence(text, tokenize(text), place=source.place(start))
    sentence = sentence.split_at(edge for span in own for edge in span.extent)
    unknown = frozenset[int]().union(
        *(sentence.tokens_in((first - start, last - start)) for first, last in doubtful)
    )
    marked = (sentence.tokens_in(span.extent) for span in own)
    return replace(sentence, spans=own, links=(), unknown_tokens=unknown.difference(*marked))
