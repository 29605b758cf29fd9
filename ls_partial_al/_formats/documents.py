"""Splits a document into sentences that know their place in it, and joins them again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ls_partial_al._data.document import FAR_LINKS_KEY, PLACE_KEYS, SPACING_KEY, place_of, placed
from ls_partial_al._data.json_field import without, without_nulls
from ls_partial_al._data.sentence import Extent, Link, Sentence, Source, Span
from ls_partial_al._formats.boundaries import sentence_ends
from ls_partial_al._formats.io.files import TextFile, count_line_ends
from ls_partial_al._formats.names import UniqueNames


def split_document(
    document: Sentence,
    name: str = "document",
    ends: Iterable[int] | None = None,
    language: str = "",
) -> list[Sentence]:
    """Splits a document into sentences, at `ends` if given. No span is cut.

    They are named after the document's id, or after `name` if it has none.
    """
    return split_alike([document], name, ends, language)[0]


def split_alike(
    versions: Sequence[Sentence],
    name: str = "document",
    ends: Iterable[int] | None = None,
    language: str = "",
) -> list[list[Sentence]]:
    """Splits several labellings of one document at the same places, as `split_document` does."""
    text = versions[0].text
    cuts = sorted({0, *(sentence_ends(text, language) if ends is None else ends), len(text)})
    whole: list[Extent] = []
    for version in versions:
        whole += [*version.tokens, *(span.extent for span in version.spans or ())]
    cuts = _outside(cuts, whole)
    return [_split(each, name if each.id is None else each.id, cuts) for each in versions]


def _outside(cuts: Sequence[int], extents: Iterable[Extent]) -> list[int]:
    ahead = sorted(extents, reverse=True)
    free, reach = [], 0
    for cut in cuts:
        while ahead and ahead[-1][0] < cut:
            reach = max(reach, ahead.pop()[1])
        if reach <= cut:
            free.append(cut)
    return free


def _split(document: Sentence, name: str | int, cuts: Sequence[int]) -> list[Sentence]:
    ranges = [tokens for extent in pairwise(cuts) if (tokens := document.tokens_in(extent))]
    extents = [document.extent_of(tokens) for tokens in ranges]
    starts = [start for start, _ in extents]
    spans, links, no_links = defaultdict(list), defaultdict(list), defaultdict(list)
    homes = {span.id: (bisect_right(starts, span.start) - 1, span) for span in document.spans or ()}
    for span in document.spans or ():
        home = bisect_right(starts, span.start) - 1
        spans[home].append(_shifted(span, -starts[home]))
    far_links = defaultdict(list)
    for link in document.links or ():
        (home, source), (other_home, target) = homes[link.from_id], homes[link.to_id]
        if home == other_home:
            links[home].append(link)
        else:
            far = {"from": _address(source), "to": _address(target), "label": link.label}
            said_by = None if link.source == "human" else link.source
            details = without_nulls({"source": said_by, "confidence": link.confidence})
            far_links[home].append({**far, **details, **link.extra})
    for pair in document.no_links:
        if (home := homes[pair[0]][0]) == homes[pair[1]][0]:
            no_links[home].append(pair)
    sentences = []
    for number, (tokens, (start, end)) in enumerate(zip(ranges, extents, strict=True)):
        before = document.text[extents[number - 1][1] if number else 0 : start]
        after = document.text[end:] if number == len(ranges) - 1 else None
        sentence = replace(
            placed(_tokens_of(document, tokens), name, start, before, after),
            id=f"{name}-{number}" if len(ranges) > 1 else name,
            spans=None if document.spans is None else tuple(spans[number]),
            links=None if document.links is None else tuple(links[number]),
            no_links=tuple(no_links[number]),
        )
        if number in far_links:
            sentence = replace(sentence, extra={**sentence.extra, FAR_LINKS_KEY: far_links[number]})
        sentences.append(sentence)
    return sentences


def _tokens_of(document: Sentence, tokens: range) -> Sentence:
    """Those tokens as a sentence, with what is known of each."""
    start, end = document.extent_of(tokens)
    own = slice(tokens.start, tokens.stop)

    def among(marked: frozenset[int]) -> frozenset[int]:
        return frozenset(t - tokens.start for t in tokens if t in marked) if marked else marked

    def moved(head: int | None) -> int | None:
        return head and (head - tokens.start if head - 1 in tokens else None)

    return replace(
        document,
        text=document.text[start:end],
        tokens=tuple((first - start, last - start) for first, last in document.tokens[own]),
        unknown_tokens=among(document.unknown_tokens),
        model_tokens=among(document.model_tokens),
        columns=document.columns and document.columns[own],
        heads=document.heads and tuple(map(moved, document.heads[own])),
        deprels=document.deprels and document.deprels[own],
        head_sources=document.head_sources and document.head_sources[own],
    )


def _shifted(span: Span, by: int) -> Span:
    return replace(span, start=span.start + by, end=span.end + by)


def _address(span: Span) -> list[object]:
    return [span.start, span.end, span.label]


def far_link(far: object) -> Link | None:
    """An item of a sentence's `doc_links` as a link with no ids yet. None if it is damaged."""
    match far:
        case {"from": _, "to": _, "label": str(label), **rest} if label.strip():
            source: Source = "model" if rest.pop("source", None) == "model" else "human"
            given = rest.pop("confidence", None)
            confidence = given if isinstance(given, float) and 0 <= given <= 1 else None
            extra = {str(key): value for key, value in rest.items()}
            return Link("", "", label, source, confidence, extra)
    return None


def with_lines(sentences: Iterable[Sentence], file: TextFile) -> Iterator[Sentence]:
    """Gives each sentence of a document that is a whole file its line, for messages."""
    line = 1
    for sentence in sentences:
        line += count_line_ends(sentence.extra[SPACING_KEY][0])
        yield replace(sentence, place=file.place(line))
        line += count_line_ends(sentence.text)


def far_links(sentence: Sentence) -> list[Any]:
    """The sentence's links to other sentences of its document, as they are stored."""
    links = sentence.extra.get(FAR_LINKS_KEY)
    return links if isinstance(links, list) and place_of(sentence) else []


def whole_documents(sentences: Iterable[Sentence]) -> Iterator[tuple[list[Sentence], bool]]:
    """Groups the sentences: all those of a document with True, or a lone one with False."""
    run: list[Sentence] = []
    name: str | int = ""
    end = 0
    for sentence in sentences:
        place = place_of(sentence)
        if not (run and place and (place.document, place.start - len(place.before)) == (name, end)):
            yield from (([alone], False) for alone in run)
            run = []
        if not place or not (run or place.start == len(place.before)):
            yield [sentence], False
            continue
        run.append(sentence)
        name, end = place.document, place.start + len(sentence.text)
        if place.after is not None:
            yield run, True
            run = []
    yield from (([alone], False) for alone in run)


def join_document(sentences: Sequence[Sentence]) -> Sentence:
    """Joins a document's sentences, without their trees. An unlabelled one becomes unknown."""
    places = [place for sentence in sentences if (place := place_of(sentence))]
    labelled = any(sentence.spans is not None for sentence in sentences)
    ids = UniqueNames()
    tokens: list[Extent] = []
    spans: list[Span] = []
    links: list[Link] = []
    no_links: list[tuple[str, str]] = []
    unknown: set[int] = set()
    model_tokens: set[int] = set()
    for sentence, place in zip(sentences, places, strict=True):
        names = {span.id: ids.claim(span.id) for span in sentence.spans or () if span.id}
        spans += (
            replace(_shifted(span, place.start), id=names.get(span.id or "", span.id))
            for span in sentence.spans or ()
        )
        links += (
            replace(k, from_id=names.get(k.from_id, ""), to_id=names.get(k.to_id, ""))
            for k in sentence.links or ()
        )
        no_links += ((names.get(one, ""), names.get(other, "")) for one, other in sentence.no_links)
        unread = range(len(sentence.tokens)) if sentence.spans is None else sentence.unknown_tokens
        unknown.update(len(tokens) + token for token in unread if labelled)
        model_tokens.update(len(tokens) + token for token in sentence.model_tokens)
        tokens += ((place.start + start, place.start + end) for start, end in sentence.tokens)
    links += _far_links_among(spans, sentences, ids)
    has_links = bool(links) or any(sentence.links is not None for sentence in sentences)
    partly_linked = any(s.links is None or not s.links_complete for s in sentences)
    seen = [sentence.labels_seen for sentence in sentences if sentence.labels_seen is not None]
    columns = tuple(row for sentence in sentences for row in sentence.columns or ())
    text = "".join(p.before + s.text for s, p in zip(sentences, places, strict=True))
    return Sentence(
        text + (places[-1].after or ""),
        tuple(tokens),
        places[0].document,
        spans=tuple(spans) if labelled else None,
        unknown_tokens=frozenset(unknown),
        model_tokens=frozenset(model_tokens),
        labels_seen=min(seen, key=len, default=None),
        links=tuple(links) if has_links else None,
        links_complete=not (partly_linked and (has_links or no_links)),
        no_links=tuple(no_links),
        model_no_links=any(sentence.model_no_links for sentence in sentences),
        columns=columns if len(columns) == len(tokens) else None,
        extra=without(sentences[0].extra, PLACE_KEYS),
        place=sentences[0].place,
    )


def _far_links_among(
    spans: list[Span], sentences: Iterable[Sentence], ids: UniqueNames
) -> Iterator[Link]:
    """The links across sentences whose ends are still there. An end with no id is given one."""
    positions = {
        repr(address): n
        for n, span in reversed(list(enumerate(spans)))
        for address in (_address(span), _address(span)[:2])
    }

    def found(end: object) -> int | None:
        """The span at that address or, if its label has changed, the one on the same words."""
        by_extent = positions.get(repr(end[:2])) if isinstance(end, list) else None
        return positions.get(repr(end), by_extent)

    def named(position: int) -> str:
        name = spans[position].id or ids.claim("s")
        spans[position] = replace(spans[position], id=name)
        return name

    for far in (far for sentence in sentences for far in far_links(sentence)):
        if link := far_link(far):
            source, target = found(far["from"]), found(far["to"])
            if source is not None and target is not None:
                yield replace(link, from_id=named(source), to_id=named(target))
