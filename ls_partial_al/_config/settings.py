"""Typed settings, and the presets that fill them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from math import inf
from typing import Any, Literal

from ls_partial_al._config.languages import ENGLISH_ENCODER, encoder_for

TaskName = Literal["ner", "parse", "relations", "events"]
SelfTraining = Literal["off", "two-stage", "three-stage"]
# Random sentences in full; uncertain sentences in full; their uncertain parts; random parts of
# random sentences; uncertain sentences to correct; and whatever returns most for a second.
Strategy = Literal["rand", "fa", "pa", "espa", "correct", "roi"]
FrontEnd = Literal["editor", "label-studio"]
Acquisition = Literal["margin", "least-confidence", "entropy", "bald"]


SERVE_PORT = 9090
# Before a trigger's or a link's label, wherever all of a schema's labels stand in one list.
TRIGGER, LINK = "trigger:", "link:"


def bounded(
    default: Any, least: float, most: float = inf, added: bool = False, hint: str = ""
) -> Any:
    """A numeric setting with its bounds. `hint` ends the message that refuses a value."""
    return field(default=default, metadata={"bounds": (least, most), "added": added, "hint": hint})


def _added(default: Any) -> Any:
    return field(default=default, metadata={"added": True})


class Fingerprinted:
    """Leaves a later-added field out of the repr until it is set, since fingerprints hash it."""

    def __repr__(self: Any) -> str:
        shown = (
            f"{each.name}={getattr(self, each.name)!r}"
            for each in fields(self)
            if each.repr
            and not (each.metadata.get("added") and getattr(self, each.name) == each.default)
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class LinkRule(Fingerprinted):
    """Which types a link may join. No types means any."""

    label: str
    sources: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    symmetric: bool = False
    unique: bool = _added(False)  # a source has at most one such link


@dataclass(frozen=True, repr=False)
class Schema(Fingerprinted):
    """What is annotated: the task, its labels, and the rules for its links."""

    task: str
    # Span types, or a tree's relations.
    labels: tuple[str, ...]
    trigger_labels: tuple[str, ...] = _added(())
    link_labels: tuple[str, ...] = _added(())
    link_rules: tuple[LinkRule, ...] = _added(())
    nested: bool = _added(False)  # mentions are learnt and found inside mentions too

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Schema":
        """The reverse of `dataclasses.asdict`. Keys that are not a schema's are ignored."""
        rules = tuple(LinkRule(**_own_fields(LinkRule, r)) for r in stored.get("link_rules", ()))
        return replace(cls(**_own_fields(cls, stored)), link_rules=rules)

    @property
    def all_rules(self) -> list[LinkRule]:
        """A rule for each link label, in order. A label without one may join any types."""
        given = {rule.label: rule for rule in self.link_rules}
        return [given.get(label, LinkRule(label)) for label in self.link_labels]

    @property
    def all_labels(self) -> tuple[str, ...]:
        """Every label in one list, with triggers and links prefixed."""
        triggers = (TRIGGER + label for label in self.trigger_labels)
        return (*self.labels, *triggers, *(LINK + label for label in self.link_labels))


def prefix_of(label: str) -> str:
    """The prefix that a label has in `Schema.all_labels`. A plain one has none."""
    return next((prefix for prefix in (TRIGGER, LINK) if label.startswith(prefix)), "")


def stage_prefix(stage: str) -> str:
    """The prefix that the labels of this stage have in `Schema.all_labels`."""
    return {"links": LINK, "triggers": TRIGGER}.get(stage, "")


def split_labels(labels: Collection[str]) -> tuple[tuple[str, ...], ...]:
    """The plain labels, the triggers' and the links', without their prefixes."""
    return tuple(
        tuple(label.removeprefix(prefix) for label in labels if prefix_of(label) == prefix)
        for prefix in ("", TRIGGER, LINK)
    )


def _own_fields(kind: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    own = {each.name: stored[each.name] for each in fields(kind) if each.name in stored}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in own.items()}


@dataclass(frozen=True, repr=False)
class TrainingSettings(Fingerprinted):
    """How a model is built and trained: `[training]` in `campaign.toml`."""

    encoder: str = ENGLISH_ENCODER
    language: str = _added("")  # whose rules split documents into sentences; none is English
    # Whether the tokenizer gets whole sentences. What was stored without this setting is by word.
    sub_words: Literal["in-context", "by-word"] = _added("by-word")
    layers: int = bounded(0, 0)  # 0 keeps them all
    shared_layers: int = bounded(6, 0, added=True)  # above them, links have their own
    window: int = bounded(256, 16)  # sub-words
    freeze_embeddings: bool = True
    learning_rate: float = bounded(5e-5, 1e-9, 1)
    head_rate_factor: float = bounded(10.0, 1e-3)
    warm_up: float = bounded(0.1, 0, 0.9)
    final_rate_factor: float = bounded(0.0, 0, 1)
    step_words: int = bounded(1000, 1)
    steps: int = bounded(0, 0)  # 0 follows the amount of answers, by the next three
    epochs: float = bounded(10.0, 0)
    words_at_10k: int = bounded(300_000, 0)
    min_steps: int = bounded(200, 1)
    check_every: int = bounded(0, 0)  # steps between dev checks; 0 keeps the last weights
    self_training: SelfTraining = "two-stage"
    student_factor: float = bounded(1.5, 0.1)
    distil_tokens: int = bounded(500_000, 0)  # the most unanswered text that a student draws on
    mixed_precision: bool = True
    cuda_graphs: bool = _added(True)
    device: str = "auto"
    seed: int = bounded(0, 0, 2**31)
    start_from: str = _added("")  # a model's folder, in place of the pretrained encoder


@dataclass(frozen=True, repr=False)
class RoundSettings(Fingerprinted):
    """How much is asked in a round, and how it is chosen: `[rounds]` in `campaign.toml`."""

    seed_tokens: int = bounded(600, 1)
    batch_tokens: int = bounded(700, 1)
    batch_growth: float = bounded(1.4, 1, 10)
    max_batch_tokens: int = bounded(4000, 1)
    update_tokens: int = bounded(0, 0, added=True)  # between two updates; 0 is none
    candidate_tokens: int = bounded(0, 0)  # 0 scores the whole pool, up to the next
    # 0 is no limit. In a simulation the preset alone sets it, and its name is in the fingerprint.
    whole_pool_tokens: int = field(default=250_000, repr=False, metadata={"bounds": (0, inf)})
    strategy: Strategy = "pa"
    acquisition: Acquisition = "margin"
    ratio: float = bounded(0.0, 0, 1, hint="0 adapts it")
    link_weight: float = bounded(0.9, 0, 1, added=True)  # in a sentence's uncertainty
    whole_units: bool = True  # ask about a whole mention, not the uncertain token
    most_screens: int = bounded(0, 0, added=True)  # past it, correct the guess; 0 is no limit
    front_end: Literal["auto", FrontEnd] = _added("auto")  # whose costs `roi` goes by
    pass_on_names: bool = _added(False)  # an answered name is a guess for its repeats
    guess_tokens: int = bounded(10_000, 1, added=True)  # of other systems' labels, to train on
    spot_check_share: float = bounded(0.05, 0, 0.5)
    dev_share: float = bounded(0.1, 0, 0.5)
    dev_tokens: int = bounded(4000, 0)
    dev_tokens_per_round: int = bounded(250, 0)
    closing_share: float = bounded(0.8, 0.01, 1)
    queue_floor: int = bounded(12, 0)  # sentences
    rare_label_count: int = bounded(10, 0)
    overlap_share: float = bounded(0.0, 0, 1, added=True)  # of the tasks, for two annotators
    # A new model this many dev points under the one in use, significantly, is held back. 0: never.
    worse_by: float = bounded(2.0, 0, 100, added=True)
    skip_seed: bool = _added(False)  # the model of `start_from` picks the first questions
    # Each ends the campaign, and 0 is none. The target is for the completed corpus.
    target_score: float = bounded(0.0, 0, 100, added=True)
    budget_tokens: int = bounded(0, 0, added=True)
    budget_hours: float = bounded(0.0, 0, added=True)


@dataclass(frozen=True)
class Settings:
    """All the settings of a campaign or a simulation."""

    schema: Schema
    preset: str
    training: TrainingSettings
    rounds: RoundSettings


PRESETS: dict[str, tuple[TrainingSettings, RoundSettings]] = {
    "gpu": (TrainingSettings(sub_words="in-context"), RoundSettings()),
    "cpu": (
        TrainingSettings(
            sub_words="in-context",
            layers=6,
            learning_rate=1.2e-4,
            step_words=400,
            epochs=2.0,
            words_at_10k=42_000,
            min_steps=70,
        ),
        RoundSettings(candidate_tokens=25_000),
    ),
    "paper": (
        TrainingSettings(
            window=128,
            freeze_embeddings=False,
            learning_rate=1e-5,
            head_rate_factor=1.0,
            warm_up=0.0,
            final_rate_factor=0.1,
            step_words=512,
            steps=10_000,
            check_every=1000,
            self_training="three-stage",
            student_factor=1.0,
            mixed_precision=False,
        ),
        RoundSettings(
            seed_tokens=4000,
            batch_tokens=4000,
            batch_growth=1.0,
            whole_pool_tokens=0,
            whole_units=False,
            spot_check_share=0.0,
            dev_tokens_per_round=4000,
        ),
    ),
}


# Where a task departs from a preset. Trees and links need more passes than spans do.
_BY_TASK: dict[tuple[str, str], dict[str, Any]] = {
    ("cpu", "parse"): {"learning_rate": 2e-4, "epochs": 2.5, "words_at_10k": 80_000},
    ("cpu", "relations"): {"words_at_10k": 100_000},
    ("cpu", "events"): {"epochs": 1.8, "words_at_10k": 80_000},
    **{("paper", task): {"learning_rate": 2e-5} for task in ("parse", "relations", "events")},
}
# Links are rarer than names, and events rarer still, so a round needs more text to teach as much.
_LIVE_ROUNDS: dict[str, dict[str, Any]] = {
    task: {"seed_tokens": seed, "batch_tokens": batch, "dev_tokens_per_round": dev}
    for task, seed, batch, dev in (("relations", 1500, 1000, 500), ("events", 2500, 1500, 800))
}
# On a GPU a training takes seconds, and needs no updates. The other tasks' updated models fell
# behind those trained afresh: see experiments/updates-*.toml.
_UPDATE_TOKENS = {"ner": 400, "parse": 400}
# The dev set is blind work, and answered questions do most of its job.
_DEV_TOKENS = {"ner": 1000, "parse": 500, "relations": 1000, "events": 1500}


def preset_settings(schema: Schema, preset: str, **training: Any) -> Settings:
    """A preset, with those of the given training settings that are not None."""
    defaults, rounds = PRESETS[preset]
    given = {name: value for name, value in training.items() if value is not None}
    changes = _BY_TASK.get((preset, schema.task), {}) | given
    if language := changes.get("language"):
        changes.setdefault("encoder", encoder_for(language))
    if preset != "paper":
        rounds = replace(
            rounds, strategy="roi", most_screens=1, **_LIVE_ROUNDS.get(schema.task, {})
        )
        dev_tokens = _DEV_TOKENS.get(schema.task, rounds.dev_tokens)
        rounds = replace(rounds, dev_tokens=dev_tokens, pass_on_names=True)
    if preset == "cpu":
        rounds = replace(rounds, update_tokens=_UPDATE_TOKENS.get(schema.task, 0))
    return Settings(schema, preset, replace(defaults, **changes), rounds)
