"""An ordinary labeling interface: where its text is, and which labels and relations it offers."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ls_partial_al._campaign.triggers import is_trigger
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import LINK, TRIGGER, Schema
from ls_partial_al._errors import UserError
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._labelstudio.screens.spans import SpanScreen

# Where Label Studio keeps the text of a file that was uploaded without column names.
_UNNAMED_FIELD = "$undefined$"


class Offer(NamedTuple):
    """A label that annotators can pick."""

    # As `Schema.all_labels` would name it.
    label: str
    # As an annotation holds it: the alias, where there is one.
    value: str
    # The name of its `<Labels>`. None for a relation.
    control: str | None


@dataclass(frozen=True)
class ExistingConfig:
    """What we need to know of an existing project's labeling interface."""

    text_tag: str
    field: str
    # Whether the field holds the address of the text.
    by_reference: bool
    offers: tuple[Offer, ...]
    # The campaign's, with its retired labels. The ledger reads an answer in today's names.
    schema: Schema

    @property
    def controls(self) -> dict[str, str]:
        """By a span's label, the name of the control that offers it."""
        return {label: control for label, _, control in self.offers if control is not None}

    @property
    def labels(self) -> list[str]:
        """The offered labels of the kinds that the campaign learns."""
        own = (x for x in self.offers if x.control is not None or self.schema.task != "ner")
        return [*dict.fromkeys(offer.label for offer in own)]

    @property
    def learnable_labels(self) -> list[str]:
        """Those of them whose names are not reserved."""
        return [label for label in self.labels if _can_be_learnt(label)]

    @property
    def asks_for_links(self) -> bool:
        """Whether a pair without an arrow has no link."""
        return self.schema.task != "ner" and any(x.control is None for x in self.offers)

    def span_label(self, value: str, control: object) -> str:
        """The campaign's name for a region's label. Two controls may offer the same value."""
        offers = [x for x in self.offers if x.value == value and x.control is not None]
        offers = [x for x in offers if x.control == control] or offers
        return offers[0].label if offers else value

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

    def check_labels(self) -> None:
        """Refuses a project that has a label the campaign lacks, or none that can be learnt."""
        offered = self.learnable_labels
        if missing := [label for label in offered if label not in self.schema.all_labels]:
            raise UserError(
                f"the project has the label(s) {', '.join(missing)}, and the campaign has not.",
                f"Add each, as in: ls-partial-al labels DIR add {shlex.quote(missing[0])}",
            )
        if not offered:
            raise UserError(
                "every label of the project has a name that is reserved here.",
                "Export it, rename the labels, and `import` the file.",
            )


def read_config(label_config: str, schema: Schema) -> ExistingConfig | None:
    """Reads a config with labels on a text. None if it is ours, or the task is `parse`."""
    if schema.task == "parse" or SpanScreen(schema).is_own(label_config):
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
    # Label Studio goes by the first `<Relations>` alone.
    relations = [(given, tag) for kind, given, tag in tags if kind == "relations"][:1]
    if any("value" in given for given, _ in on_texts):
        raise _unusual("labels that differ from task to task")
    offers = [
        *(x for given, tag in on_texts for x in _span_offers(given.get("name", ""), tag, schema)),
        *(Offer(LINK + value, value, None) for _, tag in relations for value in _relations(tag)),
    ]
    # An arrow needs no `<Relations>`, and a campaign can choose to learn those without a label.
    if UNTYPED in schema.link_labels:
        offers.append(Offer(LINK + UNTYPED, UNTYPED, None))
    return ExistingConfig(name, field[1], text.get("valuetype") == "url", tuple(offers), schema)


def source_config(label_config: str, schema: Schema) -> ExistingConfig:
    """Reads a followed project's config, and refuses one that is no longer ordinary."""
    if config := read_config(label_config, schema):
        return config
    raise UserError(
        "the project's labeling interface is no longer an ordinary one, with labels on a text.",
        "Change it back. If it is now the output of `label-config`, run `connect` with --project.",
    )


def _span_offers(name: str, control: ElementTree.Element, schema: Schema) -> Iterator[Offer]:
    """A control's labels. One that the schema leaves open is of the same kind as the others."""
    labels = map(_attributes, control.iter())
    values = [value for label in labels if (value := label.get("alias") or label.get("value"))]
    kinds = {value: is_trigger(value, schema) for value in values}
    holds_triggers = set(kinds.values()) - {None} == {True}
    for value, kind in kinds.items():
        as_trigger = holds_triggers if kind is None else kind
        yield Offer(TRIGGER + value.removeprefix(TRIGGER) if as_trigger else value, value, name)


def _relations(control: ElementTree.Element) -> list[str]:
    return [value for tag in control if (value := _attributes(tag).get("value"))]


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
        check_schema(Schema("ner", (label.removeprefix(TRIGGER).removeprefix(LINK),)))
    except UserError:
        return False
    return True


def _unusual(what: str) -> UserError:
    return UserError(
        f"the project's labeling interface has {what}.",
        "Export the project and `import` the file, then run `connect` without --project.",
    )
