"""Parses WebAnno TSV 3: the layers that its header declares, and its sentences' rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile

HEADER = re.compile(r"\s*#\s*FORMAT\s*=\s*WebAnno TSV 3", re.IGNORECASE)
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_ADDRESS = re.compile(r"\d{1,9}-\d{1,9}(?:\.\d{1,9})?")
_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})")
_NUMBERED = re.compile(r"(.*?)(?<!\\)\[(\d{1,9}(?:_\d{1,9})?)\]", re.DOTALL)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_ESCAPED = re.compile(r"\\(->|[][\\|_;*tnrfb])")
_FIRST_COLUMN = 3


class Layer(NamedTuple):
    """A kind of annotation: SP for spans, RL for relations, or CH for coreference chains."""

    kind: str
    name: str
    features: list[str]
    # Of its first feature. A layer with none has a column all the same.
    column: int

    @property
    def short_name(self) -> str:
        """Its name without the package."""
        return self.name.rpartition(".")[2]


class Row(NamedTuple):
    """The line of a token such as 1-3, or of a part of one such as 1-3.1. Offsets are in UTF-16."""

    address: str
    start: int
    end: int
    word: str
    cells: list[str]
    place: str


@dataclass
class Block:
    """A sentence's lines."""

    id: str | None = None
    text_lines: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


class Value(NamedTuple):
    """One annotation's value in a cell, and the number in brackets that tells it from others."""

    # Empty for `*`, which says that the feature is not set.
    text: str
    number: str


def unescaped(text: str) -> str:
    """The text without the backslashes that guard reserved characters."""
    return _ESCAPED.sub(lambda match: _ESCAPES.get(match[1], match[1]), text)


def pieces(cell: str, separator: str) -> list[str]:
    """The cell's pieces, still escaped. It has none if it is `_`."""
    if cell in ("_", ""):
        return []
    return re.findall(rf"(?:\\.?|[^\\{separator}])+", cell, re.DOTALL)


def value_of(piece: str) -> Value:
    """A piece such as `PER[3]` taken apart."""
    text, number = match.groups() if (match := _NUMBERED.fullmatch(piece)) else (piece, "")
    return Value("" if text == "*" else unescaped(text).strip(), number)


def documents(file: TextFile) -> Iterator[tuple[list[Layer], list[Block]]]:
    """The layers and sentences under each header. Joined files have several."""
    layers: list[Layer] = []
    blocks = [Block()]
    for place, line in file.filled_lines():
        if HEADER.match(line):
            if blocks[0].rows:
                yield layers, [block for block in blocks if block.rows]
            layers, blocks = [], [Block()]
        elif declared := _LAYER.match(line):
            if blocks[0].rows:
                cause = "this layer is declared below a sentence."
                raise UserError(cause, "Move it to the header.", place=place)
            name, *features = declared[2].strip().rstrip("|").split("|")
            layers.append(Layer(declared[1], name, features, _width(layers)))
        elif line.startswith("#"):
            if blocks[-1].rows:
                blocks.append(Block())
            key, _, value = line.partition("=")
            if key == "#Text":
                blocks[-1].text_lines.append(unescaped(value.rstrip("\t")))
            elif key == "#Sentence.id":
                blocks[-1].id = unescaped(value.strip()) or None
        else:
            row, before = _row(line, _width(layers), place), blocks[-1].rows[-1:]
            if before and before[0].address.split("-")[0] != row.address.split("-")[0]:
                blocks.append(Block())
            blocks[-1].rows.append(row)
    if blocks[0].rows:
        yield layers, [block for block in blocks if block.rows]


def _width(layers: Sequence[Layer]) -> int:
    return _FIRST_COLUMN + sum(max(len(layer.features), 1) for layer in layers)


def _row(line: str, width: int, place: str) -> Row:
    cells = [cell.strip(" ") for cell in line.split("\t")]
    offsets = _OFFSETS.fullmatch(cells[1]) if len(cells) >= _FIRST_COLUMN else None
    if not (offsets and _ADDRESS.fullmatch(cells[0]) and cells[2]):
        raise UserError(
            "this line does not begin with a token's number, its offsets and its text.",
            "Write them with tabs between, as in 1-1<tab>0-4<tab>Mira.",
            place=place,
        )
    if len(cells) < width or any(cell not in ("", "_") for cell in cells[width:]):
        cause = f"the line has {len(cells)} columns, but the header's layers make {width}."
        raise UserError(cause, "Give each feature a cell, with _ for none.", place=place)
    return Row(cells[0], int(offsets[1]), int(offsets[2]), unescaped(cells[2]), cells, place)
