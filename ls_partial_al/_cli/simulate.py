"""The `simulate` command."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ls_partial_al._cli import options, schemas
from ls_partial_al._errors import UserError
from ls_partial_al._settings import Acquisition, Strategy

_STRATEGIES = [*(name + st for name in get_args(Strategy) for st in ("", "+st")), "super"]


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "simulate", _simulate, "run the loop against gold")
    schemas.add_task(parser)
    for split in ("train", "dev", "test"):
        parser.add_argument(f"--{split}", type=Path, required=True, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--strategy", action="append", choices=_STRATEGIES, help="repeatable; default: pa+st"
    )
    number = options.whole_number
    parser.add_argument(
        "--rounds", type=number(0), default=5, metavar="N", help="after the seed; default: 5"
    )
    parser.add_argument(
        "--batch-tokens", type=number(1), metavar="N", help="one size for the seed and every batch"
    )
    parser.add_argument("--seeds", type=number(1), default=1, metavar="N", help="default: 1")
    parser.add_argument(
        "--ratio", type=_ratio, default=0.0, metavar="auto|R", help="the share of parts to ask"
    )
    parser.add_argument("--acquisition", choices=get_args(Acquisition), default="margin")
    options.add_input(parser)
    options.add_training(parser)


def _ratio(text: str) -> float:
    if text == "auto":
        return 0.0
    try:
        if 0 < float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is neither auto nor a share above 0 and up to 1")


def _simulate(arguments: argparse.Namespace) -> None:
    from ls_partial_al._tasks import check_lengths, check_schema, make_task

    paths = arguments.train, arguments.dev, arguments.test
    splits = options.read_splits(arguments, "train", "dev", "test")
    schema = schemas.schema_from(arguments, [sentence for split in splits for sentence in split])
    task = make_task(schema)
    for path, split in zip(paths, splits, strict=True):
        if not task.label_counts(split):
            raise UserError("the file has no labels.", "Name a gold file.", place=str(path))
        check_lengths(task, split)
    schemas.check_learnable(arguments, schema, arguments.train)
    check_schema(schema)
    settings = options.checked_settings(arguments, schema)
    rounds = replace(settings.rounds, ratio=arguments.ratio, acquisition=arguments.acquisition)
    if tokens := arguments.batch_tokens:
        rounds = replace(rounds, seed_tokens=tokens, batch_tokens=tokens, batch_growth=1.0)

    from ls_partial_al._simulation.experiment import run_experiment
    from ls_partial_al._simulation.run import Corpus

    strategies = list(dict.fromkeys(arguments.strategy or ["pa+st"]))
    report = run_experiment(
        arguments.out,
        Corpus(*splits),
        replace(settings, rounds=rounds),
        strategies,
        arguments.seeds,
        arguments.rounds,
    )
    print(report)
