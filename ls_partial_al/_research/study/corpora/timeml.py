"""The text and events of TimeML documents, from files, folders and tar archives."""

import io
import re
import tarfile
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.boundaries import sentence_ends
from ls_partial_al._formats.io.sources import byte_chunks, files_in, is_folder, rereadable
from ls_partial_al._formats.markup import RESTORE, parse_xml

_SUFFIX = re.compile(r"\.tml(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Event:
    text: str
    # Both count from the start of the document. Of several words, this is the first.
    word: int
    sentence: int
    # Of its <EVENT> and its <MAKEINSTANCE>: class, tense, aspect, polarity and so on.
    attributes: Mapping[str, str]


@dataclass(frozen=True)
class Document:
    words: Sequence[str]
    # By `eiid`.
    instances: Mapping[str, Event]


@dataclass(frozen=True)
class Stored:
    place: str
    content: bytes


def find_documents(paths: Sequence[Path]) -> dict[str, Stored]:
    """By their file's name, without `.tml`."""
    found: dict[str, Stored] = {}
    for path in paths:
        for name, stored in _stored_at(path):
            earlier = found.setdefault(_SUFFIX.sub("", name), stored)
            if earlier.content != stored.content:
                cause = f"another document has this name: {earlier.place}."
                raise UserError(cause, "Name only one of them.", place=stored.place)
    return found


def read_document(stored: Stored) -> Document:
    markup = _Markup()
    parse_xml(stored.content, stored.place, markup.start, markup.end, markup.add_text)
    if not markup.text.strip():
        raise UserError("this document has no <TEXT>.", RESTORE, place=stored.place)
    tokens, ends = tokenize(markup.text), list(sentence_ends(markup.text))
    token_ends = [end for _, end in tokens]
    # Blank stretches are no sentences, so they are numbered by those that hold a word.
    stretches = sorted({bisect_right(ends, start) for start, _ in tokens})
    instances = {}
    for name, instance in markup.instances.items():
        if event := markup.events.get(instance["eventID"]):
            word = bisect_right(token_ends, event.start)
            sentence = stretches.index(bisect_right(ends, tokens[word][0]))
            text = markup.text[event.start : event.end]
            instances[name] = Event(text, word, sentence, event.attributes | instance)
    return Document([markup.text[start:end] for start, end in tokens], instances)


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


@dataclass
class _Marked:
    attributes: dict[str, str]
    place: str
    start: int
    end: int = 0


class _Markup:
    def __init__(self) -> None:
        self.text = ""
        self.events: dict[str, _Marked] = {}
        self.instances: dict[str, dict[str, str]] = {}
        self._is_in_text = False
        self._open_events: list[_Marked] = []

    def start(self, tag: str, attributes: dict[str, str], place: str) -> None:
        def required(key: str, taken: Mapping[str, object]) -> str:
            if not (value := attributes.get(key)):
                raise UserError(f"<{tag}> has no {key}.", RESTORE, place=place)
            if value in taken:
                raise UserError(f"the {key} {value} is used twice.", RESTORE, place=place)
            return value

        if tag == "TEXT":
            self._is_in_text = True
        elif tag == "EVENT" and self._is_in_text:
            self._open_events.append(_Marked(attributes, place, len(self.text)))
            self.events[required("eid", self.events)] = self._open_events[-1]
        elif tag == "MAKEINSTANCE":
            required("eventID", {})
            self.instances[required("eiid", self.instances)] = attributes

    def end(self, tag: str) -> None:
        if tag == "TEXT":
            self._is_in_text = False
        elif tag == "EVENT" and self._open_events:
            event = self._open_events.pop()
            event.end = len(self.text)
            if not self.text[event.start :].strip():
                raise UserError("<EVENT> has no text.", RESTORE, place=event.place)

    def add_text(self, text: str) -> None:
        if self._is_in_text:
            self.text += text
