"""An ordinary NER labeling interface: where its text is, and which labels it offers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from ls_partial_al._campaign.campaign import SETTINGS_FILE
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import Schema
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.screens.spans import SpanScreen

# Where Label Studio keeps the text of a file that was uploaded without column names.
_UNNAMED_FIELD = "$undefined$"


@dataclass(frozen=True)
class ExistingConfig:
    """What we need to know of an existing project's labeling interface."""

    text_tag: str
    field: str
    # Whether the field holds the address of the text.
    by_reference: bool
    # By label: the name of the control that offers it.
    controls: Mapping[str, str]

    def value_in(self, data: Any) -> str | None:
        """Finds what a task holds in the text's field."""
        if isinstance(data, dict) and (flat := data.keys() & {self.field, _UNNAMED_FIELD}):
            data = data[self.field if self.field in flat else _UNNAMED_FIELD]
        else:
            for name in self.field.split("."):
                data = data.get(name) if isinstance(data, dict) else None
        return str(data) if type(data) in (str, int) else None

    def beside_text(self, data: dict[str, Any]) -> dict[str, Any]:
        """Gives a task's other fields, and the address of its text if it has one."""
        others = _without(data, self.field.split("."))
        others.pop(_UNNAMED_FIELD, None)
        return others | ({f"{self.field}_url": self.value_in(data)} if self.by_reference else {})

    def check_labels(self, schema: Schema) -> None:
        """Refuses a project that has a label the campaign lacks, or none that can be learnt."""
        offered = [label for label in self.controls if _can_be_learnt(label)]
        if missing := [label for label in offered if label not in schema.labels]:
            raise UserError(
                f"the project has the label(s) {', '.join(missing)}, and the campaign has not.",
                f"Add them to `labels` in {SETTINGS_FILE}, and restart `serve` if it runs.",
            )
        if not offered:
            raise UserError(
                "every label of the project has a name that is reserved here.",
                "Export it, rename the labels, and `import` the file.",
            )


def read_config(label_config: str, schema: Schema) -> ExistingConfig | None:
    """Reads a config with labels on a text. None if it is ours, or the task is not `ner`."""
    if schema.task != "ner" or SpanScreen(schema).is_own(label_config):
        return None
    try:
        root = ElementTree.fromstring(label_config)
    except ElementTree.ParseError:
        return None
    tags = [(tag.tag.lower(), _attributes(tag), tag) for tag in root.iter()]
    texts = {given.get("name", ""): given for kind, given, _ in tags if kind == "text"}
    on_texts = [(g, tag) for kind, g, tag in tags if kind == "labels" and g.get("toname") in texts]
    if not on_texts:
        return None
    name, *others = dict.fromkeys(given["toname"] for given, _ in on_texts)
    text = texts[name]
    field = re.fullmatch(r"\$([\w.]+)", text.get("value", ""))
    if others:
        raise _unusual(f"labels on several texts ({', '.join([name, *others])})")
    if not field or text.get("encoding", "none") != "none" or "resolver" in text:
        raise _unusual("a text that is not one field of the task as it stands")
    if any("value" in given for given, _ in on_texts):
        raise _unusual("labels that differ from task to task")
    controls = {
        # An annotation holds the alias, where there is one.
        value: given.get("name", "")
        for given, control in on_texts
        for label in map(_attributes, control.iter())
        if (value := label.get("alias") or label.get("value"))
    }
    return ExistingConfig(name, field[1], text.get("valuetype") == "url", controls)


def source_config(label_config: str, schema: Schema) -> ExistingConfig:
    """Reads a followed project's config, and refuses one that is no longer ordinary."""
    if config := read_config(label_config, schema):
        return config
    raise UserError(
        "the project's labeling interface is no longer an ordinary one, with labels on a text.",
        "Change it back. If it is now the output of `label-config`, run `connect` with --project.",
    )


def _without(data: dict[str, Any], path: Sequence[str]) -> dict[str, Any]:
    others = {name: value for name, value in data.items() if name != path[0]}
    if path[1:] and isinstance(inner := data.get(path[0]), dict):
        others[path[0]] = _without(inner, path[1:])
    return others


def _attributes(tag: ElementTree.Element) -> dict[str, str]:
    """Gives a tag's attributes by names in lower case, as Label Studio ignores their case."""
    return {name.lower(): value for name, value in tag.attrib.items()}


def _can_be_learnt(label: str) -> bool:
    try:
        check_schema(Schema("ner", (label,)))
    except UserError:
        return False
    return True


def _unusual(what: str) -> UserError:
    return UserError(
        f"the project's labeling interface has {what}.",
        "Export the project and `import` the file, then run `connect` without --project.",
    )
