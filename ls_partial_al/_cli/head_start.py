"""The options of `init` that spare a campaign its cold start."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._cli import options
from ls_partial_al._config.settings import Settings
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.terms import read_terms
from ls_partial_al._prefill.head_start import START_MODEL, HeadStart


def add_options(parser: argparse.ArgumentParser) -> None:
    """Adds the options that give a campaign a head start."""
    group = parser.add_argument_group("a head start")
    options.add_path(
        group, "--start-from", "a model or a campaign, to train on from", metavar="DIR"
    )
    options.add_path(group, "--terms", "TERM,LABEL a line: guesses")
    group.add_argument(
        "--tagger", metavar="NAME", help="a Hugging Face token-classification model: guesses"
    )
    options.add_label_map(group, "the tagger's")


def from_options(
    arguments: argparse.Namespace, settings: Settings
) -> tuple[Settings, Callable[[Path], None]]:
    """Applies the options to the settings, and gives a function that stores their files."""
    from ls_partial_al._campaign.export import model_in
    from ls_partial_al._learning.store import pack_model, unpack_model

    labels = settings.schema.labels
    if (arguments.terms or arguments.tagger) and settings.schema.task != "ner":
        cause = f"--terms and --tagger guess spans, and the task is {settings.schema.task}."
        raise UserError(cause, "Use --start-from, or import existing labels.")
    if arguments.label_map and not arguments.tagger:
        raise UserError("--label-map is about a tagger, and none is named.", "Add --tagger.")
    terms = read_terms(arguments.terms, labels, arguments.encoding) if arguments.terms else {}
    tagger = options.encoder_name(arguments.tagger) or ""
    label_map = _checked_map(tagger, arguments.label_map, labels) if tagger else {}
    start = HeadStart(terms, tagger, label_map)
    if source := arguments.start_from and model_in(arguments.start_from):
        settings = _starting_from(source, settings, has_guesses=start != HeadStart())

    def keep(folder: Path) -> None:
        if source:
            # A copy, since another campaign prunes its models.
            unpack_model(pack_model(source), folder / START_MODEL)
        if start != HeadStart():
            start.save(folder)

    return settings, keep


def _checked_map(tagger: str, given: dict[str, str] | None, ours: Sequence[str]) -> dict[str, str]:
    from ls_partial_al._encoders.tagger import Tagger

    theirs = Tagger(tagger, "cpu").labels
    label_map = {label: label for label in theirs if label in ours} | (given or {})
    remedy = (
        f"Its labels are {', '.join(theirs)}. Write, for example: --label-map {theirs[0]}={ours[0]}"
    )
    for their, our in label_map.items():
        if their not in theirs or our not in ours:
            whose, name = ("the tagger", their) if their not in theirs else ("the campaign", our)
            raise UserError(f"{whose} has no label '{name}'.", remedy)
    if not label_map:
        raise UserError("none of the tagger's labels is one of the campaign's.", remedy)
    if unused := [label for label in theirs if label not in label_map]:
        log.info("The tagger's %s will not be shown. --label-map can name them.", ", ".join(unused))
    return label_map


def _starting_from(source: Path, settings: Settings, has_guesses: bool) -> Settings:
    from ls_partial_al._learning.store import read_card
    from ls_partial_al._learning.transfer import starting_model
    from ls_partial_al._tasks import make_task

    tried = replace(settings.training, start_from=str(source), device="cpu")
    taken = starting_model(make_task(settings.schema), tried).settings
    known = read_card(source)[0].all_labels
    # The model would be sure that a label new to it is nowhere, and ask about none.
    if new := [label for label in settings.schema.all_labels if label not in known]:
        log.info("That model lacks %s, so the seed is still annotated in full.", ", ".join(new))
    training = replace(taken, start_from=START_MODEL, device=settings.training.device)
    rounds = replace(settings.rounds, skip_seed=not new and not has_guesses)
    return replace(settings, training=training, rounds=rounds)
