"""The `import` command."""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ls_partial_al._cli import options
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._encoders.fit import warn_of_misfit
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import paths_named
from ls_partial_al._formats.io.sources import name_of
from ls_partial_al._formats.reading import Remarks

_QUIET_SENTENCES = 5000


def register(commands: options.Commands) -> None:
    """Adds `import`."""
    summary = "add text or existing labels"
    parser = options.add_campaign_command(commands, "import", _import, summary)
    options.add_path(
        parser, "files", "a file, a folder, a glob, or - for standard input", nargs="+"
    )
    parser.add_argument(
        "--as",
        dest="use",
        choices=("pool", "answers", "dev", "guesses"),
        default="pool",
        help="pool (the default) takes the text alone; answers and dev take its labels too; "
        "guesses takes them as another system's",
    )
    options.add_label_map(parser, "for guesses: their")
    options.add_split(parser)
    options.add_input(parser)


def _import(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.guess_intake import GuessImport
    from ls_partial_al._campaign.intake import Import
    from ls_partial_al._progress import Progress

    if arguments.label_map and arguments.use != "guesses":
        raise UserError("--label-map is for guesses alone.", "Add --as guesses, or leave it out.")
    arguments.language = arguments.language or campaign.settings.training.language
    paths = paths_named(arguments.files, arguments.source_format)
    all_remarks = [Remarks() for _ in paths]
    streams = [
        options.stream_input(arguments, path, remarks=remarks)
        for path, remarks in zip(paths, all_remarks, strict=True)
    ]
    # All are checked first, so that a fault in one file adds nothing of any.
    checked = [
        GuessImport(campaign, each, Path(name_of(path)).name, arguments.label_map)
        if arguments.use == "guesses"
        else Import(campaign, each, arguments.use)
        for path, each in zip(paths, map(_with_progress, streams), strict=True)
    ]
    intakes = [each.write(Progress(shown=True)) for each in checked]
    for name, remarks, intake in zip(map(name_of, paths), all_remarks, intakes, strict=True):
        repeats = f" ({intake.repeats} repeat another)" if intake.repeats else ""
        labels = {"pool": "", "guesses": f", {intake.guesses} guessed"}
        answers = labels.get(arguments.use, f", {intake.answers} new answers")
        left_out = remarks.left_out + intake.forgotten
        print(
            f"{name}: {intake.added} sentences added{repeats}, "
            f"{intake.already_there} already there{answers}, {left_out} left out."
        )
        if intake.labels_ignored:
            log.warning("%s: only its text was taken. --as answers takes its labels.", name)
    warn_of_misfit(campaign.settings.training, campaign.ledger.texts.in_no_order())


def _with_progress(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """A count, since a stream's length is not known. A small file is done without one."""
    yield from islice(sentences, _QUIET_SENTENCES)
    if (following := next(sentences, None)) is None:
        return
    yield following
    terminal = sys.stderr.isatty()
    yield from tqdm(
        sentences,
        desc="reading",
        initial=_QUIET_SENTENCES + 1,
        unit="",
        leave=False,
        # In a log file every redraw stays, so there are few, each on a line of its own.
        mininterval=0.2 if terminal else 30,
        maxinterval=60,
        bar_format="{desc}: {n:,} sentences [{elapsed}]" + ("" if terminal else "\n"),
    )
