"""Picks the text and the id among a table's columns or a task's data, and names the rest."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS
from ls_partial_al._data.document import PLACE_KEYS
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError

# The key of `Sentence.extra` for what the user calls the text and the id.
NAMES_KEY = "field_names"
_APART = "field:"
_TAKEN = (*SENTENCE_KEYS, *PLACE_KEYS, NAMES_KEY, "format_version")
_TEXT_NAME = re.compile(
    "text|sentence|content|body|document|paragraph|abstract|review|comment|tweet|message|utterance"
    "|(?:full|raw|review|comment|tweet|message|note|doc|document|sentence)text"
)
_ID_NAMES = ("id", "docid", "documentid", "sentid", "sentenceid", "textid")


class UnclearTextError(UserError):
    """No field, or more than one, may hold the text."""


def plain(name: str) -> str:
    """A name in lower case, without spaces and punctuation, for comparing."""
    return re.sub(r"[\W_]+", "", name.casefold())


def text_fields(names: Iterable[str], wanted: str | None) -> list[str]:
    """The names that may be the text's. The wanted one matches in any letter case."""
    names = list(names)
    if wanted is not None:
        return [wanted] if wanted in names else [n for n in names if plain(n) == plain(wanted)][:1]
    likely = [name for name in names if _TEXT_NAME.fullmatch(plain(name))]
    return [name for name in likely if plain(name) == "text"][:1] or likely


def unclear_text(names: Iterable[str], wanted: str | None, place: str) -> UserError:
    """The error for when no field, or more than one, may hold the text."""
    if not (listed := ", ".join(map(repr, names))[:200]):
        return UnclearTextError("no field holds a text.", 'Add one, called "text".', place=place)
    cause = "it is not clear which field holds the text"
    if wanted is not None:
        cause = f"there is no field {wanted!r} with text"
    remedy = "Name it with --text-field NAME, or by its number in a table with no header."
    return UnclearTextError(f"{cause} (there are: {listed}).", remedy, place=place)


def id_field(names: Iterable[str]) -> str | None:
    """The name that is most likely the id's, if any."""
    by_plain = {plain(name): name for name in reversed(list(names))}
    return next((by_plain[name] for name in _ID_NAMES if name in by_plain), None)


def as_extra(
    fields: Mapping[str, Any], text: str, id: str | None, is_sentence: bool
) -> dict[str, Any]:
    """A `Sentence.extra` of the fields besides the text and the id, and what those two are called.

    The fields of a sentence that we wrote, unlike a document's, may give its place in a document.
    """
    names = {role: name for role, name in (("text", text), ("id", id)) if name not in (role, None)}
    others, taken = without(fields, (text, id or text)), SENTENCE_KEYS if is_sentence else _TAKEN
    return set_apart(others, taken) | ({NAMES_KEY: names} if names else {})


def set_apart(fields: Mapping[str, Any], taken: Collection[str] = _TAKEN) -> dict[str, Any]:
    """The fields, with a prefix on each name that means something else in `jsonl`."""
    return {_APART + name if name in taken else name: value for name, value in fields.items()}


def own_names(sentence: Sentence) -> tuple[str, str]:
    """What the user calls the text and the id."""
    names = sentence.extra.get(NAMES_KEY)
    if isinstance(names, dict):
        text, id = names.get("text", "text"), names.get("id", "id")
        are_names = isinstance(text, str) and isinstance(id, str) and text != id
        if are_names and text not in sentence.extra and id not in sentence.extra:
            return text, id
    return "text", "id"


def given_back(extra: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """The other fields under their own names, where those are free."""
    fields = {}
    for key, value in extra.items():
        name = key.removeprefix(_APART)
        if key != NAMES_KEY or not isinstance(value, dict):
            fields[name if name in _TAKEN and name not in (*taken, *extra) else key] = value
    return fields
