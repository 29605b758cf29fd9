"""Reads and writes brat's standoff: for each document, a .txt text and an .ann annotation."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, groupby, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ls_partial_al._data.codec import with_labels
from ls_partial_al._data.document import DOCUMENT_KEY, placed
from ls_partial_al._data.sentence import Extent, Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._formats.conversion_warnings import (
    FAR_LINKS_LOST,
    NOTES_LOST,
    ConversionWarnings,
    count_far_links_lost,
    count_parted,
    count_unknowns,
)
from ls_partial_al._formats.documents import (
    far_links,
    join_document,
    split_document,
    whole_documents,
    with_lines,
)
from ls_partial_al._formats.graphs import kept
from ls_partial_al._formats.io.files import TextFile, read_file
from ls_partial_al._formats.io.sources import unpacked_name
from ls_partial_al._formats.locating import Locator
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Reading, Remarks

# The key of a span's and a link's `extra`, for an object with the two keys below.
KEPT_KEY = "brat"
# Attributes, normalisations and notes, each as its letter and the text before and after the id.
NOTES = "notes"
# On the later pieces of a discontinuous span: the id of its first.
PART_OF = "part_of"
_PARTNERS = {".txt": ".ann", ".ann": ".txt"}
_EXTENT = r"\d{1,9} +\d{1,9}"
_NOTE = r"(?P<label>\S+) +(?P<target>\S+)(?P<rest>.*)"
# By the first letter of its id: a line's pattern, and an example for messages.
_SHAPES = {
    "T": (
        rf"(?P<label>\S+)\s+(?P<extents>{_EXTENT}(?: *; *{_EXTENT})*)(?:\s(?P<quoted>.*))?",
        "T1<tab>PER 0 4<tab>Mira",
    ),
    "R": (r"(?P<label>\S+) +(?P<ends>\S+:\S+ +\S+:\S+)(?:\t.*)?", "R1<tab>knows Arg1:T1 Arg2:T2"),
    "E": (r"(?P<label>\S+):(?P<trigger>\S+)(?P<ends>(?: +\S++)*+)", "E1<tab>Hire:T3 Agent:T1"),
    "*": (r"(?P<label>\S+)(?P<ends>(?: +\S++){2,}+)", "*<tab>Equiv T1 T2"),
    "A": (_NOTE, "A1<tab>Negated E1"),
    "M": (_NOTE, "M1<tab>Negated E1"),
    "N": (_NOTE, "N1<tab>Reference T1 Registry:42<tab>Mira"),
    "#": (_NOTE, "#1<tab>AnnotatorNotes T1<tab>a note"),
}
_NUMBERED_ROLE = re.compile(r"(.*\S)(?:[2-9]|1[0-9])")
_SENTENCES_A_FILE = 100
_NOT_IN_A_FILE_NAME = re.compile(r"[^\w.-]|^\.")
_NOT_IN_A_LABEL = re.compile(r"[\s:\0]")
_PIECE_OF_A_LINE = re.compile(r"[^\s\0](?:[^\r\n\t\0]*[^\s\0])?")
_SECTIONS = ("entities", "relations", "events", "attributes")
# By section of annotation.conf: the arguments of each type that was written.
_Types = dict[str, dict[str, set[str]]]


def partner_of(path: Path) -> Path | None:
    """The .ann file beside a .txt file, or the reverse."""
    name = unpacked_name(path)
    if not (suffix := _PARTNERS.get(name.suffix.lower())):
        return None
    names = (
        name.stem + each + packed for each in (suffix, suffix.upper()) for packed in ("", ".gz")
    )
    return next(filter(os.path.isfile, map(path.with_name, names)), None)


def _is_annotation(path: Path) -> bool:
    return unpacked_name(path).suffix.lower() == ".ann"


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads the document that a .txt or .ann file is half of."""
    annotation: TextFile | None = None
    if partner := partner_of(file.path):
        annotation = read_file(partner, reading.encoding, may_be_blank=True)
        if _is_annotation(file.path):
            file, annotation = annotation, file
    elif unpacked_name(file.path).suffix.lower() != ".txt":
        raise UserError(
            "a brat document is two files, NAME.txt and NAME.ann, and the .txt is not here.",
            "Put them in one folder, and name that or one of them.",
            place=file.name,
        )
    text = file.text()
    document = Sentence(text, tokenize(text), reading.document_name(file.path))
    if annotation:
        document = _labelled(document, annotation, reading)
    if not document.tokens:
        reading.remarks.leave_out("empty files", file.name)
    line_ends = None if reading.splits(True) else [end.end() for end in re.finditer("[\r\n]", text)]
    return with_lines(split_document(document, ends=line_ends, language=reading.language), file)


def _labelled(document: Sentence, annotation: TextFile, reading: Reading) -> Sentence:
    if annotation.is_blank and document.tokens:
        remark = 'empty .ann files, read as "nothing here" (delete those of unread documents)'
        reading.remarks.add(remark, annotation.name)
    layers = read_layers(annotation, document.text, reading.remarks)
    if not layers["links"] and not _folder_has_links(annotation.path.parent, reading):
        del layers["links"]
    return with_labels(replace(document, place=annotation.name), layers)


def _folder_has_links(folder: Path, reading: Reading) -> bool:
    """Whether any annotation in the folder has a link. Only then is their absence an answer."""
    if folder not in reading.folders_with_links:
        found = False
        with suppress(OSError):
            for path in filter(_is_annotation, folder.iterdir()):
                with suppress(UserError):
                    lines = read_file(path, reading.encoding).lines() if path.is_file() else ()
                    found = any(line.startswith(("R", "E", "*")) for line in lines)
                if found:
                    break
        reading.folders_with_links[folder] = found
    return reading.folders_with_links[folder]


class _Line(NamedTuple):
    """A line of an .ann file, parsed."""

    id: str
    parts: re.Match[str]
    place: str


def read_layers(file: TextFile, text: str, remarks: Remarks) -> dict[str, list[dict[str, Any]]]:
    """Reads an .ann file into `spans` and `links`, as the `jsonl` format has them."""
    lines = _lines(file)
    notes = defaultdict(list)
    for letter in "AMN#":
        for _, parts, _ in lines[letter]:
            notes[parts["target"]].append([letter, parts["label"], parts["rest"]])
    locator = Locator(text)
    extents = {line.id: _extents(line, locator, remarks) for line in lines["T"]}
    # What a link to each id leads to. A trigger stands for its first event.
    ends = {name: name for name in extents} | {event.id: event.id for event in lines["E"]}
    for event in reversed(lines["E"]):
        if (trigger := event.parts["trigger"]) not in extents:
            raise _dangling(trigger, event.place)
        ends[trigger] = event.id
        notes[event.id] += notes.pop(trigger, ())

    def kept(name: str) -> dict[str, Any]:
        return {KEPT_KEY: {NOTES: own}} if (own := notes.pop(name, None)) else {}

    spans: list[dict[str, Any]] = []
    for name, parts, _ in (*lines["T"], *lines["E"]):
        if ends[name] == name:
            is_event = "trigger" in parts.groupdict()
            shared = {"label": parts["label"], "kind": "trigger" if is_event else "entity"}
            for n, (start, end) in enumerate(extents[parts["trigger"] if is_event else name]):
                own = {"id": f"{name} {n + 1}", KEPT_KEY: {PART_OF: name}} if n else kept(name)
                spans.append({"id": name, "start": start, "end": end} | shared | own)
    links = []
    for line, source, target, label in _links(lines):
        for missing in sorted({source, target} - ends.keys()):
            raise _dangling(missing, line.place)
        own = kept(line.id) if line.id.startswith("R") else {}
        links.append({"from": ends[source], "to": ends[target], "label": label} | own)
    for _ in filter(None, notes.values()):
        remarks.add("attributes and notes left out, as what they are on is missing", file.name)
    return {"spans": spans, "links": links}


def _lines(file: TextFile) -> dict[str, list[_Line]]:
    lines: dict[str, list[_Line]] = defaultdict(list)
    ids = set()
    for place, line in file.filled_lines():
        name, rest, *_ = *line.strip().split(maxsplit=1), ""
        pattern, example = _SHAPES.get(name[0], (None, _SHAPES["T"][1]))
        if not pattern or not (parts := re.fullmatch(pattern, rest)):
            cause = f"{line[:60]!r} is not a line of a brat annotation."
            raise UserError(cause, f"Write it like {example}.", place=place)
        if name in ids and name[0] in "TRE":
            raise UserError(f"the id {name} is used twice.", "Give each its own.", place=place)
        ids.add(name)
        lines[name[0]].append(_Line(name, parts, place))
    return lines


def _extents(line: _Line, locator: Locator, remarks: Remarks) -> list[Extent]:
    """A span's pieces, joined across white space, since brat cuts a span at a line end."""
    numbers = [int(number) for number in re.findall(r"\d+", line.parts["extents"])]
    given = list(zip(numbers[::2], numbers[1::2], strict=True))
    found = locator.find(given, quoted := line.parts["quoted"])
    if not found or not all(locator.text[start:end].strip() for start, end in found):
        marked = " ".join(locator.text[start:end] for start, end in given)
        raise UserError(
            f"{line.id} quotes {(quoted or '')[:40]!r}, but its offsets mark {marked[:40]!r}.",
            "Use the .txt file that belongs to this annotation, unedited, or correct the offsets.",
            place=line.place,
        )
    extents, *rest = [min(found)], *sorted(found)[1:]
    for start, end in rest:
        if locator.text[extents[-1][1] : start].strip():
            extents.append((start, end))
        else:
            extents[-1] = extents[-1][0], max(end, extents[-1][1])
    if len(extents) > 1:
        remarks.add("discontinuous spans, read as a span for each piece", line.place)
    return extents


def _links(lines: dict[str, list[_Line]]) -> Iterator[tuple[_Line, str, str, str]]:
    for line in lines["R"]:
        ends = [end.rpartition(":") for end in line.parts["ends"].split()]
        if [role.lower() for role, _, _ in ends] == ["arg2", "arg1"]:
            ends.reverse()
        yield line, ends[0][2], ends[1][2], line.parts["label"]
    for line in lines["E"]:
        ends = [end.rpartition(":") for end in line.parts["ends"].split()]
        roles = {role for role, _, _ in ends}
        for role, _, target in ends:
            if not role:
                cause = f"the argument {target[:40]!r} has no role."
                raise UserError(cause, f"Write it like {_SHAPES['E'][1]}.", place=line.place)
            # A role that is filled again gets a number.
            base = _NUMBERED_ROLE.fullmatch(role)
            yield line, line.id, target, base[1] if base and base[1] in roles else role
    for line in lines["*"]:
        for source, target in pairwise(line.parts["ends"].split()):
            yield line, source, target, line.parts["label"]


def _dangling(name: str, place: str) -> UserError:
    cause = f"no span or event has the id {name[:40]!r}."
    return UserError(cause, "Add it, or remove this line.", place=place)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[tuple[str, str]]:
    """Yields the name and text of each file of a folder that brat can open."""
    names = UniqueNames(on_disk=True)
    types: _Types = {section: defaultdict(set) for section in _SECTIONS}
    has_links = any(s.links or any(p.kind == "trigger" for p in s.spans or ()) for s in sentences)
    for group in _documents(sentences, warnings):
        document = join_document(group)
        count_far_links_lost(group, document, warnings)
        has_spans = document.spans is not None
        for sentence in group:
            linked = has_spans and has_links
            count_unknowns(sentence, warnings, has_spans=has_spans, has_links=linked)
        stem = _NOT_IN_A_FILE_NAME.sub("_", str(document.id))[:60] or "_"
        # Some file systems ignore letter case.
        stem += names.claim(stem.lower()).removeprefix(stem.lower())
        warnings["document ids respelled to fit a file's name"] += stem != str(document.id)
        text = re.sub("\0|^\ufeff", " ", document.text)
        warnings["texts with a control character, written as a space"] += text != document.text
        yield f"{stem}.txt", text
        if has_spans:
            lines = _Annotation(replace(document, text=text), types, warnings).lines()
            yield f"{stem}.ann", "".join(f"{line}\n" for line in lines)
    yield "annotation.conf", _configuration(types)


def _documents(
    sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[Sequence[Sentence]]:
    """The sentences of each file. Those of no whole document share files, a line each."""

    def kind(group: tuple[list[Sentence], bool]) -> tuple[bool, bool, str]:
        first = group[0][0]
        return group[1], first.spans is None, str(first.extra.get(DOCUMENT_KEY, ""))

    count = 0
    for (are_whole, _, name), groups in groupby(whole_documents(sentences), kind):
        if are_whole:
            yield from (group for group, _ in groups)
            continue
        remaining = (group[0] for group, _ in groups)
        while batch := list(islice(remaining, _SENTENCES_A_FILE)):
            count += 1
            for sentence in batch:
                count_parted(sentence, warnings)
                warnings[FAR_LINKS_LOST] += len(far_links(sentence))
            starts = accumulate((len(sentence.text) + 1 for sentence in batch), initial=0)
            yield [
                placed(
                    s, name or f"{count:06}", start, "\n" * (n > 0), "\n" * (n == len(batch) - 1)
                )
                for n, (s, start) in enumerate(zip(batch, starts, strict=False))
            ]


def _configuration(types: _Types) -> str:
    """The text of annotation.conf. brat marks as an error any type that it does not list."""
    lines = []
    for section, own in types.items():
        lines.append(f"[{section}]")
        if section == "relations":
            lines.append("<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>")
        lines += (f"{name}\t{', '.join(sorted(own[name]))}".rstrip() for name in sorted(own))
    return "".join(f"{line}\n" for line in lines)


class _Annotation:
    """Writes the .ann file of one document."""

    def __init__(self, document: Sentence, types: _Types, warnings: ConversionWarnings) -> None:
        self._document, self._types, self._warnings = document, types, warnings
        self._counts = Counter[str]()

    def lines(self) -> Iterator[str]:
        """The file's lines: spans, then relations, then events."""
        spans = self._document.spans or ()
        pieces = self._pieces(spans)
        ids: dict[str | None, str] = {}
        events: dict[str, tuple[Span, str]] = {}
        # Events of one type on the same words share one trigger.
        triggers: dict[str, str] = {}
        for first, *others in pieces:
            mark = f"{self._label(first.label)} {self._located([first, *others])}"
            if not (name := triggers.get(mark) if first.kind == "trigger" else None):
                name = self._next("T")
                yield f"{name}\t{mark}"
            ids[first.id] = name
            if first.kind == "trigger":
                triggers[mark] = name
                ids[first.id] = self._next("E")
                events[ids[first.id]] = first, name
            else:
                self._types["entities"][_spelled(first.label)] = set()
            ids |= {other.id: ids[first.id] for other in others}
            yield from self._notes(first.extra, ids[first.id])
        arguments = defaultdict(list)
        for link in self._document.links or ():
            source, target, label = ids[link.from_id], ids[link.to_id], self._label(link.label)
            if source in events:
                arguments[source].append((label, target))
                notes = list(self._kept_notes(link.extra))
                self._warnings[NOTES_LOST] += len(notes)
                continue
            name = self._next("R")
            self._types["relations"][label] = {"Arg1:<ANY>", "Arg2:<ANY>"}
            yield f"{name}\t{label} Arg1:{source} Arg2:{target}"
            yield from self._notes(link.extra, name)
        for name, (trigger, trigger_id) in events.items():
            roles, parts = Counter[str](), [f"{_spelled(trigger.label)}:{trigger_id}"]
            for role, target in arguments[name]:
                roles[role] += 1
                parts.append(f"{role}{roles[role] if roles[role] > 1 else ''}:{target}")
            self._types["events"][_spelled(trigger.label)] |= {f"{r}*:<ANY>" for r in roles}
            yield f"{name}\t{' '.join(parts)}"

    @staticmethod
    def _pieces(spans: Sequence[Span]) -> list[list[Span]]:
        """Each span, with those that were read as its later pieces."""
        groups: list[list[Span]] = []
        by_id: dict[str | None, list[Span]] = {}
        for span in spans:
            first = kept(KEPT_KEY, span.extra, ()).get(PART_OF)
            if isinstance(first, str) and first in by_id and by_id[first][0].label == span.label:
                by_id[first].append(span)
            else:
                groups.append([span])
                by_id[span.id] = groups[-1]
        return groups

    def _located(self, pieces: Sequence[Span]) -> str:
        text = self._document.text
        parts = [
            part
            for span in pieces
            for part in _PIECE_OF_A_LINE.finditer(text, span.start, span.end)
        ]
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        return f"{offsets}\t{' '.join(part[0] for part in parts)}"

    def _notes(self, extra: Mapping[str, Any], target: str) -> Iterator[str]:
        for letter, label, rest in self._kept_notes(extra):
            line = f"{self._next(letter)}\t{self._label(label)} {target}{rest}"
            yield re.sub(r"[\r\n\0]", " ", line)

    @staticmethod
    def _kept_notes(extra: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
        notes = kept(KEPT_KEY, extra, ()).get(NOTES)
        for note in notes if isinstance(notes, list) else ():
            match note:
                case ["A" | "M" | "N" | "#" as letter, str(label), str(rest)]:
                    yield letter, label, rest

    def _next(self, letter: str) -> str:
        self._counts[letter] += 1
        return f"{letter}{self._counts[letter]}"

    def _label(self, label: str) -> str:
        spelled = _spelled(label)
        self._warnings["labels respelled, with _ for a space or a colon"] += spelled != label
        return spelled


def _spelled(label: str) -> str:
    return _NOT_IN_A_LABEL.sub("_", label)
