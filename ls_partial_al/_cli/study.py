"""The `study` commands."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from ls_partial_al._cli import options, overwriting
from ls_partial_al._errors import UserError, log

if TYPE_CHECKING:
    from ls_partial_al._research.study.examples import Problem

_BUDGETS = "10,20,40,60,80,100"
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def register(commands: options.Commands) -> None:
    """Adds `study`, with its three studies."""
    summary = "compare complete with partial annotation of constrained structures"
    parser = commands.add_parser("study", help=summary, description=summary)
    studies = parser.add_subparsers(title="studies", metavar="STUDY", required=True)
    _register_espa(studies)
    _register_information(studies)
    summary = "count the questions that earlier answers imply"
    implied = options.add_command(studies, "implied", _implied, summary)
    _add_corpus(implied)
    _add_seeds(implied)


def _register_espa(studies: options.Commands) -> None:
    summary = "spend equal budgets on whole structures, random parts and uncertain parts"
    parser = options.add_command(studies, "espa", _espa, summary)
    _add_corpus(parser)
    options.add_path(parser, "--test", nargs="+", required=True)
    options.add_path(parser, "--out", required=True, metavar="DIR")
    parser.add_argument(
        "--budgets",
        type=_percentages,
        default=_BUDGETS,
        metavar="P,P",
        help=f"in percent of the pool's parts; default: {_BUDGETS}",
    )
    _add_seeds(parser)
    options.add_number(parser, "--parts", 2, "training parts for each seed; default: all")
    options.add_number(
        parser,
        "--initial",
        1,
        "the percent of them that is complete from the start; default: 5",
        most=99,
        default=5,
        metavar="P",
    )
    options.add_number(parser, "--iterations", 1, "of SSPAN; default: 2", default=2)


def _register_information(studies: options.Commands) -> None:
    summary = "print the bits that k random answers tell of a structure"
    parser = options.add_command(studies, "information", _information, summary)
    parser.add_argument("--structure", choices=("bio", "assignment", "order"), required=True)
    options.add_number(parser, "--size", 1, "tokens, arguments or events", required=True)
    options.add_number(
        parser, "--labels", 1, "span types (default: 1) or roles (default: N)", metavar="M"
    )
    options.add_flag(parser, "--json", "print a list of the values")
    parser.add_argument(
        "--plot", type=_plot_file, metavar="FILE", help="default: information-STRUCTURE-N.png"
    )
    options.add_number(
        parser,
        "--samples",
        2,
        "for an order that is too large to be exact; default: 500",
        most=10_000,
        default=500,
    )
    options.add_number(parser, "--seed", 0, "default: 0", default=0)


def _add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--task", choices=("chunking", "roles", "temporal"), required=True)
    options.add_path(
        parser,
        "--train",
        "by task: CoNLL with chunk tags, Universal Propositions, or MATRES pair lists",
        nargs="+",
        required=True,
    )
    options.add_path(
        parser,
        "--timeml",
        "the pairs' documents; default: NAME/ or NAME.tml.tar.gz beside NAME.txt",
        nargs="+",
        default=[],
        metavar="PATH",
    )
    parser.add_argument("--encoding", metavar="NAME", help="the input's encoding, if not UTF-8")


def _add_seeds(parser: argparse.ArgumentParser) -> None:
    options.add_number(parser, "--seeds", 1, "default: 5", default=5)
    options.add_number(parser, "--seed", 0, "the first of them; default: 0", default=0)


def _percentages(text: str) -> list[int]:
    percent = options.whole_number(0, 100)
    return sorted({percent(each.strip().removesuffix("%")) for each in text.split(",")})


def _plot_file(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in _PLOT_SUFFIXES or not path.parent.is_dir():
        kinds = ", ".join(_PLOT_SUFFIXES)
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a file ({kinds}) in a folder that exists"
        )
    return path


def _seeds(arguments: argparse.Namespace) -> range:
    return range(arguments.seed, arguments.seed + arguments.seeds)


def _problem(arguments: argparse.Namespace, test: list[Path]) -> "Problem":
    from ls_partial_al._research.study.problems import load_problem

    if arguments.timeml and arguments.task != "temporal":
        cause = f"--timeml names documents of events, and the task {arguments.task} has none."
        raise UserError(cause, "Leave it out, or use --task temporal.")
    return load_problem(arguments.task, arguments.train, test, arguments.timeml, arguments.encoding)


def _espa(arguments: argparse.Namespace) -> None:
    from ls_partial_al._research.study.espa import Design, run_study
    from ls_partial_al._research.study.plots import plot_gains
    from ls_partial_al._research.study.summary import table

    inputs = options.input_files(arguments, *arguments.train, *arguments.test, *arguments.timeml)
    overwriting.check_outputs_in(arguments.out, ("results.jsonl", "gain.png"), inputs)
    problem = _problem(arguments, arguments.test)
    design = Design(arguments.parts, arguments.initial, arguments.iterations)
    results = run_study(arguments.out, problem, design, arguments.budgets, _seeds(arguments))
    plot_gains(arguments.out / "gain.png", results, problem.score_name, problem.parts_name)
    print(table(results))
    log.info("The plot is in %s.", arguments.out / "gain.png")


def _implied(arguments: argparse.Namespace) -> None:
    from ls_partial_al._research.study.savings import savings

    problem = _problem(arguments, [])
    saved = savings(problem, _seeds(arguments))
    print(f"{saved.parts:,} {problem.parts_name} in {saved.structures:,} structures")
    print(f"percent implied, asked in the file's order: {saved.in_file_order:.1f}")
    print(f"percent implied, asked in random order: {saved.in_random_order:.1f}")


def _information(arguments: argparse.Namespace) -> None:
    from ls_partial_al._research.study import information
    from ls_partial_al._research.study.plots import plot_increments

    size, labels = arguments.size, arguments.labels
    plot = arguments.plot or Path(f"information-{arguments.structure}-{size}.png")
    overwriting.check_output(plot)
    if arguments.structure == "bio":
        found = information.of_bio(size, labels or 1)
    elif arguments.structure == "assignment":
        found = information.of_assignment(size, labels or size)
    elif labels:
        raise UserError("an order has no labels to count.", "Leave out --labels.")
    else:
        found = information.of_order(size, arguments.samples, arguments.seed)
    if arguments.json:
        print(json.dumps([round(each.mean, 10) for each in found.bits]))
    else:
        print("k\tbits", *(f"{k}\t{each:.4f}" for k, each in enumerate(found.bits)), sep="\n")
    if widest := max(each.error or 0 for each in found.bits):
        log.info("These are sampled. The widest 95%% interval is ± %.4f bits.", widest)
    plot_increments(plot, found)
    log.info("The plot of the increments is in %s.", plot)
