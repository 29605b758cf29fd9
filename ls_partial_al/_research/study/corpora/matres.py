"""Reads MATRES (Ning, Wu and Roth, 2018): temporal relations of events in TimeML documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import read_file
from ls_partial_al._formats.io.sources import name_of, stem_of
from ls_partial_al._formats.reading import Remarks
from ls_partial_al._research.study.corpora.timeml import Document, find_documents, read_document

_LABELS = ("BEFORE", "AFTER", "EQUAL", "VAGUE")
_COLUMNS = "document, verb 1, verb 2, instance 1, instance 2 and label"


class Relation(NamedTuple):
    """The temporal relation of two events."""

    # Two keys of `Document.instances`.
    first: str
    second: str
    label: str


@dataclass(frozen=True)
class Timeline:
    """A document, and the relations of its events."""

    document: Document
    relations: Sequence[Relation]
    # Of its first pair.
    place: str


class _Row(NamedTuple):
    """A line of the list of pairs."""

    place: str
    verbs: tuple[str, str]
    relation: Relation


def read_matres(
    path: Path, timeml: Sequence[Path] = (), encoding: str | None = None
) -> list[Timeline]:
    """Reads a list of pairs with its documents, which are beside it unless `timeml` names them."""
    by_document: dict[str, list[_Row]] = {}
    for place, line in read_file(path, encoding).filled_lines():
        name, row = _row(place, line)
        by_document.setdefault(name, []).append(row)
    stored, remarks, timelines = find_documents(timeml or [_beside(path)]), Remarks(), []
    for name, rows in by_document.items():
        if name not in stored:
            cause = f"there is no {name}.tml among the TimeML documents."
            raise UserError(cause, "Add its file or folder to --timeml.", place=rows[0].place)
        document = read_document(stored[name])
        if relations := list(_resolved(rows, document, remarks)):
            timelines.append(Timeline(document, relations, rows[0].place))
    if not timelines:
        cause = "no pair has both its instances in the TimeML documents."
        raise UserError(cause, "Give --timeml the TempEval-3 documents.", place=name_of(path))
    remarks.warn(name_of(path))
    return timelines


def _beside(path: Path) -> Path:
    names = [stem_of(path) + ending for ending in ("", ".tml.tar.gz", ".tml.tar")]
    for candidate in (path.parent / name for name in names):
        if candidate != path and candidate.exists():
            return candidate
    cause = f"its TimeML documents are not beside it, in the folder {names[0]} or in {names[1]}."
    raise UserError(cause, "Name them with --timeml.", place=name_of(path))


def _row(place: str, line: str) -> tuple[str, _Row]:
    cells = [cell.strip().strip('"') for cell in line.strip().split("\t" if "\t" in line else None)]
    if len(cells) != 6:
        cause = f"the line has {len(cells)} column(s), but MATRES has 6."
        raise UserError(cause, f"Give {_COLUMNS}, with a tab between each two.", place=place)
    name, one, other, *instances, label = cells
    if label.upper() not in _LABELS:
        cause = f"{label[:40]!r} is no temporal relation."
        raise UserError(cause, f"Use {', '.join(_LABELS)}, and no header line.", place=place)
    numbers = [instance.removeprefix("ei") for instance in instances]
    if not all(n.isascii() and n.isdecimal() for n in numbers) or numbers[0] == numbers[1]:
        cause = f"{instances[0][:40]!r} and {instances[1][:40]!r} are not two instances."
        raise UserError(cause, "Give the numbers of two eiids, as 415 for ei415.", place=place)
    relation = Relation(f"ei{numbers[0]}", f"ei{numbers[1]}", label.upper())
    return name, _Row(place, (one, other), relation)


def _resolved(rows: Sequence[_Row], document: Document, remarks: Remarks) -> Iterator[Relation]:
    listed: dict[frozenset[str], str] = {}
    for place, verbs, relation in rows:
        ends = relation.first, relation.second
        if (earlier := listed.setdefault(frozenset(ends), place)) != place:
            cause = f"this pair is listed already, in {earlier.rpartition(', ')[2]}."
            raise UserError(cause, "Keep one of the two lines.", place=place)
        if not all(end in document.instances for end in ends):
            remarks.add("pairs left out for an instance that the document lacks", place)
            continue
        for end, verb in zip(ends, verbs, strict=True):
            if _folded(verb) not in _folded(text := document.instances[end].text):
                cause = f"the instance {end} is {text[:40]!r} in the document, not {verb[:40]!r}."
                remedy = "Correct the line, or give --timeml the documents that it was made on."
                raise UserError(cause, remedy, place=place)
        yield relation


def _folded(word: str) -> str:
    return normalize("NFC", word).lower()
