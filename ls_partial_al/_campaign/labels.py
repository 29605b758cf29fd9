"""Adds, renames, merges and removes labels. `LabelChanges` then reads old answers through that."""

import json
from dataclasses import asdict, dataclass, replace

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.finishing import final_is_stale, restamp_final
from ls_partial_al._campaign.retrain_policy import model_is_stale, training_fingerprint
from ls_partial_al._campaign.steering import reconsider_answers
from ls_partial_al._config.campaign_file import write_schema
from ls_partial_al._config.schema import check_schema
from ls_partial_al._config.settings import LINK, TRIGGER, LinkRule, Schema, prefix_of, split_labels
from ls_partial_al._errors import UserError, log
from ls_partial_al._ledger.label_changes import LabelChanges
from ls_partial_al._prefill.head_start import START_MODEL, load_head_start
from ls_partial_al._prefill.store import GuessStore
from ls_partial_al._stored import write_private


@dataclass(frozen=True)
class Plan:
    """A checked change of labels, which has yet to be made."""

    schema: Schema
    changes: LabelChanges
    # Whether a label only gets a new name, so that the models stay as good as they were.
    is_renaming: bool = False


def plan_adding(campaign: Campaign, name: str) -> Plan:
    """A new label. One that was removed or merged gets its answers back."""
    schema, changes = campaign.task.schema, campaign.ledger.label_changes()
    if name in schema.all_labels:
        raise UserError(f"the campaign has the label '{name}' already.", "Nothing has changed.")
    _check_kind(schema, name)
    if name in changes.renamed:
        raise _in_use_before(changes, name)
    before, after = (
        map(Schema.from_json, changes.schemas[name]) if name in changes.schemas else (None, None)
    )
    if before and after == schema:
        return _checked(before, _without(changes, name))
    if before and before.link_rules:
        log.warning("The schema has changed since. Check the link rules in %s.", SETTINGS_FILE)
    return _checked(_with_labels(schema, [*schema.all_labels, name]), _without(changes, name))


def plan_renaming(campaign: Campaign, old: str, new: str) -> Plan:
    """A new name for a label, or its merging into the label of that name."""
    schema, changes = campaign.task.schema, campaign.ledger.label_changes()
    old = known_label(schema, old)
    new = prefix_of(old) + new.removeprefix(prefix_of(old))
    if new == old or prefix_of(new.removeprefix(prefix_of(old))):
        cause = f"'{old}' cannot become '{new.removeprefix(prefix_of(old))}'."
        raise UserError(cause, "Give another name, for a label of the same kind.")
    _spare_root(schema, old, new)
    if new in changes.into and not _was_only_renamed(changes, new, old):
        raise _in_use_before(changes, new)
    is_renaming, changes = new not in schema.all_labels, _without(changes, new)
    renamed = [*changes.renamed, old] if is_renaming else changes.renamed
    changes = replace(changes, into={**changes.into, old: new}, renamed=renamed)
    return _retiring(old, schema, changes, is_renaming)


def plan_removing(campaign: Campaign, name: str) -> Plan:
    """One label less."""
    schema, changes = campaign.task.schema, campaign.ledger.label_changes()
    name = known_label(schema, name)
    _spare_root(schema, name, "")
    if not any(prefix_of(x) == prefix_of(name) and x != name for x in schema.all_labels):
        raise UserError(f"'{name}' is the only label of its kind.", "Add another one first.")
    changes = replace(changes, into={**changes.into, name: None})
    return _retiring(name, schema, changes, is_renaming=False)


def change_labels(campaign: Campaign, plan: Plan) -> None:
    """Makes the change. The caller is `steering`, and has to open the campaign anew afterwards."""
    ledger, folder = campaign.ledger, campaign.folder
    teacher = ledger.models.latest_teacher()
    learnt = campaign.merger.answers(teacher.last_answer).checksum if teacher else None
    were_current = not model_is_stale(campaign, learnt), not final_is_stale(campaign)
    changes = replace(plan.changes, revision=plan.changes.revision + 1)
    with ledger.transaction():
        changes.store_in(ledger.notes)
        reconsider_answers(campaign)
        if not plan.is_renaming:
            ledger.requests.replace_spares([])
        write_schema(plan.schema, folder / SETTINGS_FILE)
    GuessStore(folder).rewrite(changes.sentence)
    _rename_in_head_start(campaign, changes)
    if not plan.is_renaming:
        return
    _rename_in_models(campaign, changes)
    with Campaign(folder) as anew:
        if teacher and were_current[0]:
            checksum = anew.merger.answers(teacher.last_answer).checksum
            anew.ledger.models.restamp(teacher, training_fingerprint(anew, checksum))
        if were_current[1]:
            restamp_final(anew)


def known_label(schema: Schema, name: str) -> str:
    """The label as `all_labels` has it. A trigger's or a link's may be given without its prefix."""
    known = schema.all_labels
    fitting = [label for label in (TRIGGER + name, LINK + name) if label in known]
    if name in known or len(fitting) == 1:
        return name if name in known else fitting[0]
    raise UserError(
        f"the campaign has no label '{name}'.", f"Use one of: {', '.join(fitting or known)}."
    )


def _check_kind(schema: Schema, name: str) -> None:
    if (prefix := prefix_of(name)) and not any(x.startswith(prefix) for x in schema.all_labels):
        cause = f"the task {schema.task} has no {prefix.rstrip(':')} labels."
        raise UserError(cause, f"Leave out `{prefix}`.")


def _spare_root(schema: Schema, old: str, new: str) -> None:
    if schema.task == "parse" and (old.lower() == "root") != (new.lower() == "root"):
        raise UserError(
            "every tree needs the relation root, for its root alone.", "Leave it as is."
        )


def _was_only_renamed(changes: LabelChanges, former: str, label: str) -> bool:
    """Whether the label once had that name, and was merged into no other on the way."""
    while former in changes.renamed:
        former = str(changes.into[former])
    return former == label


def _in_use_before(changes: LabelChanges, name: str) -> UserError:
    fate = "was removed" if changes.is_removed(name) else f"became '{changes.name(name)}'"
    undo = "" if name in changes.renamed else f" `add {name}` brings that label back."
    cause = f"'{name}' {fate}, and older annotations still have that name."
    return UserError(cause, f"Choose another name.{undo}")


def _without(changes: LabelChanges, name: str) -> LabelChanges:
    return replace(
        changes,
        into={old: new for old, new in changes.into.items() if old != name},
        renamed=[old for old in changes.renamed if old != name],
        schemas={old: both for old, both in changes.schemas.items() if old != name},
    )


def _retiring(old: str, before: Schema, changes: LabelChanges, is_renaming: bool) -> Plan:
    after = _through(changes, before)
    schemas = {} if is_renaming else {old: [asdict(before), asdict(after)]}
    return _checked(after, replace(changes, schemas={**changes.schemas, **schemas}), is_renaming)


def _checked(schema: Schema, changes: LabelChanges, is_renaming: bool = False) -> Plan:
    check_schema(schema)
    return Plan(schema, changes, is_renaming)


def _with_labels(schema: Schema, names: list[str]) -> Schema:
    plain, triggers, links = split_labels(names)
    return replace(schema, labels=plain, trigger_labels=triggers, link_labels=links)


def _through(changes: LabelChanges, schema: Schema) -> Schema:
    """The schema in today's labels, with its rules changed to match."""
    before, source = schema.all_labels, TRIGGER if schema.trigger_labels else ""
    staying = [x for x in before if x not in changes.into or changes.name(x) not in before]
    named = _with_labels(schema, [changes.name(x) for x in staying if not changes.is_removed(x)])
    rules: dict[str, LinkRule] = {}
    # The rule of a link that is merged away comes second, and only widens the other's.
    for rule in sorted(schema.all_rules, key=lambda rule: LINK + rule.label not in staying):
        if changes.is_removed(rule.label, LINK):
            continue
        label = changes.name(rule.label, LINK)
        sources, targets = (
            _ends(changes, rule, rule.sources, source),
            _ends(changes, rule, rule.targets, ""),
        )
        if other := rules.get(label):
            rule = other
            sources, targets = _either(other.sources, sources), _either(other.targets, targets)
        rules[label] = replace(rule, label=label, sources=sources, targets=targets)
    order = dict.fromkeys(changes.name(rule.label, LINK) for rule in schema.link_rules)
    return replace(named, link_rules=tuple(rules[label] for label in order if label in rules))


def _ends(
    changes: LabelChanges, rule: LinkRule, types: tuple[str, ...], prefix: str
) -> tuple[str, ...]:
    left = [changes.name(x, prefix) for x in types if not changes.is_removed(x, prefix)]
    if types and not left:
        cause = f"the link '{rule.label}' has no other type at one of its ends."
        raise UserError(
            cause, f"Remove {LINK}{rule.label} first, or edit its rule in {SETTINGS_FILE}."
        )
    return tuple(dict.fromkeys(left))


def _either(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
    """The types that either rule allows. None at all means any."""
    return tuple(dict.fromkeys([*ours, *theirs])) if ours and theirs else ()


def _rename_in_head_start(campaign: Campaign, changes: LabelChanges) -> None:
    if head_start := load_head_start(campaign.folder):
        terms, label_map = (
            {
                key: changes.name(label)
                for key, label in own.items()
                if not changes.is_removed(label)
            }
            for own in (head_start.terms, head_start.label_map)
        )
        replace(head_start, terms=terms, label_map=label_map).save(campaign.folder)


def _rename_in_models(campaign: Campaign, changes: LabelChanges) -> None:
    """Gives the models' outputs their new names. Their weights stay as they are."""
    only_renamed = LabelChanges({old: changes.into[old] for old in changes.renamed[-1:]})
    folder, notes = campaign.folder, campaign.ledger.notes
    for path in (*folder.glob("models/*/model.json"), *folder.glob(f"{START_MODEL}/model.json")):
        card = json.loads(path.read_text(encoding="utf-8"))
        before = Schema.from_json(card)
        if len((schema := _through(only_renamed, before)).all_labels) == len(before.all_labels):
            write_private(path, json.dumps(card | asdict(schema), indent=2) + "\n")
    prefix = LINK if campaign.task.schema.link_labels else ""
    for note in (f"label_scores/{model.version}" for model in campaign.ledger.models.all()):
        scores = notes.get(note) or {}
        notes.set(note, {only_renamed.name(x, prefix): s for x, s in scores.items()} or None)
