"""Pieces of label configs and of results that every screen uses."""

import colorsys
import html
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from textwrap import indent
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from ls_partial_al._data.request import Request

Result = Sequence[dict[str, Any]]

ALL_RIGHT = "sentence", "all_right"
# A tag without a key is handed a spare one, so the hidden ones get a key that no keyboard has.
NO_KEY = "f19"
# A class on the config's root. Raise it when a project should get a new config from `connect`.
REVISION = "revision-3"
_MOST_UNCERTAIN = 6


def label_tag(value: str, key: str, background: str, caption: str | None = None) -> str:
    """Writes the tag of one label, with its key and colour."""
    # Label Studio reads "$name" in a plain caption as a field of the task.
    caption = caption or value
    shown = f" html={quoteattr(html.escape(caption))}" if "$" in value or caption != value else ""
    return f'<Label value={quoteattr(value)}{shown} hotkey="{key}" background="{background}"/>'


def key_for(n: int, keys: Sequence[str]) -> str:
    """Gives the nth key, or `NO_KEY` once they have run out."""
    return keys[n] if n < len(keys) else NO_KEY


def colour(n: int) -> str:
    """Gives the nth label's colour, far from the others', a question's orange and O's red."""
    hue = 0.25 + (0.55 + n * 0.618) % 1 * 0.67
    return "#" + "".join(f"{round(c * 255):02x}" for c in colorsys.hls_to_rgb(hue, 0.42, 0.8))


def caption_rules(captions: Mapping[str, str], within: str = "") -> str:
    """Writes CSS that shows each label's caption, where Label Studio would show "3:PER".

    Longer names go last, to win over their own endings.
    """
    return "\n".join(
        f'    {within}.htx-highlight[data-label$=":{css_text(value)}"]::after '
        f'{{ content: "{css_text(captions[value])}" !important; }}'
        for value in sorted(captions, key=len)
    )


def stylesheet(name: str, *rules: str, unused: Sequence[str] = ()) -> str:
    """Joins one of the package's CSS files and more rules, as the content of a Style tag.

    Browsers lack `@custom-selector`, so those are written out. Those in `unused` match nothing.
    Comments are left out.
    """
    css = "\n".join([(files(__package__) / name).read_text(encoding="utf-8").rstrip(), *rules])
    css = re.sub(r"(?ms)^ */\*.*?\*/\n", "", css)
    while found := re.search(r"@custom-selector (\S+) ([^;]+);\n", css):
        meaning = ":not(*)" if found[1] in unused else found[2]
        css = css.replace(found[0], "").replace(found[1], meaning)
    return indent(css.strip(), "    ")


def css_text(text: str) -> str:
    """Escapes text for a string in a stylesheet."""
    return "".join(c if c.isalnum() or c in "?~-_ " else f"\\{ord(c):06x} " for c in text)


def notes_on(request: Request) -> list[str]:
    """The banner's notes: why a sentence is back, and where a guess for correction is unsure."""
    notes = [f"Asked again. {request.reason}"] if request.reason else []
    if request.uncertain:
        text, shown = request.sentence.text, request.uncertain[:_MOST_UNCERTAIN]
        names = (" → ".join(f"“{text[slice(*e)]}”" for e in q.extents) for q in shown)
        rest = len(request.uncertain) - len(shown)
        more = f", and {rest} more" if rest else ""
        notes.append(f"The model is unsure of {', '.join(names)}{more}.")
    return notes


def choice(control: str, value: str, to_name: str) -> dict[str, Any]:
    """Makes one choice of a result."""
    names = {"id": control, "from_name": control, "to_name": to_name}
    return names | {"type": "choices", "value": {"choices": [value]}}


def chosen(result: Result, control: str) -> list[str]:
    """Lists what was chosen in one control."""
    items = (item for item in result if item.get("from_name") == control)
    return [value for item in items for value in item.get("value", {}).get("choices", ())]


def is_chosen(result: Result, control: str, value: str) -> bool:
    """Whether this choice was made in this control."""
    return value in chosen(result, control)


def offered(label_config: str, control: str) -> set[str | None]:
    """Finds the values that a control of a config offers."""
    try:
        controls = ElementTree.fromstring(label_config).findall(f".//*[@name='{control}']")
    except ElementTree.ParseError:
        return set()
    return {option.get("value") for found in controls for option in found.iter()}
