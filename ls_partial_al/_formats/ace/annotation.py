"""The mentions and links of an .apf.xml file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ls_partial_al._data.sentence import Extent, Link
from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import TextFile, unified
from ls_partial_al._formats.io.limits import NESTING
from ls_partial_al._formats.markup import RESTORE, parse_xml
from ls_partial_al._formats.reading import Remarks


class Mention(NamedTuple):
    id: str
    kind: Literal["entity", "trigger"]
    label: str
    # In the .sgm without its tags; the end is exclusive.
    extent: Extent
    quoted: str
    extra: Mapping[str, Any]
    place: str


class PlacedLink(NamedTuple):
    link: Link
    place: str


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    place: str
    text: str = ""
    children: list["_Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["_Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "_Element":
        if not (found := self.all(tag)):
            raise self.error(f"has no <{tag}>")
        return found[0]

    def __getitem__(self, name: str) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise self.error(f"has no {name}")
        return value

    def error(self, cause: str) -> UserError:
        return UserError(f"<{self.tag}> {cause}.", RESTORE, place=self.place)


def read_annotation(file: TextFile, remarks: Remarks) -> tuple[list[Mention], list[PlacedLink]]:
    document = _parse(file).one("source_file").one("document")
    mentions: dict[str, Mention] = {}
    for mention in _mentions(document):
        if mentions.setdefault(mention.id, mention) is not mention:
            raise UserError(f"the ID {mention.id} is used twice.", RESTORE, place=mention.place)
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
            links.append(PlacedLink(link, place))
    return list(mentions.values()), links


def _mentions(document: _Element) -> Iterator[Mention]:
    for entity in document.all("entity"):
        for mention in entity.all("entity_mention"):
            extra = _as_in_oneie(
                entity_subtype=entity.attributes.get("SUBTYPE"),
                mention_type=mention.attributes.get("TYPE"),
            )
            head = mention.one("head").one("charseq")
            yield Mention(
                mention["ID"], "entity", entity["TYPE"], _extent(head), head.text, extra, head.place
            )
    for event in document.all("event"):
        for mention in event.all("event_mention"):
            anchor = mention.one("anchor").one("charseq")
            label = f"{event['TYPE']}:{event['SUBTYPE']}"
            yield Mention(
                mention["ID"], "trigger", label, _extent(anchor), anchor.text, {}, anchor.place
            )


def _as_in_oneie(**details: str | None) -> dict[str, Any]:
    """Under OneIE's names, so that they reach a file of that format."""
    return {"oneie": {key: value for key, value in details.items() if value}}


def _extent(charseq: _Element) -> Extent:
    first, last = charseq["START"], charseq["END"]
    if not all(n.isdecimal() and len(n) < 10 for n in (first, last)) or int(first) > int(last):
        raise charseq.error(f"runs from {first[:20]} to {last[:20]}")
    return int(first), int(last) + 1


def _links(document: _Element, remarks: Remarks) -> Iterator[PlacedLink]:
    for relation in document.all("relation"):
        if not relation.all("relation_mention"):
            remarks.add("relations with no mention left out", relation.place)
        for mention in relation.all("relation_mention"):
            yield PlacedLink(_relation(relation, mention, remarks), mention.place)
    for event in document.all("event"):
        for mention in event.all("event_mention"):
            for argument in mention.all("event_mention_argument"):
                link = Link(mention["ID"], argument["REFID"], argument["ROLE"])
                yield PlacedLink(link, argument.place)


def _relation(relation: _Element, mention: _Element, remarks: Remarks) -> Link:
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


def _parse(file: TextFile) -> _Element:
    open_elements = [_Element("file", {}, str(file.path))]

    def start(tag: str, attributes: dict[str, str], place: str) -> None:
        element = _Element(tag, attributes, place)
        if len(open_elements) > NESTING:
            raise element.error(f"is nested deeper than the limit of {NESTING}")
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def add_text(text: str) -> None:
        if open_elements[-1].tag == "charseq":
            open_elements[-1].text += text

    parse_xml(unified(file.text()), file.name, start, lambda _: open_elements.pop(), add_text)
    return open_elements[0]
