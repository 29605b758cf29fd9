"""Reads the text and events of TimeML documents, from files, folders and tar archives."""

import io
import re
import tarfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.boundaries import sentence_ends
from ls_partial_al._formats.io.sources import byte_chunks, files_in, is_folder, rereadable
from ls_partial_al._formats.markup import RESTORE, Element, parse_xml

_SUFFIX = re.compile(r"\.tml(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Event:
    """An instance of an event, and where it stands."""

    text: str
    # Both count from the start of the document. Of several words, this is the first.
    word: int
    sentence: int
    # Of its <EVENT> and its <MAKEINSTANCE>: class, tense, aspect, polarity and so on.
    attributes: Mapping[str, str]


@dataclass(frozen=True)
class Document:
    """A document's words and events."""

    words: Sequence[str]
    # By `eiid`.
    instances: Mapping[str, Event]


@dataclass(frozen=True)
class Stored:
    """A document's bytes, not yet parsed."""

    place: str
    content: bytes


def find_documents(paths: Sequence[Path]) -> dict[str, Stored]:
    """The documents at these paths, by their file's name without `.tml`."""
    found: dict[str, Stored] = {}
    for path in paths:
        for name, stored in _stored_at(path):
            earlier = found.setdefault(_SUFFIX.sub("", name), stored)
            if earlier.content != stored.content:
                cause = f"another document has this name: {earlier.place}."
                raise UserError(cause, "Name only one of them.", place=stored.place)
    return found


def read_document(stored: Stored) -> Document:
    """Parses a TimeML document into its words and its event instances."""
    root = parse_xml(stored.content, stored.place)
    text, events = "", []
    for body in root.below("TEXT"):
        events += [replace(e, start=len(text) + e.start - body.start) for e in body.below("EVENT")]
        text += body.text
    for blank in (event for event in events if not event.text.strip()):
        raise blank.error("has no text")
    if not text.strip():
        raise UserError("this document has no <TEXT>.", RESTORE, place=stored.place)
    tokens, ends = tokenize(text), list(sentence_ends(text))
    token_ends = [end for _, end in tokens]
    # Blank stretches are no sentences, so they are numbered by those that hold a word.
    stretches = sorted({bisect_right(ends, start) for start, _ in tokens})
    by_id, instances = _by_id(events, "eid"), {}
    for name, instance in _by_id(root.below("MAKEINSTANCE"), "eiid").items():
        if event := by_id.get(instance["eventID"]):
            word = bisect_right(token_ends, event.start)
            sentence = stretches.index(bisect_right(ends, tokens[word][0]))
            attributes = event.attributes | instance.attributes
            instances[name] = Event(event.text, word, sentence, attributes)
    return Document([text[start:end] for start, end in tokens], instances)


def _by_id(elements: Iterable[Element], key: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in elements:
        if found.setdefault(element[key], element) is not element:
            cause = f"the {key} {element[key]} is used twice."
            raise UserError(cause, RESTORE, place=element.place)
    return found


def _stored_at(path: Path) -> Iterator[tuple[str, Stored]]:
    if is_folder(path):
        for file in files_in(path):
            if _SUFFIX.search(file.name):
                yield from _stored_at(file)
        return
    content = b"".join(byte_chunks(path, rereadable(path)))
    if _SUFFIX.search(path.name):
        yield path.name, Stored(str(path), content)
        return
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                is_document = member.isreg() and _SUFFIX.search(name) and name[0] != "."
                if is_document and (packed := archive.extractfile(member)):
                    yield name, Stored(f"{path}/{member.name}", packed.read())
    except tarfile.TarError:
        cause = "this is neither a .tml file nor a whole tar archive."
        raise UserError(cause, "Name TimeML files, or their folder.", place=str(path)) from None
