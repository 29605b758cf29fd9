"""Renamed, merged and removed labels in Label Studio, whose tasks and annotations keep them."""

import re
from typing import Any
from xml.etree import ElementTree

from ls_partial_al._config.settings import LINK, Schema
from ls_partial_al._edits.base import GUESS_MARK, OUTSIDE, QUESTION
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.controls import Result, caption_rules, label_tag
from ls_partial_al._labelstudio.screens.span_config import guess_caption_rules, guess_mark
from ls_partial_al._ledger.label_changes import LabelChanges

# Begins the key of a retired label. No keyboard has it.
_KEY = "∅retired"
_GREY, _BLUE = "#9ca3af", "#2563eb"


def with_retired_labels(schema: Schema, changes: LabelChanges) -> str:
    """The labeling interface, with the retired labels hidden in it.

    Label Studio lets go of no label that an annotation has, and shows none that it does not know.
    """
    config, (mentions, lines) = make_screen(schema).label_config(), _retired(schema, changes)
    greys = {GUESS_MARK + old: new for old, new in mentions.items()}
    rules = [caption_rules(mentions | greys, ".sentence "), caption_rules(lines, ".line ")]
    rules += guess_caption_rules(mentions)
    if mentions or lines:
        config = config.replace("  </Style>", "\n".join([*filter(None, rules), "  </Style>"]), 1)
    for control, values in (("Labels", [*mentions, *greys]), ("HyperTextLabels", [*lines])):
        tags = [
            label_tag(value, f"{_KEY}{control[0]}{n}", _GREY if value in greys else _BLUE)
            for n, value in enumerate(values)
        ]
        hidden = f'<View style="display:none">{"".join(tags)}</View>' if tags else ""
        config = config.replace(f"</{control}>", f"{hidden}</{control}>", 1)
    return config


def hides_the_retired(config: str, schema: Schema, changes: LabelChanges) -> bool:
    """Whether a config of ours hides the labels that are retired, and no others."""

    def hidden(xml: str) -> set[str | None]:
        tags = ElementTree.fromstring(xml).iter("Label")
        return {tag.get("value") for tag in tags if tag.get("hotkey", "").startswith(_KEY)}

    return not changes.revision or hidden(config) == hidden(with_retired_labels(schema, changes))


def in_todays_names(result: Result, schema: Schema, changes: LabelChanges) -> Result:
    """An annotation's result as it would be, had its task been sent under today's names."""
    if not changes.into:
        return result
    on_lines = "" if schema.task == "parse" else LINK

    def mention(value: str) -> str:
        bare = value.removeprefix(GUESS_MARK)
        return (
            value.removesuffix(bare) + changes.name(bare)
            if bare not in (OUTSIDE, QUESTION)
            else value
        )

    def choice(value: str) -> str:
        head = re.match(r"\d+:", value) if schema.task == "parse" else None
        before = head[0] if head else ""
        return before + changes.name(value.removeprefix(before), on_lines)

    def renamed(item: dict[str, Any]) -> dict[str, Any]:
        readers = {"labels": mention, "hypertextlabels": lambda x: changes.name(x, on_lines)}
        if str(item.get("from_name")).startswith("answer_"):
            readers["choices"] = choice
        if not isinstance(value := item.get("value"), dict):
            return item
        names = {
            key: list(map(read, value[key])) for key, read in readers.items() if value.get(key)
        }
        # A question's id holds a digest of its guess.
        own_id = item.get("id")
        for old in changes.into if isinstance(own_id, str) else ():
            own_id = str(own_id).replace(guess_mark(old), guess_mark(changes.name(old)))
        return item | {"id": own_id, "value": value | names}

    return list(map(renamed, result))


def _retired(schema: Schema, changes: LabelChanges) -> tuple[dict[str, str], dict[str, str]]:
    """Each retired label's caption: those of mentions, and those of links or arcs."""
    captions = {old: changes.name(old) for old in changes.into if old not in schema.all_labels}
    if schema.task == "parse":
        return {}, captions
    links = {old: new for old, new in captions.items() if old.startswith(LINK)}
    mentions = {old: new for old, new in captions.items() if old not in links}
    return mentions, {old.removeprefix(LINK): new.removeprefix(LINK) for old, new in links.items()}
