"""From sentences to a folder that brat can open."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, islice
from pathlib import Path
from typing import Any

from ls_partial_al._data.document import DOCUMENT_KEY, placed
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._formats.brat.layout import KEPT_KEY, NOTES, PART_OF
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_parted
from ls_partial_al._formats.details import count_far_links_lost
from ls_partial_al._formats.documents import far_links, join_document, whole_documents
from ls_partial_al._formats.graphs import count_losses, kept, labels_in
from ls_partial_al._formats.io.output import write_folder
from ls_partial_al._formats.names import UniqueNamesOnDisk

_SENTENCES_A_FILE = 100
_NOT_IN_A_FILE_NAME = re.compile(r"[^\w.-]|^\.")
_NOT_IN_A_LABEL = re.compile(r"[\s:\0]")
_LINE = re.compile(r"[^\s\0](?:[^\r\n\t\0]*[^\s\0])?")
_SECTIONS = ("entities", "relations", "events", "attributes")


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings, folder: Path | None) -> None:
    write_folder(_files(sentences, warnings), folder)


def _files(
    sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[tuple[str, str]]:
    labels, names, types = labels_in(sentences), UniqueNamesOnDisk(), _Types()
    has_links = any(s.links or any(p.kind == "trigger" for p in s.spans or ()) for s in sentences)
    for group in _documents(sentences, warnings):
        document = join_document(group)
        count_far_links_lost(group, document, warnings)
        has_spans = document.spans is not None
        for sentence in group:
            linked = has_spans and has_links
            count_losses(sentence, labels, warnings, spans_written=has_spans, links_written=linked)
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
    yield "annotation.conf", types.configuration()


def _documents(
    sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[Sequence[Sentence]]:
    """Sentences of no whole document share files, a line each."""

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
                warnings["links across sentences left out"] += len(far_links(sentence))
            starts = accumulate((len(sentence.text) + 1 for sentence in batch), initial=0)
            yield [
                placed(
                    s, name or f"{count:06}", start, "\n" * (n > 0), "\n" * (n == len(batch) - 1)
                )
                for n, (s, start) in enumerate(zip(batch, starts, strict=False))
            ]


class _Types:
    """brat marks as an error any type that annotation.conf does not list."""

    def __init__(self) -> None:
        self.sections: dict[str, dict[str, set[str]]] = {s: defaultdict(set) for s in _SECTIONS}

    def add(self, section: str, name: str, *arguments: str) -> None:
        self.sections[section][name].update(arguments)

    def configuration(self) -> str:
        lines = []
        for section, types in self.sections.items():
            lines.append(f"[{section}]")
            if section == "relations":
                lines.append("<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>")
            lines += (f"{n}\t{', '.join(sorted(types[n]))}".rstrip() for n in sorted(types))
        return "".join(f"{line}\n" for line in lines)


class _Annotation:
    def __init__(self, document: Sentence, types: _Types, warnings: ConversionWarnings) -> None:
        self._document, self._types, self._losses = document, types, warnings
        self._counts = Counter[str]()

    def lines(self) -> Iterator[str]:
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
                self._types.add("entities", self._spelled(first.label))
            ids |= {other.id: ids[first.id] for other in others}
            yield from self._notes(first.extra, ids[first.id])
        arguments = defaultdict(list)
        for link in self._document.links or ():
            source, target, label = ids[link.from_id], ids[link.to_id], self._label(link.label)
            if source in events:
                arguments[source].append((label, target))
                notes = list(self._kept_notes(link.extra))
                self._losses["attributes and notes left out"] += len(notes)
                continue
            name = self._next("R")
            self._types.add("relations", label, "Arg1:<ANY>", "Arg2:<ANY>")
            yield f"{name}\t{label} Arg1:{source} Arg2:{target}"
            yield from self._notes(link.extra, name)
        for name, (trigger, trigger_id) in events.items():
            roles, parts = Counter[str](), [f"{self._spelled(trigger.label)}:{trigger_id}"]
            for role, target in arguments[name]:
                roles[role] += 1
                parts.append(f"{role}{roles[role] if roles[role] > 1 else ''}:{target}")
            self._types.add("events", self._spelled(trigger.label), *(f"{r}*:<ANY>" for r in roles))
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
        parts = [part for span in pieces for part in _LINE.finditer(text, span.start, span.end)]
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
        self._losses["labels respelled, with _ for a space or a colon"] += (
            self._spelled(label) != label
        )
        return self._spelled(label)

    @staticmethod
    def _spelled(label: str) -> str:
        return _NOT_IN_A_LABEL.sub("_", label)
