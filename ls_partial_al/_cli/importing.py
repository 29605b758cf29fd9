"""The `import` command."""

import argparse
from pathlib import Path

from ls_partial_al._cli import options
from ls_partial_al._errors import log


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "import", _import, "add text or existing labels")
    options.add_folder(parser)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument(
        "--as",
        dest="use",
        choices=("pool", "answers", "dev"),
        default="pool",
        help="pool (the default) takes the text alone; answers and dev take its labels too",
    )
    options.add_split(parser)
    options.add_input(parser)


def _import(arguments: argparse.Namespace) -> None:
    from ls_partial_al._loop.campaign import Campaign
    from ls_partial_al._loop.intake import take_in
    from ls_partial_al._progress import Progress

    with Campaign(arguments.folder) as campaign:
        contents = [(path, options.read_input(arguments, path)) for path in arguments.files]
        with campaign.ledger.transaction():
            intakes = [
                take_in(campaign, sentences, arguments.use, Progress(shown=len(sentences) > 20_000))
                for _, sentences in contents
            ]
        for (path, sentences), intake in zip(contents, intakes, strict=True):
            repeats = f" ({intake.repeats} repeat another)" if intake.repeats else ""
            answers = f", {intake.answers} new answers" if arguments.use != "pool" else ""
            print(
                f"{path}: {intake.added} sentences added{repeats}, "
                f"{intake.already_there} already there{answers}."
            )
            if arguments.use == "pool" and campaign.task.label_counts(sentences):
                log.warning("%s: only its text was taken. --as answers takes its labels.", path)
