"""Reads ACE 2005 as the LDC distributes it: for each document, a .sgm and an .apf.xml file."""

import hashlib
import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, overlap
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile, read_file, unified
from ls_partial_al._formats.io.sources import explained
from ls_partial_al._formats.markup import RESTORE, Element, parse_xml
from ls_partial_al._formats.reading import Reading, Remarks

# Each split's stretch of the shuffled documents, in tenths.
_TENTHS = {"train": (0, 7), "dev": (7, 8), "test": (8, 10)}
SPLITS = tuple(_TENTHS)
_SEED = "ace05"
_FILE_NAME = re.compile(r"([^.].*)\.(sgm|apf\.xml)(?:\.gz)?", re.IGNORECASE)
_FINAL_PASS = "timex2norm"
# A link, and its place for messages.
_PlacedLink = tuple[Link, str]
_PIECE = re.compile(
    r"(?P<tag><[^<>]*>)|(?P<escape>&(?:amp|lt|gt|quot|apos|AMP|LT|GT);)|.", re.DOTALL
)
_MAX_SHIFT = 20
# Broadcast transcripts are in lower case, so the next word's capital cannot be asked for.
_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)\]]*+(?=\s)|[。！？]++[”’」』]*+|\n[^\S\n]*\n""")
_SHORT_FORM = re.compile(
    r"""(?<![\w'’])(?:[^\W\d]|mrs?|ms|dr|prof|st|mt|ft|jr|sr|vs|gen|col|lt|sgt|maj|capt|adm|cmdr
    |sen|rep|gov|rev|inc|corp|co|ltd|jan|feb|aug|sept?|oct|nov|dec)\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_SHORT_FORM = 4


class Document(NamedTuple):
    """The two files of one ACE document."""

    name: str
    text: Path
    annotation: Path


def is_named_like_a_document(path: Path) -> bool:
    """Whether the file's name ends in .sgm or .apf.xml, gzipped or not."""
    return bool(_FILE_NAME.fullmatch(path.name))


def documents_at(path: Path) -> list[Document]:
    """The documents in a folder, in order of name, or the one that a file is half of."""
    with explained(path):
        return _in_folder(path) if path.is_dir() else _beside(path)


def _beside(path: Path) -> list[Document]:
    path.stat()  # A missing file is called so, whatever its name.
    if not is_named_like_a_document(path):
        cause = "an ACE document is two files, NAME.sgm and NAME.apf.xml."
        raise UserError(cause, "Name one of them, or a folder that holds them.", place=str(path))
    siblings = filter(is_named_like_a_document, path.parent.iterdir())
    return _paired([path, *(file for file in siblings if _name(file) == _name(path))])


def _in_folder(folder: Path) -> list[Document]:
    files = sorted(filter(is_named_like_a_document, folder.rglob("*")))
    if not files:
        cause = "this is a folder, and it holds no ACE documents (.sgm and .apf.xml)."
        raise UserError(cause, "Name a file inside it.", place=str(folder))
    final = [file for file in files if _FINAL_PASS in file.relative_to(folder).parts]
    return _paired(final or files)


def _name(file: Path) -> str:
    return _FILE_NAME.sub(r"\1", file.name)


def _paired(files: Iterable[Path]) -> list[Document]:
    found: dict[str, dict[str, Path]] = {}
    for file in files:
        kind = _FILE_NAME.sub(r"\2", file.name).lower()
        first = found.setdefault(_name(file), {}).setdefault(kind, file)
        if first.parent != file.parent:
            raise UserError(
                f"the document is also in {first.parent}.",
                "Name a folder that holds each document once, from one annotation pass.",
                place=str(file),
            )
    for name, pair in found.items():
        for missing in {"sgm", "apf.xml"} - pair.keys():
            [present] = pair.values()
            cause = f"there is no {name}.{missing} beside it."
            raise UserError(
                cause, "Put the two files of an ACE document in one folder.", place=str(present)
            )
    return [Document(name, pair["sgm"], pair["apf.xml"]) for name, pair in sorted(found.items())]


def in_split(documents: Sequence[Document], split: str) -> list[Document]:
    """The documents of the train, dev or test split, which their names decide."""
    # A hash shuffles alike in every version of Python, whatever order the names come in.
    shuffled = sorted(
        documents, key=lambda d: hashlib.sha256(ascii((_SEED, d.name)).encode()).digest()
    )
    start, stop = ((len(documents) * tenths + 5) // 10 for tenths in _TENTHS[split])
    return sorted(shuffled[start:stop])


class Mention(NamedTuple):
    """An entity's head or an event's trigger, as the annotation gives it."""

    # Its offsets count the .sgm without its tags.
    span: Span
    quoted: str
    place: str


def read_annotation(file: TextFile, remarks: Remarks) -> tuple[list[Mention], list[_PlacedLink]]:
    """The mentions and links of an .apf.xml file. Values and times are left out."""
    document = parse_xml(unified(file.text()), file.name).one("source_file").one("document")
    mentions: dict[str | None, Mention] = {}
    for mention in _mentions(document):
        if mentions.setdefault(mention.span.id, mention) is not mention:
            raise UserError(
                f"the ID {mention.span.id} is used twice.", RESTORE, place=mention.place
            )
    values = set()
    for group in document.all("value", "timex2"):
        for value in group.all("value_mention", "timex2_mention"):
            values.add(value["ID"])
            remarks.add("values and times left out", value.place)
    links = []
    for link, place in _links(document, remarks):
        ends = {link.from_id, link.to_id}
        for unknown in sorted(ends.difference(mentions, values)):
            raise UserError(f"no mention has the ID {unknown}.", RESTORE, place=place)
        if ends & values:
            remarks.add("arguments that are values or times left out", place)
        else:
            links.append((link, place))
    return list(mentions.values()), links


def _mentions(document: Element) -> Iterator[Mention]:
    for entity in document.all("entity"):
        for mention in entity.all("entity_mention"):
            subtype, kind = entity.attributes.get("SUBTYPE"), mention.attributes.get("TYPE")
            extra = _as_in_oneie(entity_subtype=subtype, mention_type=kind)
            yield _mention(mention.one("head"), entity["TYPE"], id=mention["ID"], extra=extra)
    for event in document.all("event"):
        for mention in event.all("event_mention"):
            label = f"{event['TYPE']}:{event['SUBTYPE']}"
            yield _mention(mention.one("anchor"), label, id=mention["ID"], kind="trigger")


def _as_in_oneie(**details: str | None) -> dict[str, Any]:
    """An `extra` with the details under OneIE's names, so that they reach such a file."""
    return {"oneie": {key: value for key, value in details.items() if value}}


def _mention(words: Element, label: str, **details: Any) -> Mention:
    charseq = words.one("charseq")
    first, last = charseq["START"], charseq["END"]
    if not all(n.isdecimal() and len(n) < 10 for n in (first, last)) or int(first) > int(last):
        raise charseq.error(f"runs from {first[:20]} to {last[:20]}")
    return Mention(Span(int(first), int(last) + 1, label, **details), charseq.text, charseq.place)


def _links(document: Element, remarks: Remarks) -> Iterator[_PlacedLink]:
    for relation in document.all("relation"):
        if not relation.all("relation_mention"):
            remarks.add("relations with no mention left out", relation.place)
        for mention in relation.all("relation_mention"):
            yield _relation(relation, mention, remarks), mention.place
    for event in document.all("event"):
        for mention in event.all("event_mention"):
            for argument in mention.all("event_mention_argument"):
                link = Link(mention["ID"], argument["REFID"], argument["ROLE"])
                yield link, argument.place


def _relation(relation: Element, mention: Element, remarks: Remarks) -> Link:
    arguments = mention.all("relation_mention_argument")
    ends = {argument["ROLE"]: argument["REFID"] for argument in arguments}
    if not {"Arg-1", "Arg-2"} <= ends.keys():
        raise mention.error("lacks its Arg-1 or its Arg-2")
    for _ in arguments[2:]:
        remarks.add("arguments that are values or times left out", mention.place)
    label, subtype = relation["TYPE"], relation.attributes.get("SUBTYPE")
    extra = _as_in_oneie(
        id=mention.attributes.get("ID"), relation_subtype=subtype and f"{label}:{subtype}"
    )
    return Link(ends["Arg-1"], ends["Arg-2"], label, extra=extra)


class SourceText:
    """The text of a .sgm file, and where the annotation's offsets fall in it.

    Tags are gone and &amp; is one character, though the annotation counts it as five.
    """

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.tag_offsets: list[int] = []
        # For each character, its offset as the annotation counts, and its line.
        self._counted: list[int] = []
        self._lines: list[int] = []
        characters: list[str] = []
        body: dict[str, int] = {}
        counted, line = 0, 1
        for piece in _PIECE.finditer(unified(file.text())):
            if piece["tag"]:
                self.tag_offsets.append(len(characters))
                if piece[0].upper() == "</TEXT>" or piece[0].upper() not in body:
                    body[piece[0].upper()] = len(characters)
            else:
                characters.append(html.unescape(piece[0]) if piece["escape"] else piece[0])
                self._counted.append(counted)
                self._lines.append(line)
                counted += len(piece[0])
            line += piece[0].count("\n")
        self.text = "".join(characters)
        self.body: Extent = body.get("<TEXT>", 0), body.get("</TEXT>", len(self.text))

    def place(self, offset: int) -> str:
        """The file and line of a character, for messages."""
        return self._file.place(self._lines[offset])

    def extent_of(self, counted: Extent) -> Extent:
        """Where offsets of the annotation fall in the text, without white space at the edges."""
        start = max(bisect_right(self._counted, counted[0]) - 1, 0)
        marked = self.text[start : bisect_left(self._counted, counted[1])]
        start += len(marked) - len(marked.lstrip())
        return start, start + len(marked.strip())

    def find(self, quoted: str, expected: Extent) -> Extent | None:
        """Where the quoted words stand, at the expected place or as near to it as can be."""
        for words in (quoted.split(), html.unescape(quoted).split()):
            if words and self.text[slice(*expected)].split() == words:
                return expected
        if not quoted.strip():
            return None
        pattern = re.compile(r"\s+".join(map(re.escape, quoted.split())))
        nearby = pattern.finditer(
            self.text, max(expected[0] - _MAX_SHIFT, 0), expected[1] + _MAX_SHIFT
        )
        extents = [match.span() for match in nearby if not self._cuts_a_word(match.span())]
        return min(extents, key=lambda extent: abs(extent[0] - expected[0]), default=None)

    def _cuts_a_word(self, extent: Extent) -> bool:
        pairs = (self.text[edge - 1 : edge + 1] for edge in extent if 0 < edge < len(self.text))
        return any(pair.isascii() and pair.isalnum() for pair in pairs)


def sentence_extents(
    text: str, tag_offsets: Iterable[int], mentions: Iterable[Extent]
) -> Iterator[Extent]:
    """Cuts a text into sentences at tags, blank lines and full stops, but not inside a mention."""
    inside = {offset for start, end in mentions for offset in range(start + 1, end)}
    ends = (match.end() for match in _END.finditer(text) if not _ends_a_short_form(match))
    for start, end in pairwise(sorted({0, *tag_offsets, *ends, len(text)} - inside)):
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _ends_a_short_form(end: re.Match[str]) -> bool:
    earliest = max(end.start() - _LONGEST_SHORT_FORM, 0)
    return end[0] == "." and bool(_SHORT_FORM.search(end.string, earliest, end.start()))


def read(path: Path, reading: Reading) -> Iterator[Sentence]:
    """Reads the documents in a folder, or the one that a file is half of."""
    documents, split = documents_at(path), reading.split
    if split and path.is_dir():
        count, documents = len(documents), in_split(documents, split)
        if not documents:
            cause = f"the {split} split is empty, as the folder holds too few documents ({count})."
            remedy = "Give at least 10, or name one document's file."
            raise UserError(cause, remedy, place=str(path))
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
        expected = source.extent_of(mention.span.extent)
        if (extent := source.find(mention.quoted, expected)) is None:
            lost.append((mention, expected))
            remarks.add("mentions left out, as their words are not at their offsets", mention.place)
            continue
        if extent != expected:
            remarks.add("mentions moved a few characters, to their words", mention.place)
        spans.append(replace(mention.span, start=extent[0], end=extent[1]))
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
    sentence = Sentence(text, tokenize(text), spans=own, links=(), place=source.place(start))
    sentence = sentence.split_at(edge for span in own for edge in span.extent)
    unknown = frozenset[int]().union(
        *(sentence.tokens_in((first - start, last - start)) for first, last in doubtful)
    )
    return replace(sentence, unknown_tokens=unknown & sentence.tokens_outside_spans())
