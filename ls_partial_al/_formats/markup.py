"""XML, parsed so that a fault has its line and no entity can pull in or blow up any text."""

from collections.abc import Callable
from typing import NoReturn
from xml.parsers import expat

from ls_partial_al._errors import UserError

RESTORE = "Correct the file, or copy it from the corpus again."


def parse_xml(
    content: str | bytes,
    name: str,
    on_start: Callable[[str, dict[str, str], str], None],
    on_end: Callable[[str], object],
    on_text: Callable[[str], None],
) -> None:
    """`on_start` gets a tag, its attributes and its place. Bytes may declare their encoding."""
    # Expat loads no DTD unless asked to.
    parser = expat.ParserCreate()

    def place() -> str:
        return f"{name}, line {parser.CurrentLineNumber}"

    def refuse_entity(entity: str, *_: object) -> NoReturn:
        cause = f"the XML entity {entity!r} is not one of the standard five."
        raise UserError(cause, "Remove it, and write its text in its place.", place=place())

    parser.StartElementHandler = lambda tag, attributes: on_start(tag, attributes, place())
    parser.EndElementHandler = on_end
    parser.CharacterDataHandler = on_text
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
