"""Parses XML so that a fault has its line, and no entity can pull in or blow up any text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.limits import NESTING

RESTORE = "Correct the file, or copy it from the corpus again."


@dataclass(slots=True)
class Element:
    """An XML element that knows its line, and so can say what it lacks."""

    tag: str
    attributes: dict[str, str]
    place: str
    # Where its text begins, in the text of the whole file without its tags.
    start: int = 0
    # With that of the elements inside it.
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["Element"]:
        """The children that have one of these tags."""
        return [child for child in self.children if child.tag in tags]

    def below(self, tag: str) -> Iterator["Element"]:
        """The descendants that have this tag, in the file's order."""
        for child in self.children:
            if child.tag == tag:
                yield child
            yield from child.below(tag)

    def one(self, tag: str) -> "Element":
        """The first child that has this tag. There must be one."""
        if not (found := self.all(tag)):
            raise self.error(f"has no <{tag}>")
        return found[0]

    def __getitem__(self, name: str) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise self.error(f"has no {name}")
        return value

    def error(self, cause: str) -> UserError:
        """An error about this element. `cause` goes on from its tag, as in "has no ID"."""
        return UserError(f"<{self.tag}> {cause}.", RESTORE, place=self.place)


def parse_xml(content: str | bytes, name: str) -> Element:
    """An element whose child is the file's root. Bytes may declare their encoding."""
    # Expat loads no DTD unless asked to.
    parser, text = expat.ParserCreate(), io.StringIO()
    open_elements = [Element("file", {}, name)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, place(), text.tell())
        if len(open_elements) > NESTING:
            raise element.error(f"is nested deeper than the limit of {NESTING}")
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(_: str) -> None:
        text.seek(open_elements[-1].start)
        open_elements.pop().text = text.read()

    def place() -> str:
        return f"{name}, line {parser.CurrentLineNumber}"

    def refuse_entity(entity: str, *_: object) -> NoReturn:
        cause = f"the XML entity {entity!r} is not one of the standard five."
        raise UserError(cause, "Remove it, and write its text in its place.", place=place())

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text.write
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML ({expat.ErrorString(error.code)})."
        raise UserError(cause, RESTORE, place=f"{name}, line {error.lineno}") from None
    except (LookupError, ValueError):
        if parser.ErrorCode != expat.errors.codes[expat.errors.XML_ERROR_UNKNOWN_ENCODING]:
            raise
        cause = "the encoding that the file declares cannot be read."
        raise UserError(cause, "Save it as UTF-8, and declare that.", place=place()) from None
    return open_elements[0]
