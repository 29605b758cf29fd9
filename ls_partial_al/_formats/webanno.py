"""Reads WebAnno TSV 3, which WebAnno and INCEpTION export: a document a file, a token a line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._data.document import START_KEY
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.documents import split_document
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.limits import RECORD_CHARACTERS, too_long
from ls_partial_al._formats.locating import from_utf16
from ls_partial_al._formats.reading import Reading, Remarks
from ls_partial_al._formats.webanno_lines import Block, Layer, Row, documents, pieces, value_of
from ls_partial_al._formats.words import text_and_tokens

# The built-in layers that describe words, and hold no mentions.
_GRAMMAR = re.compile(r".*\.api\.(?:lexmorph|segmentation|syntax|transform|metadata)\..*")
_LABEL_FEATURE = re.compile(r"value|label|.*type|tag|category|class|name", re.IGNORECASE)
# The file has only the offsets of what stood between two sentences.
_WIDEST_GAP = 1000


@dataclass
class _Mention:
    """A span of one layer, which may run over several rows."""

    id: str
    label: str
    extent: Extent
    place: str
    # For an event's slots: each role, and the layer and address of its filler.
    slots: list[tuple[str, str, str]] = field(default_factory=list)


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads the file's document, with its own sentences and tokens."""
    if sum(map(len, file.chunks())) > 10 * RECORD_CHARACTERS:
        raise too_long("document", file.name)
    for number, (layers, blocks) in enumerate(documents(file), 1):
        name = reading.document_name(file.path) + (f"-part{number}" if number > 1 else "")
        document = _Document(layers, blocks, reading.remarks)
        whole = document.labelled(name, file.name)
        for sentence in split_document(whole, ends=document.starts):
            block = document.starts.get(sentence.extra[START_KEY], blocks[0])
            yield replace(sentence, id=block.id or sentence.id, place=block.rows[0].place)


class _Document:
    """A document's text, put together from its sentences, and the annotations on its rows."""

    def __init__(self, layers: Sequence[Layer], blocks: Sequence[Block], remarks: Remarks) -> None:
        self._layers, self._remarks = layers, remarks
        self._text = ""
        self._rows = [row for block in blocks for row in block.rows]
        self._words = [row for row in self._rows if "." not in row.address]
        self._extents: dict[str, Extent] = {}
        # By a row's address: its mentions, each with its layer and its number in brackets.
        self._at: dict[str, list[tuple[str, str, _Mention]]] = defaultdict(list)
        self._mentions: dict[tuple[object, ...], _Mention] = {}
        # Each sentence by the offset of its first token.
        self.starts: dict[int, Block] = {}
        end = None
        for block in blocks:
            gap = block.rows[0].start - (end or 0)
            self._text += " " * (gap if 0 <= gap <= _WIDEST_GAP else 1)
            self._add_text(block)
            end = max(row.end for row in block.rows)

    def _add_text(self, block: Block) -> None:
        words = [row.word for row in block.rows if "." not in row.address]
        given = "\n".join(block.text_lines).strip()
        text, tokens = text_and_tokens(words, given)
        if given and text != given:
            remark = "texts that differ from their tokens, replaced by the tokens"
            self._remarks.add(remark, block.rows[0].place)
        offset, remaining, word = len(self._text), iter(tokens), None
        self._text += text
        self.starts[offset] = block
        for row in block.rows:
            if row.address in self._extents or ("." in row.address and word is None):
                cause = f"the number {row.address} is out of order."
                raise UserError(cause, "Export the document again.", place=row.place)
            if "." not in row.address:
                word, (start, end) = row, next(remaining)
                self._extents[row.address] = offset + start, offset + end
            elif word:
                inside = (row.start - word.start, row.end - word.start)
                [(start, end)] = from_utf16([inside], word.word)
                first = self._extents[word.address][0]
                self._extents[row.address] = first + start, first + end

    def labelled(self, name: str, place: str) -> Sentence:
        """The whole document with its spans, links, parts of speech and tree."""
        tokens = [list(self._extents[row.address]) for row in self._words]
        record: dict[str, Any] = {"id": name, "text": self._text, "tokens": tokens}
        links: list[dict[str, str]] | None = None
        for layer in self._layers:
            if layer.short_name == "POS":
                record["columns"] = [[_label(layer, row, 0) or "_"] for row in self._words]
            elif layer.short_name == "Dependency":
                record |= self._tree(layer)
            elif layer.kind == "CH" or _GRAMMAR.fullmatch(layer.name):
                self._remarks.add(f"layers such as {layer.short_name} left out", place)
            elif layer.kind == "SP":
                record["spans"] = []
                self._find_mentions(layer)
                links = [] if _slot_columns(layer) else links
            else:
                links = [*(links or ()), *self._relations(layer)]
        if "spans" in record:
            record["spans"] = [_span(each) for each in self._mentions.values() if each.label]
            record["unknown_tokens"] = self._unknown(tokens)
            record["links"] = None if links is None else [*links, *self._arguments()]
            edges = {edge for token in tokens for edge in token}
            cuts_a_word = any(not edges.issuperset(m.extent) for m in self._mentions.values())
            if cuts_a_word and record.pop("deprels", None) and record.pop("heads"):
                self._remarks.add("trees left out, as a span cuts one of their words", place)
        return sentence_from_json(record, place)

    def _find_mentions(self, layer: Layer) -> None:
        for row in self._rows:
            start, end = self._extents[row.address]
            for depth, piece in enumerate(pieces(row.cells[layer.column], "|")):
                number = value_of(pieces(piece, ";")[0] if pieces(piece, ";") else piece).number
                key = (layer.name, number) if number else (layer.name, row.address, depth)
                if mention := self._mentions.get(key):
                    mention.extent = min(mention.extent[0], start), max(mention.extent[1], end)
                else:
                    label = _label(layer, row, depth)
                    mention = _Mention(
                        f"s{len(self._mentions) + 1}", label, (start, end), row.place
                    )
                    mention.slots = list(_slots(layer, row, depth))
                    self._mentions[key] = mention
                self._at[row.address].append((layer.name, number, mention))

    def _unknown(self, tokens: Sequence[list[int]]) -> list[int]:
        text = Sentence(self._text, tuple((start, end) for start, end in tokens))
        unlabelled = [mention for mention in self._mentions.values() if not mention.label]
        for mention in unlabelled:
            self._remarks.add("spans with no label, whose tokens are unknown", mention.place)
        return [token for mention in unlabelled for token in text.tokens_in(mention.extent)]

    def _mention_at(self, address: str, number: str, layer: str | None) -> _Mention | None:
        """The labelled mention on a row that has this number. 0 or none is the only one there."""
        there = [(n, m) for name, n, m in self._at.get(address, ()) if layer in (name, None)]
        fitting = [m for n, m in there if n == number] if number not in ("", "0") else None
        found = [m for _, m in there] if fitting is None else fitting
        return found[0] if found and found[0].label else None

    def _relations(self, layer: Layer) -> Iterator[dict[str, str]]:
        base = layer.features[-1].removeprefix("BT_") if layer.features else None
        for row in self._rows:
            for depth, piece in enumerate(pieces(row.cells[_last_column(layer)], "|")):
                address, numbers = value_of(piece)
                source_number, _, target_number = numbers.partition("_")
                source = self._mention_at(address, source_number, base)
                target = self._mention_at(row.address, target_number, base)
                label = _label(layer, row, depth) or layer.short_name
                yield from self._link(source, target, label, row.place)

    def _arguments(self) -> Iterator[dict[str, str]]:
        known = {layer.name for layer in self._layers}
        for trigger in self._mentions.values():
            for role, layer, target in trigger.slots:
                filler = self._mention_at(*value_of(target), layer if layer in known else None)
                yield from self._link(
                    trigger if trigger.label else None, filler, role, trigger.place
                )

    def _link(
        self, source: _Mention | None, target: _Mention | None, label: str, place: str
    ) -> Iterator[dict[str, str]]:
        if source and target:
            yield {"from": source.id, "to": target.id, "label": label}
        else:
            self._remarks.add("links left out, as an end is no labelled span", place)

    def _tree(self, layer: Layer) -> Mapping[str, list[Any]]:
        numbers = {row.address: number for number, row in enumerate(self._words, 1)}
        heads: list[int | None] = []
        for row in self._words:
            sources = [value_of(p).text for p in pieces(row.cells[_last_column(layer)], "|")]
            for _ in sources[1:]:
                self._remarks.add("further heads of a word left out", row.place)
            # The root is drawn as an arc from itself.
            source = sources[0] if sources else ""
            heads.append(0 if source == row.address else numbers.get(source))
        relations = [_label(layer, row, 0) or None for row in self._words]
        return {"heads": heads, "deprels": ["root" if r == "ROOT" else r for r in relations]}


def _span(mention: _Mention) -> dict[str, Any]:
    start, end = mention.extent
    kind = "trigger" if mention.slots else "entity"
    return {"id": mention.id, "start": start, "end": end, "label": mention.label, "kind": kind}


def _last_column(layer: Layer) -> int:
    return layer.column + max(len(layer.features), 1) - 1


def _slot_columns(layer: Layer) -> list[int]:
    """The positions of the features that hold roles. The fillers are in the next."""
    return [n for n, name in enumerate(layer.features[:-1]) if name.startswith("ROLE_")]


def _piece(layer: Layer, row: Row, feature: int, depth: int) -> str:
    stacked = pieces(row.cells[layer.column + feature], "|")
    return stacked[depth] if depth < len(stacked) else ""


def _slots(layer: Layer, row: Row, depth: int) -> Iterator[tuple[str, str, str]]:
    for n in _slot_columns(layer):
        roles, targets = (pieces(_piece(layer, row, each, depth), ";") for each in (n, n + 1))
        for role, target in zip(roles, targets, strict=False):
            if value_of(target).text:
                yield value_of(role).text or layer.short_name, layer.features[n + 1], target


def _label(layer: Layer, row: Row, depth: int) -> str:
    """An annotation's label: the feature that is named like one, or the first, or its layer."""
    slots = {n + step for n in _slot_columns(layer) for step in (0, 1)}
    plain = [
        n
        for n, name in enumerate(layer.features)
        if n not in slots and name != "identifier" and not name.startswith("BT_")
    ]
    if not plain:
        return layer.short_name
    named = [n for n in plain if _LABEL_FEATURE.fullmatch(layer.features[n])]
    label = value_of(_piece(layer, row, (named or plain)[0], depth)).text
    return layer.short_name if label in ("true", "false") else label
