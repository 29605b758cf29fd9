"""Reads and writes `campaign.toml`: the schema, a preset, and whatever the user sets over it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from ls_partial_al._config.checks import check_keys, check_value, with_settings
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import (
    PRESETS,
    LinkRule,
    Schema,
    Settings,
    preset_settings,
)
from ls_partial_al._config.toml_file import TomlFile
from ls_partial_al._errors import UserError

FORMAT_VERSION = 1
# A campaign keeps these, whatever a later release prefers.
_PINNED = "encoder", "sub_words"
# The keys with no default, each with an example.
_NEEDED = {"task": '"ner"', "labels": '["PER", "ORG"]', "preset": '"cpu"'}


def write_settings(settings: Settings, path: Path) -> None:
    """Writes a campaign's settings file.

    Values that are the preset's are written as comments, so a later release can improve them.
    """
    schema = settings.schema
    head = {"format_version": FORMAT_VERSION, **vars(schema), "preset": settings.preset}
    text = "".join(
        _line(key, value) for key, value in head.items() if value and key != "link_rules"
    )
    if schema.link_labels and not schema.link_rules:
        example = LinkRule(schema.link_labels[0], (schema.trigger_labels or schema.labels)[:1])
        text += "\n# Any link may join any types, unless a section such as this one limits it.\n"
        text += "".join(f"# {line}\n" for line in _rule_section(example).splitlines())
    text += "".join("\n" + _rule_section(rule) for rule in schema.link_rules)
    text += "\n# Lines with # show the preset's values. Restart `serve` after a change.\n"
    preset = preset_settings(schema, settings.preset)
    for name in ("training", "rounds"):
        text += f"\n[{name}]\n"
        for key, value in asdict(getattr(settings, name)).items():
            is_preset = value == getattr(getattr(preset, name), key) and key not in _PINNED
            text += ("# " if is_preset else "") + _line(key, value)
    path.write_text(text, encoding="utf-8")


def write_schema(schema: Schema, path: Path) -> None:
    """Changes the labels and link rules in a settings file. All else in it stays, comments too."""
    import tomlkit

    document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    for key in ("labels", "trigger_labels", "link_labels"):
        if labels := getattr(schema, key):
            document[key] = list(labels)
    if schema.link_rules != read_settings(path).schema.link_rules:
        document.pop("links", None)
        document.update(tomlkit.parse("\n".join(map(_rule_section, schema.link_rules))))
    draft = path.with_name(f".{path.name}")
    draft.write_text(tomlkit.dumps(document), encoding="utf-8")
    draft.replace(path)


def _rule_section(rule: LinkRule) -> str:
    values = {
        "from": rule.sources,
        "to": rule.targets,
        "symmetric": rule.symmetric,
        "unique": rule.unique,
    }
    lines = (_line(key, value) for key, value in values.items() if value)
    return f"[links.{json.dumps(rule.label, ensure_ascii=False)}]\n" + "".join(lines)


def _line(key: str, value: object) -> str:
    # Strings, numbers, booleans and lists of them are spelt in TOML as in JSON.
    return f"{key} = {json.dumps(value, ensure_ascii=False)}\n"


def read_settings(path: Path) -> Settings:
    """Reads and checks a campaign's settings file."""
    file = _Reader(path)
    with file.locating():
        return file.settings()


def read_rules(path: Path) -> tuple[LinkRule, ...]:
    """Reads the link rules, the `[links.LABEL]` sections, of any TOML file."""
    if rules := _Reader(path).rules():
        return rules
    raise UserError(
        "the file has no rule for any link.",
        'Write a section such as [links.works_for], with from = ["PER"] and to = ["ORG"].',
        place=str(path),
    )


class _Reader(TomlFile):
    """Reads a campaign's settings from a TOML file."""

    def settings(self) -> Settings:
        """All the settings: the file's over those of its preset."""
        values = self.values
        self.check_version(FORMAT_VERSION)
        lists = ["labels", "trigger_labels", "link_labels"]
        tables = ["links", "training", "rounds"]
        check_keys(values, ["format_version", "task", *lists, "nested", "preset", *tables])
        for key, example in _NEEDED.items():
            if key not in values:
                cause = f'the key "{key}" is missing.'
                remedy = f"Add a line such as {key} = {example}, above the first [section]."
                raise UserError(cause, remedy, place=str(self.path))
        labels, triggers, links = (self._names(values, key) for key in lists)
        preset = values.get("preset")
        if not isinstance(preset, str) or preset not in PRESETS:
            self.refuse("preset", f"{preset!r} is no preset.", f"Use {', '.join(PRESETS)}.")
        nested = values.get("nested", False)
        schema = Schema(str(values.get("task", "")), labels, triggers, links, self.rules(), nested)
        check_schema(schema)
        base = preset_settings(schema, preset, sub_words="by-word")
        sections: dict[str, Any] = {}
        for name in ("training", "rounds"):
            known = {field.name: field for field in fields(getattr(base, name))}
            sections |= self.section(values.get(name, {}), name, known)
        return with_settings(base, **sections)

    def rules(self) -> tuple[LinkRule, ...]:
        """The link rules, not yet checked against a schema."""
        given, rules = self.values.get("links", {}), []
        if not isinstance(given, dict) or not all(isinstance(r, dict) for r in given.values()):
            self.refuse("links", "each link needs its own section.", "Write [links.LABEL].")
        for label, rule in given.items():
            flags = {key: rule.get(key, False) for key in ("symmetric", "unique")}
            with self.locating(f"links.{label}"):
                check_keys(rule, ["from", "to", *flags])
                for field in fields(LinkRule):
                    if field.name in flags:
                        check_value(field, flags[field.name])
            rules.append(
                LinkRule(label, self._names(rule, "from"), self._names(rule, "to"), **flags)
            )
        return tuple(rules)

    def _names(self, section: Mapping[str, Any], key: str) -> tuple[str, ...]:
        names = section.get(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            self.refuse(key, f"{key} must be a list.", f'Write {key} = ["PER", "ORG"].')
        return tuple(names)
