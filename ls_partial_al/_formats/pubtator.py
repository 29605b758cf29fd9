"""Reads and writes PubTator: a title, an abstract, and a line for each mention or relation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ls_partial_al._data.codec import with_labels
from ls_partial_al._data.document import place_of
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.boundaries import sentence_ends
from ls_partial_al._formats.conversion_warnings import (
    EMPTY_LOST,
    ConversionWarnings,
    count_unknowns,
    joined_documents,
)
from ls_partial_al._formats.documents import split_document
from ls_partial_al._formats.graphs import kept
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, too_long
from ls_partial_al._formats.locating import Locator
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Reading

# The key of `extra`. A sentence has its document's `title_end` and `relations` there, and a span
# the `concepts` that follow its type.
_NAME = "pubtator"
PASSAGE = re.compile(r" *([^|\t]{1,200})\|([ta])\|(.*)", re.DOTALL)
_OFFSET = re.compile(r"[0-9]{1,9}")
_BREAKS_A_LINE = re.compile(r"[\t\n\r\0]")
_NO_LETTER = re.compile(r"[\W_]+")


@dataclass
class _Article:
    """One document's lines."""

    id: str
    title: str
    place: str
    abstract: str | None = None
    # The place of each other line, and its cells after the id.
    lines: list[tuple[str, list[str]]] = field(default_factory=list)


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads each article, and splits it into sentences. A file with no mention is unlabelled."""
    is_labelled = any(_is_mention(cells) for each in _articles(file) for _, cells in each.lines)
    for article in _articles(file):
        _trim_title(article)
        document = _document(article, is_labelled, reading)
        if not document.tokens:
            reading.remarks.leave_out("articles with no text", article.place)
        elif reading.splits(by_default=True):
            start = len(article.title) + 1
            later = (start + end for end in sentence_ends(document.text[start:], reading.language))
            ends = [*sentence_ends(article.title, reading.language), *later]
            yield from split_document(document, ends=ends)
        else:
            yield document


def _articles(file: TextFile) -> Iterator[_Article]:
    article, size = None, 0
    for place, line in file.filled_lines():
        passage = PASSAGE.fullmatch(line)
        if passage and passage[2] == "t":
            if article:
                yield article
            article, size = _Article(passage[1].strip(), passage[3], place), 0
            continue
        id, *cells = [passage[1]] if passage else line.split("\t")
        if not (passage or len(cells) >= 3):
            raise UserError(
                "this line is no title, abstract, mention or relation.",
                "Write ID|t|title, ID|a|abstract, or a mention's ID, start, end, text and type, "
                "with a tab between each two.",
                place=place,
            )
        if not article or article.id != id.strip() or (passage and article.abstract is not None):
            cause = f"this line is about {id[:40]!r}, but does not follow that article's title."
            raise UserError(cause, "Put it below its ID|t| line, once.", place=place)
        if (size := size + len(line)) > RECORD_CHARACTERS:
            raise too_long("document", article.place)
        if passage:
            article.abstract = passage[3]
        else:
            article.lines.append((place, [cell.strip() for cell in cells]))
    if article:
        yield article


def _is_mention(cells: Sequence[str]) -> bool:
    """A relation has its type where a mention has its start."""
    return not any(map(str.isalpha, cells[0]))


def _trim_title(article: _Article) -> None:
    """Drops the spaces after the title if the offsets do not count them."""
    text = f"{article.title} {article.abstract or ''}"
    for _, (start, end, quoted, *_) in article.lines:
        if (
            _OFFSET.fullmatch(start)
            and _OFFSET.fullmatch(end)
            and text[int(start) : int(end)] != quoted
        ):
            trimmed = f"{article.title.rstrip()} {article.abstract or ''}"
            if trimmed[int(start) : int(end)] == quoted:
                article.title = article.title.rstrip()
            return


def _document(article: _Article, is_labelled: bool, reading: Reading) -> Sentence:
    text = f"{article.title} {article.abstract}" if article.abstract else article.title
    relations = [cells for _, cells in article.lines if not _is_mention(cells)]
    for _ in relations:
        remark = "relations between concepts, which are not learnt but go back into their article"
        reading.remarks.add(remark, article.place)
    own = {"title_end": len(article.title)} | ({"relations": relations} if relations else {})
    bare = Sentence(text, tokenize(text), article.id, extra={_NAME: own}, place=article.place)
    locator = Locator(text)
    spans = [_span(cells, locator, place) for place, cells in article.lines if _is_mention(cells)]
    return with_labels(bare, {"spans": spans}) if is_labelled else bare


def _span(cells: Sequence[str], locator: Locator, place: str) -> dict[str, Any]:
    if len(cells) < 4 or not (cells[3] and all(map(_OFFSET.fullmatch, cells[:2]))):
        cause = "this mention lacks its start, end, text or type."
        raise UserError(
            cause, "Write those after the ID, with a tab between each two.", place=place
        )
    start, end = _extent((int(cells[0]), int(cells[1])), cells[2], locator, place)
    concepts = {_NAME: {"concepts": list(cells[4:])}} if any(cells[4:]) else {}
    return {"start": start, "end": end, "label": cells[3], **concepts}


def _extent(given: Extent, quoted: str, locator: Locator, place: str) -> Extent:
    if found := locator.find([given], quoted):
        return found[0]
    marked = locator.text[slice(*given)]
    # Some corpora quote a mention without its quotation marks.
    if given[1] <= len(locator.text) and _NO_LETTER.sub("", marked) == _NO_LETTER.sub("", quoted):
        return given
    raise UserError(
        f"this mention quotes {quoted[:40]!r}, but its offsets mark {marked[:40]!r}.",
        "Count from 0 through the title, one space and the abstract.",
        place=place,
    )


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields an article for each document, and for each lone sentence."""
    has_spans = any(sentence.spans for sentence in sentences)
    ids = UniqueNames(on_disk=True)
    for number, document in enumerate(joined_documents(map(_with_title, sentences), warnings), 1):
        if not document.tokens:
            warnings[EMPTY_LOST] += 1
            continue
        given = str(number if document.id is None else document.id)
        id = ids.claim(re.sub(r"[\s|\0\ufeff]", "_", given)[:190] or str(number))
        text = _BREAKS_A_LINE.sub(" ", document.text)
        warnings["ids or texts respelled to fit a line"] += (id, text) != (given, document.text)
        count_unknowns(
            replace(document, links=None, no_links=()),
            warnings,
            has_spans=has_spans,
            has_links=False,
        )
        is_lost = document.spans is not None and not has_spans
        warnings["texts with no span that read back as unlabelled"] += is_lost
        own = kept(_NAME, document.extra, ())
        end = own.get("title_end")
        if not (
            isinstance(end, int) and end >= 0 and text[end:].startswith(" ") and text[end + 1 :]
        ):
            end = len(text)
        yield from (f"{id}|t|{text[:end]}", f"{id}|a|{text[end + 1 :]}")
        for span in document.spans or ():
            concepts = _strings(kept(_NAME, span.extra, ()).get("concepts"))
            cells = [*map(str, span.extent), text[span.start : span.end], span.label, *concepts]
            yield _line(id, cells, warnings)
        relations = own.get("relations")
        for cells in map(_strings, relations if isinstance(relations, list) else ()):
            if len(cells) >= 3 and not _is_mention(cells):
                yield _line(id, cells, warnings)
        yield ""


def _with_title(sentence: Sentence) -> Sentence:
    """In a document from another format, the first sentence is the title."""
    if (
        _NAME in sentence.extra
        or not (place := place_of(sentence))
        or place.start > len(place.before)
    ):
        return sentence
    title = {"title_end": place.start + len(sentence.text)}
    return replace(sentence, extra={**sentence.extra, _NAME: title})


def _strings(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


def _line(id: str, cells: Sequence[str], warnings: ConversionWarnings) -> str:
    safe = [_BREAKS_A_LINE.sub(" ", cell) for cell in cells]
    warnings["labels respelled to fit a line"] += safe != list(cells)
    return "\t".join([id, *safe])
