"""The `simulate` command."""

import argparse
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from ls_partial_al._cli import options, overwriting, schemas
from ls_partial_al._config.settings import (
    Acquisition,
    FrontEnd,
    RoundSettings,
    Schema,
    Settings,
    TrainingSettings,
)
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._encoders.fit import warn_of_misfit
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.io.sources import expand
from ls_partial_al._research.simulation.experiment_file import Values, read_experiment
from ls_partial_al._research.simulation.plan import (
    Conditions,
    Corpus,
    Experiment,
    Extent,
    StrategyName,
    Variant,
)

_SPLITS = "train", "dev", "test"
_WRITTEN = (
    *("results.jsonl", "report.html", "runs"),
    *("curves.png", "curves.pdf", "errors.png", "errors.pdf", "hours.png", "hours.pdf"),
)
# What the paper's strategies do, whatever the preset has a live campaign do.
PAPER_STRATEGIES = {
    "strategy": "pa",
    "update_tokens": 0,
    "dev_tokens": 4000,
    "pass_on_names": False,
}


def register(commands: options.Commands) -> None:
    """Adds `simulate`."""
    parser = options.add_command(commands, "simulate", _simulate, "run the loop against gold")
    parser.add_argument(
        "experiment", nargs="?", type=Path, help="a TOML file of settings, which options override"
    )
    parser.add_argument("--task", help="ner (any spans), parse, relations or events")
    schemas.add_nested(parser)
    options.add_path(parser, "--schema", "TOML: rules for links")
    for split in _SPLITS:
        options.add_path(parser, f"--{split}")
    options.add_path(parser, "--out", required=True, metavar="DIR")
    parser.add_argument(
        "--strategy",
        dest="strategies",
        action="append",
        choices=get_args(StrategyName),
        help="repeatable; default: pa+st",
    )
    options.add_number(parser, "--rounds", 0, "after the seed; default: 5")
    options.add_number(parser, "--batch-tokens", 1, "one size for the seed and every batch")
    options.add_number(
        parser, "--update-tokens", 0, "update the model after so many; default: only as live"
    )
    parser.add_argument(
        "--hours",
        dest="budget_hours",
        type=options.real_number(lambda hours: hours > 0, "not a number of hours above 0"),
        metavar="H",
        help="end a run after so many modelled hours",
    )
    parser.add_argument(
        "--front-end", choices=get_args(FrontEnd), help="whose actions are priced; default: editor"
    )
    parser.add_argument(
        "--final-model",
        action="store_const",
        const=True,
        help="also score the model that ends a campaign",
    )
    options.add_number(parser, "--seeds", 1, "default: 1")
    parser.add_argument("--ratio", type=_ratio, metavar="auto|R", help="the share of parts to ask")
    parser.add_argument("--acquisition", choices=get_args(Acquisition), help="default: margin")
    options.add_path(parser, "--source", "start each training from a model of this corpus")
    parser.add_argument(
        "--guesses", metavar="FILE", help="another system's labels for --train and --dev"
    )
    for split in ("pool", "test"):
        options.add_number(parser, f"--{split}-tokens", 0, f"cut the {split} to a sample")
    parser.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="spread the runs over a Ray cluster: HOST:PORT, auto to find one, local to start one",
    )

    group = parser.add_argument_group("with an experiment file")
    options.add_path(group, "--data", "where its paths start; default: beside it", metavar="DIR")
    options.add_flag(group, "--reduced", "run its [reduced] size")
    group.add_argument("--variant", action="append", metavar="NAME", help="only this; repeatable")

    group = parser.add_argument_group("real conditions")
    for name, most, what in (
        ("error", 1.0, "mentions, arcs and links that the annotator gets wrong"),
        ("skip", 0.9, "sentences that it skips"),
        ("accept", 1.0, "sentences where it takes the model's guesses, right or wrong"),
        ("overlook", 1.0, "unmarked errors that it leaves when it corrects a guess"),
    ):
        group.add_argument(
            f"--{name}-rate", type=_share(most), metavar="R", help=f"the share of {what}"
        )
    options.add_number(
        group, "--model-lag", 0, "1: a model one round old selects", most=1, metavar="0|1"
    )
    options.add_input(parser)
    options.add_training(parser)
    parser.set_defaults(device=None)


def _ratio(text: str) -> float:
    share = options.real_number(
        lambda r: 0 < r <= 1, "neither auto nor a share above 0 and up to 1"
    )
    return 0.0 if text == "auto" else share(text)


def _share(most: float) -> Callable[[str], float]:
    return options.real_number(lambda r: 0 <= r <= most, f"not a share from 0 to {most:g}")


def _simulate(arguments: argparse.Namespace) -> None:
    by_variant = _values(arguments)
    shared = next(iter(by_variant.values()))
    given = argparse.Namespace(**vars(arguments) | shared)
    guessed = {name for values in by_variant.values() if (name := values.get("guesses"))}
    files = [getattr(given, name) for name in (*_SPLITS, "source", "schema", "experiment")]
    files += map(Path, guessed)
    overwriting.check_outputs_in(arguments.out, _WRITTEN, options.input_files(given, *files))
    schema, corpus = _read_corpus(given)
    corpus = replace(corpus, guesses={name: _guesses(given, name, corpus) for name in guessed})
    checked: dict[tuple[object, ...], Settings] = {}
    variants = [_variant(name, values, schema, checked) for name, values in by_variant.items()]
    warn_of_misfit(variants[0].settings.training, corpus.train)

    from ls_partial_al._research.simulation.experiment import run_experiment

    experiment = Experiment(shared.get("title", ""), corpus, variants)
    print(run_experiment(arguments.out, experiment, arguments.variant or by_variant, arguments.ray))


def _values(arguments: argparse.Namespace) -> dict[str, Values]:
    """By variant: the file's values, and the options over them."""
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    if tokens := arguments.batch_tokens:
        given |= {"seed_tokens": tokens, "batch_growth": 1.0}
    in_file: dict[str, Values] = {"": {}}
    if arguments.experiment:
        in_file = read_experiment(arguments.experiment, arguments.data, arguments.reduced)
    elif arguments.data or arguments.reduced or arguments.variant:
        raise UserError(
            "--data, --reduced and --variant are about an experiment file, and none is named.",
            "Name one, as in `simulate experiments/conll2003.toml`.",
        )
    by_variant = {name: values | given for name, values in in_file.items()}
    _warn_of_levelling(in_file, given)
    for name in set(arguments.variant or ()) - set(by_variant):
        remedy = f"Use one of: {', '.join(by_variant)}." if any(by_variant) else "Leave it out."
        raise UserError(f"there is no variant '{name}'.", remedy, place=str(arguments.experiment))
    for values in by_variant.values():
        if lacking := [f"--{name}" for name in ("task", *_SPLITS) if name not in values]:
            raise UserError(
                f"the following arguments are required: {', '.join(lacking)}.",
                "Give them as options, or in an experiment file.",
            )
        if values.setdefault("transfer", "source" in values) and "source" not in values:
            cause = "transfer is true, but there is no corpus to transfer from."
            raise UserError(cause, 'Add source = "FILE".', place=str(arguments.experiment))
    shared = next(iter(by_variant.values()))
    for path in (shared[split] for split in _SPLITS if split not in given):
        if not expand(path)[0].exists():
            remedy = "Name the folder that the experiment's paths start from with --data."
            raise UserError("there is no such file.", remedy, place=str(path))
    return by_variant


def _warn_of_levelling(in_file: Mapping[str, Values], given: Values) -> None:
    """A variant is named for its settings, and keeps the name when an option overrides them."""
    for key in sorted(given.keys() - {field.name for field in fields(Extent)}):
        if len({values.get(key) for values in in_file.values()}) > 1:
            log.warning("The variants differ in %s, but an option makes it %s.", key, given[key])


def _read_corpus(given: argparse.Namespace) -> tuple[Schema, Corpus]:
    from ls_partial_al._config.schema import check_schema
    from ls_partial_al._tasks import check_lengths, make_task, schema_of

    splits = options.read_splits(given, *_SPLITS)
    schema = schemas.schema_from(given, [sentence for split in splits for sentence in split])
    task, paths = make_task(schema), [getattr(given, split) for split in _SPLITS]
    source = options.read_input(given, given.source) if given.source else []
    for path, split in zip([*paths, given.source], [*splits, source], strict=True):
        if path and not task.label_counts(split):
            raise UserError("the file has no labels.", "Name a gold file.", place=str(path))
        check_lengths(task, split)
    schemas.check_learnable(given, schema, given.train)
    check_schema(schema)
    if source := _sample(source, getattr(given, "source_tokens", 0)):
        schemas.check_learnable(given, schema_of(given.task, source), given.source)
    train, dev, test = splits
    pool, test = _sample(train, given.pool_tokens), _sample(test, given.test_tokens)
    return schema, Corpus(pool, dev, test, source)


def _guesses(given: argparse.Namespace, name: str, corpus: Corpus) -> list[Sentence]:
    from ls_partial_al._prefill.fitting import squeezed

    guesses = options.read_input(given, Path(name))
    if {squeezed(each.text) for each in guesses}.isdisjoint(squeezed(s.text) for s in corpus.train):
        remedy = "Name another system's labels for the sentences of --train and --dev."
        raise UserError("it has none of the pool's sentences.", remedy, place=name)
    return guesses


def _sample(sentences: Sequence[Sentence], tokens: int | None) -> list[Sentence]:
    """The same for every seed."""
    if not tokens:
        return list(sentences)
    return first_tokens(random.Random(0).sample(sentences, len(sentences)), tokens)


def _variant(
    name: str, values: Values, schema: Schema, checked: dict[tuple[object, ...], Settings]
) -> Variant:
    """`checked` spares loading one encoder for each variant."""
    basics = {key: values.get(key) for key in options.TRAINING}
    basics["device"] = values.get("device") or "auto"
    if (key := tuple(basics.values())) not in checked:
        checked[key] = options.checked_settings(
            argparse.Namespace(**basics), schema, values.get("ray")
        )
    rest = {key: value for key, value in values.items() if key not in basics}
    training = replace(checked[key].training, **_fields_of(TrainingSettings, rest))
    if rest.get("model_lag") and rest.setdefault("update_tokens", 0):
        raise UserError(
            "a model that is updated is never a round old.",
            "Leave out --model-lag or --update-tokens.",
        )

    def with_rounds(*changes: Values) -> Settings:
        rounds = checked[key].rounds
        for each in changes:
            rounds = replace(rounds, **_fields_of(RoundSettings, each))
        return replace(checked[key], training=training, rounds=rounds)

    settings = with_rounds(PAPER_STRATEGIES, rest)
    live = {
        "correct": with_rounds({"strategy": "correct", "pass_on_names": False}, rest),
        "live": with_rounds(rest, rest.get("live", {})),
    }
    extent = _fields_of(Extent, rest)
    if "strategies" in extent:
        extent["strategies"] = tuple(extent["strategies"])
    return Variant(
        name, settings, Conditions(**_fields_of(Conditions, rest)), Extent(**extent), live
    )


def _fields_of(kind: Any, values: Mapping[str, Any]) -> Values:
    return {field.name: values[field.name] for field in fields(kind) if field.name in values}
