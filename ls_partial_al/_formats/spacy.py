"""Reads and writes spaCy's DocBin, with a Doc for each sentence, through the library itself."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS, sentence_from_json
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Extent, Sentence, outermost
from ls_partial_al._errors import UserError
from ls_partial_al._formats.conversion_warnings import ConversionWarnings
from ls_partial_al._formats.documents import split_document
from ls_partial_al._formats.io.limits import check_unpacked
from ls_partial_al._formats.io.sources import byte_chunks, name_of, rereadable
from ls_partial_al._formats.json_records import parse_line
from ls_partial_al._formats.reading import Reading
from ls_partial_al._formats.tags import UNKNOWN, tags_from_spans

# In `Doc.user_data`: the sentence's id and other fields, as JSON.
_OWN_KEY = "ls_partial_al"
# The group that spaCy's span categorizer reads.
_SPAN_GROUP = "sc"
# To spaCy, a word with no relation has no head either.
_ANY_RELATION = "dep"
_ATTRIBUTES = ("ORTH", "ENT_IOB", "ENT_TYPE", "HEAD", "DEP")


def _library() -> Any:
    try:
        import spacy.tokens
    except ImportError:
        cause = "the spacy format needs spaCy, which is not installed."
        raise UserError(cause, "Install it with: pip install 'spacy>=3.7,<4'") from None
    return spacy


def is_docbin(path: Path) -> bool:
    """Whether the file begins as a DocBin does."""
    start = next(byte_chunks(path, rereadable(path)), b"")
    try:
        return b"version" in zlib.decompressobj().decompress(start, 16)
    except zlib.error:
        return False


def read(path: Path, reading: Reading) -> Iterator[Sentence]:
    """Reads each Doc, and splits those that we did not write into sentences."""
    for number, doc in enumerate(_docs(path), 1):
        place = f"{name_of(path)}, item {number}"
        own = doc.user_data.get(_OWN_KEY)
        is_ours = isinstance(own, str) and isinstance(own := parse_line(own, place), dict)
        document = _document(doc, own if is_ours else {}, place, reading)
        if not (document.tokens or is_ours):
            reading.remarks.leave_out("empty documents", place)
        elif not reading.splits(by_default=not is_ours):
            yield document
        else:
            knows_ends = not is_ours and len(doc) > 1 and doc.has_annotation("SENT_START")
            ends = [sentence.end_char for sentence in doc.sents] if knows_ends else None
            name = f"{reading.document_name(path)}-{number}"
            yield from split_document(document, name, ends, reading.language)


def _docs(path: Path) -> Iterator[Any]:
    spacy = _library()
    content = b"".join(byte_chunks(path, rereadable(path)))
    try:
        unpacker, rest, size = zlib.decompressobj(), content, 0
        while rest and not unpacker.eof:
            size += len(unpacker.decompress(rest, 2**24))
            rest = unpacker.unconsumed_tail
            check_unpacked(size, len(content) - len(rest), name_of(path))
        docs = spacy.tokens.DocBin(store_user_data=True).from_bytes(content)
        yield from docs.get_docs(spacy.vocab.Vocab())
    except UserError:
        raise
    except Exception:  # spaCy raises all kinds on a damaged file.
        cause = "this is not a DocBin that spaCy can load."
        raise UserError(cause, "Save it again with DocBin.to_disk.", place=name_of(path)) from None


def _document(doc: Any, own: dict[str, Any], place: str, reading: Reading) -> Sentence:
    words = [token for token in doc if token.text.strip()]
    positions = {token.i: n for n, token in enumerate(words)}
    record = own | {"text": doc.text, "tokens": [[t.idx, t.idx + len(t)] for t in words]}
    grouped = doc.spans.get(_SPAN_GROUP)
    for _ in doc.spans.keys() - {_SPAN_GROUP}:
        reading.remarks.add(f'span groups other than "{_SPAN_GROUP}" left out', place)
    has_tags = any(token.ent_iob_ for token in doc)
    if has_tags or grouped is not None:
        spans = [span for span in (*(grouped or ()), *doc.ents) if span.text.strip()]
        found = dict.fromkeys((span.start_char, span.end_char, span.label_) for span in spans)
        record["spans"] = [dict(zip(("start", "end", "label"), s, strict=True)) for s in found]
        if has_tags or own:
            unknown = {n for n, token in enumerate(words) if not token.ent_iob_}
            inside = (positions.get(token.i) for span in spans for token in span)
            record["unknown_tokens"] = sorted(unknown.difference(inside))
    if any(token.dep for token in words):
        heads = (0 if t.head == t else positions.get(t.head.i, -1) + 1 or None for t in words)
        record["heads"] = [head if t.dep else None for t, head in zip(words, heads, strict=True)]
        record["deprels"] = ["root" if t.dep_ == "ROOT" else t.dep_ or None for t in words]
    return sentence_from_json(record, place)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[bytes]:
    """Yields the bytes of one DocBin."""
    spacy = _library()
    vocabulary, docs = spacy.vocab.Vocab(), spacy.tokens.DocBin(_ATTRIBUTES, store_user_data=True)
    for sentence in sentences:
        docs.add(_doc(sentence, vocabulary, warnings))
    yield docs.to_bytes()


def _doc(sentence: Sentence, vocabulary: Any, warnings: ConversionWarnings) -> Any:
    words, spaces, positions = _with_gaps(sentence.text, sentence.tokens)
    tree = (
        _tree(sentence, positions, len(words), warnings)
        if any(sentence.deprels or ()) or any(head is not None for head in sentence.heads or ())
        else {}
    )
    doc = _library().tokens.Doc(vocabulary, words=words, spaces=spaces, **tree)
    doc.user_data[_OWN_KEY] = json.dumps(
        {"id": sentence.id} | without(sentence.extra, SENTENCE_KEYS)
    )
    if sentence.spans is None:
        return doc
    flat = outermost(sentence.spans)
    unknown = (n for n, tag in enumerate(tags_from_spans(sentence, flat)) if tag == UNKNOWN)
    doc.set_ents(
        [doc.char_span(*span.extent, span.label) for span in flat],
        missing=[doc[positions[n] : positions[n] + 1] for n in unknown],
    )
    doc.spans[_SPAN_GROUP] = [doc.char_span(*span.extent, span.label) for span in sentence.spans]
    overlapping = len(sentence.spans) - len(flat)
    warnings[f'overlapping spans that are only in doc.spans["{_SPAN_GROUP}"]'] += overlapping
    return doc


def _with_gaps(text: str, tokens: Sequence[Extent]) -> tuple[list[str], list[bool], list[int]]:
    """spaCy's words and spaces, and where our tokens are among them. Other gaps are words too."""
    words: list[str] = []
    spaces: list[bool] = []
    positions: list[int] = []
    done = 0
    for start, end in (*tokens, (len(text), len(text))):
        gap = text[done:start]
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        pieces = [piece for piece in (gap, text[start:end]) if piece]
        words += pieces
        spaces += [False] * len(pieces)
        positions.append(len(words) - 1)
        done = end
    return words, spaces, positions[:-1]


def _tree(
    sentence: Sentence, positions: list[int], length: int, warnings: ConversionWarnings
) -> dict[str, Any]:
    heads: list[int | None] = [None] * length
    relations: list[str | None] = [None] * length
    blank = (None,) * len(positions)
    arcs = zip(positions, sentence.heads or blank, sentence.deprels or blank, strict=True)
    for position, head, relation in arcs:
        warnings["relations with no head left out"] += head is None and relation is not None
        if head is not None:
            warnings[f"unknown relations written as {_ANY_RELATION}"] += bool(head and not relation)
            warnings["relations of a root written as ROOT"] += not head and relation != "root"
            heads[position] = positions[head - 1] if head else position
            relations[position] = (relation or _ANY_RELATION) if head else "ROOT"
    sources = sentence.head_sources or ()
    warnings["heads that no longer show they are a model's"] += sources.count("model")
    return {"heads": heads, "deps": relations}
