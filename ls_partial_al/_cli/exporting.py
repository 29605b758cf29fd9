"""The `export` command."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ls_partial_al._cli import models, options, overwriting
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import DOCUMENT_FORMATS, SPLITS, write_sentences
from ls_partial_al._formats.io.scratch import Spool
from ls_partial_al._formats.registry import REGISTRY

if TYPE_CHECKING:
    from ls_partial_al._reporting.card import Card

# Of the formats that are not known by a suffix. The others among them are JSON lines.
_SUFFIXES = {"label-studio": ".json", "spert": ".json", "pubtator": ".txt"}


def register(commands: options.Commands) -> None:
    """Adds `export`."""
    summary = "write the answers, or the corpus"
    parser = options.add_campaign_command(commands, "export", _export, summary)
    options.add_output(parser)
    parser.add_argument(
        "--fill",
        choices=("none", "model", "guesses"),
        default="none",
        help="none (the default): answers only; model: the whole corpus, completed by the model; "
        "guesses: with other systems' guesses instead",
    )
    parser.add_argument(
        "--split",
        choices=(*SPLITS, "all"),
        help="a stable split by document, 80:10:10; all writes the three into the folder -o",
    )
    options.add_flag(
        parser,
        "--fully-answered",
        "only sentences that people answered in full; with --split all, for dev and test",
    )
    options.add_flag(parser, "--annotators", "say on each sentence who answered it")
    models.add_completion(parser)


def _export(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> None:
    from ls_partial_al._campaign.splits import part_of
    from ls_partial_al._reporting.card import Card, card_path

    output, split = arguments.output, arguments.split
    if arguments.ray is not None and arguments.fill != "model":
        raise UserError("--ray runs a model, but none is asked for.", "Add --fill model.")
    if split == "all" and (not output or (output.exists() and not output.is_dir())):
        raise UserError("--split all writes three files.", "Name a new or empty folder with -o.")
    overwriting.check_export(arguments.folder, output)
    # A card has no place beside a pipe or a device.
    has_card = output and (not output.exists() or output.is_file() or output.is_dir())
    card = (
        Card(
            campaign,
            arguments.fill == "model",
            arguments.fill == "guesses",
            split,
            arguments.fully_answered,
        )
        if has_card
        else None
    )
    corpus = _corpus(arguments, campaign)
    if card and split == "all":
        files = _write_splits(arguments, campaign, corpus, card)
        card.write(output / "README.md", output, files if arguments.to == "huggingface" else None)
        log.info("Its data card is %s.", output / "README.md")
        return
    corpus = options.for_output(
        arguments, part_of(campaign, corpus, split, arguments.fully_answered), arguments.to
    )
    write_sentences(card.counting(corpus) if card else corpus, arguments.to, output)
    if card:
        files = {split or "train": output.name}
        card.write(card_path(output), output, files if arguments.to == "huggingface" else None)
        log.info("Its data card is %s.", card_path(output))
        if split and card.is_empty:
            log.warning("The %s split has no sentence yet.", split)


def _corpus(arguments: argparse.Namespace, campaign: options.OpenCampaign) -> Iterable[Sentence]:
    from ls_partial_al._campaign.export import answered_corpus, completed_corpus, guessed_corpus
    from ls_partial_al._campaign.pass_through import for_label_studio
    from ls_partial_al._campaign.splits import naming_annotators
    from ls_partial_al._campaign.withdrawals import warn_of_withdrawals
    from ls_partial_al._progress import Progress

    warn_of_withdrawals(campaign)
    corpus: Iterable[Sentence]
    if arguments.fill == "model":
        corpus = completed_corpus(campaign, arguments.device, Progress(shown=True), arguments.ray)
    elif arguments.fill == "guesses":
        corpus = guessed_corpus(campaign)
    elif not (corpus := answered_corpus(campaign, arguments.to in DOCUMENT_FORMATS)):
        log.warning("There are no answers yet.")
    if arguments.to == "label-studio":
        corpus = for_label_studio(campaign, corpus)
    return naming_annotators(campaign, corpus) if arguments.annotators else corpus


def _write_splits(
    arguments: argparse.Namespace,
    campaign: options.OpenCampaign,
    corpus: Iterable[Sentence],
    card: "Card",
) -> dict[str, str]:
    """Writes each split that has a sentence. Returns the files' names, by split."""
    from ls_partial_al._campaign.splits import part_of

    folder: Path = arguments.output
    format, completed, files = REGISTRY[arguments.to], Spool(corpus), {}
    suffix = (
        ""
        if arguments.to == "brat"
        else next(iter(format.suffixes), _SUFFIXES.get(arguments.to, ".jsonl"))
    )
    folder.mkdir(exist_ok=True)
    for split in SPLITS:
        own = Spool(
            part_of(campaign, completed, split, arguments.fully_answered and split != "train")
        )
        if next(iter(own), None) is None:
            log.warning("The %s split has no sentence yet, and gets no file.", split)
            continue
        files[split] = split + suffix
        sentences = options.for_output(arguments, card.counting(own, split), arguments.to)
        write_sentences(sentences, arguments.to, folder / files[split])
    return files
