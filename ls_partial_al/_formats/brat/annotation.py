"""From the lines of an .ann file to spans and links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from ls_partial_al._data.sentence import Extent
from ls_partial_al._errors import UserError
from ls_partial_al._formats.brat.layout import KEPT_KEY, NOTES, PART_OF
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.locating import Locator
from ls_partial_al._formats.reading import Remarks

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


class _Line(NamedTuple):
    id: str
    parts: re.Match[str]
    place: str


def read_layers(file: TextFile, text: str, remarks: Remarks) -> dict[str, list[dict[str, Any]]]:
    """The spans and the links, as jsonl has them."""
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
    """Pieces with only white space between them are one, since brat cuts a span at a line end."""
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
