"""An experiment, and the jobs that it comes to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ls_partial_al._config.settings import Fingerprinted, FrontEnd, Settings, bounded
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import Sentence

Row = dict[str, Any]
StrategyName = Literal[
    "rand", "rand+st", "fa", "fa+st", "pa", "pa+st", "espa", "espa+st", "correct", "live", "super"
]
CEILING = "super"
# These have a live campaign's settings, and self-train as it does.
LIVE_STRATEGIES = "correct", "live"


@dataclass(frozen=True)
class Corpus:
    """The gold data of an experiment. `train` is the pool."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sentence]
    # What a model for transfer is trained on.
    source: Sequence[Sentence] = ()
    # Files of another system's labels for the pool and the dev set, by their names.
    guesses: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Conditions(Fingerprinted):
    """How a run departs from the paper's faultless annotator and fresh model."""

    error_rate: float = bounded(0.0, 0, 1)
    skip_rate: float = bounded(0.0, 0, 0.9)
    accept_rate: float = bounded(0.0, 0, 1)
    model_lag: int = bounded(0, 0, 1)
    transfer: bool = False
    overlook_rate: float = bounded(0.0, 0, 1, added=True)
    # One of the corpus's files of guesses. It is they that count, not what they are called.
    guesses: str = field(default="", repr=False)


@dataclass(frozen=True)
class Extent:
    """How much is run. More of it can be added to the same results."""

    strategies: tuple[StrategyName, ...] = ("pa+st",)
    rounds: int = bounded(5, 0)
    seeds: int = bounded(1, 1)
    # The rounds that get a student and a test score, if not all.
    scored_rounds: tuple[int, ...] = bounded((), 0)
    # Whether the last round also trains the model that ends a campaign.
    final_model: bool = False

    def is_scored(self, number: int) -> bool:
        """Whether the round gets a test score. The last one always does."""
        return not self.scored_rounds or number in self.scored_rounds or number == self.rounds


@dataclass(frozen=True)
class Variant:
    """One choice of settings and conditions, under which strategies are compared."""

    name: str
    settings: Settings
    conditions: Conditions = field(default_factory=Conditions)
    extent: Extent = field(default_factory=Extent)
    # For each of `LIVE_STRATEGIES`. `settings` is for the paper's.
    live_settings: Mapping[str, Settings] = field(default_factory=dict, compare=False)

    @property
    def front_end(self) -> FrontEnd:
        """The front end in which the simulated annotator works."""
        chosen = self.settings.rounds.front_end
        return "editor" if chosen == "auto" else chosen

    def settings_of(self, strategy: str) -> Settings:
        """The settings that a strategy starts from."""
        return self.live_settings.get(strategy, self.settings)

    def by_word(self) -> "Variant":
        """The same, with each word tokenised on its own."""

        def changed(settings: Settings) -> Settings:
            return replace(settings, training=replace(settings.training, sub_words="by-word"))

        live = {strategy: changed(own) for strategy, own in self.live_settings.items()}
        return replace(self, settings=changed(self.settings), live_settings=live)

    def identity(self, corpus: Corpus, strategy: str = "") -> str:
        """A fingerprint of what must be equal for two of a strategy's rows to be of one curve."""
        shared = self.settings_of(strategy)
        shared = replace(shared, training=replace(shared.training, seed=0, device=""))
        if strategy not in LIVE_STRATEGIES:
            # These ignore `most_screens`, but stored identities hold its first default.
            first_default = 4 if shared.schema.link_labels and shared.preset != "paper" else 0
            shared = replace(shared, rounds=replace(shared.rounds, most_screens=first_default))
        described: tuple[object, ...] = shared, (len(corpus.train), len(corpus.dev))
        if self.conditions != Conditions():
            described += (self.conditions,)
        source = corpus.source if self.conditions.transfer else ()
        guesses = corpus.guesses.get(self.conditions.guesses, ())
        read = [*corpus.train, *corpus.dev, *corpus.test, *source, *guesses]
        return fingerprint(described, read)[:16]


@dataclass(frozen=True)
class Experiment:
    """Variants to be run on one corpus."""

    title: str
    corpus: Corpus
    variants: Sequence[Variant]


@dataclass(frozen=True)
class Job:
    """One campaign. A student never picks questions, so it serves `pa` and `pa+st` alike."""

    variant: Variant
    identity: str
    seed: int
    # The one that self-trains comes last.
    strategies: tuple[str, ...]

    @property
    def name(self) -> str:
        """The name of its folder."""
        return f"{self.strategies[-1]}-{self.seed}-{self.identity[:6]}"

    @property
    def is_ceiling(self) -> bool:
        """Whether it trains once, on the whole pool."""
        return self.strategies == (CEILING,)

    @property
    def last_round(self) -> int:
        """The number of its last round."""
        return 0 if self.is_ceiling else self.variant.extent.rounds

    @property
    def settings(self) -> Settings:
        """The variant's settings with this job's seed and strategy."""
        strategy = self.strategies[-1]
        base = self.variant.settings_of(strategy)
        training = replace(base.training, seed=self.seed)
        if not self_trains(strategy):
            training = replace(training, self_training="off")
        # The dev set is given.
        changes: dict[str, Any] = {"dev_share": 0.0, "dev_tokens_per_round": 0}
        if strategy in LIVE_STRATEGIES:
            changes["front_end"] = self.variant.front_end
        else:
            # The paper's are followed to the letter, however many screens they would take a person.
            changes |= {"spot_check_share": 0.0, "most_screens": 0, "worse_by": 0.0}
            changes["strategy"] = "pa" if self.is_ceiling else strategy.partition("+")[0]
        return replace(base, training=training, rounds=replace(base.rounds, **changes))


def self_trains(strategy: str) -> bool:
    """Whether a student completes the strategy's corpus, unless self-training is off."""
    return strategy.endswith("+st") or strategy in LIVE_STRATEGIES


def jobs_of(variant: Variant, corpus: Corpus) -> Iterator[Job]:
    """A job for each of the variant's seeds and ways of selecting."""
    by_selection: dict[str, set[str]] = {}
    for strategy in variant.extent.strategies:
        by_selection.setdefault(strategy.partition("+")[0], set()).add(strategy)
    identities = {selection: variant.identity(corpus, selection) for selection in by_selection}
    first = variant.settings.training.seed
    for seed in range(first, first + variant.extent.seeds):
        for selection, strategies in by_selection.items():
            yield Job(variant, identities[selection], seed, tuple(sorted(strategies)))
