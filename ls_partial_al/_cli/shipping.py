"""The `export-model` command."""

import argparse
import heapq
import random
import shutil
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from ls_partial_al._cli import options, overwriting
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import stream_sentences
from ls_partial_al._formats.io.output import new_folder
from ls_partial_al._progress import Progress

_STEPS = 150


def register(commands: options.Commands) -> None:
    """Adds `export-model`."""
    parser = options.add_command(
        commands, "export-model", _export_model, "write a model that runs without this package"
    )
    options.add_path(parser, "model", "a model, or a campaign", metavar="MODEL")
    parser.add_argument(
        "--to",
        choices=("transformers", "onnx"),
        required=True,
        help="transformers takes flat entities; onnx takes every task",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="new or empty"
    )
    group = parser.add_argument_group("for transformers, which learns to do without the CRF")
    options.add_path(group, "--text", "default: the campaign's text, or the file of `train`")
    options.add_number(group, "--steps", 1, f"default: {_STEPS}")
    options.add_device(group)
    options.add_input(parser)


def _export_model(arguments: argparse.Namespace) -> None:
    _check_options(arguments)

    from ls_partial_al._campaign.export import model_in
    from ls_partial_al._learning.store import load_model, read_card

    folder = model_in(arguments.model)
    schema, settings = read_card(folder)
    arguments.language = arguments.language or settings.language
    steps, text = arguments.steps or _STEPS, []
    if campaign := _campaign_of(arguments.model, folder):
        _warn_if_outdated(schema, campaign)
    if arguments.to == "transformers":
        _check_is_flat(schema, arguments.model)
        words = 2 * steps * settings.step_words
        if not (text := _text_to_learn_from(arguments, folder, campaign, words)):
            log.warning(
                "there is no text to learn from, so the export will be several points of F1 worse "
                "than the model. Add --text FILE; it needs no labels."
            )
    model = load_model(folder, "cpu" if arguments.to == "onnx" else arguments.device)
    if not model.encoder.tokenizer.is_fast:
        raise UserError(
            "this model's tokenizer is not one of the `tokenizers` library, which an export needs.",
            "Use the model with ls_partial_al.load, or train one with another encoder.",
            place=str(folder),
        )
    with new_folder(arguments.output) as draft:
        if arguments.to == "onnx":
            from ls_partial_al._shipping.to_onnx import write_onnx

            write_onnx(model, draft)
        else:
            from ls_partial_al._shipping.to_transformers import write_transformers

            write_transformers(model, draft, text, steps, Progress(shown=True))
        # safetensors makes its files private, whatever the umask.
        for weights in draft.glob("*.safetensors"):
            shutil.copymode(draft / "README.md", weights)
    print(f"Exported {folder}. {arguments.output / 'README.md'} says how to run it.")


def _check_options(arguments: argparse.Namespace) -> None:
    output = arguments.output
    overwriting.check_new_folder(output)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise UserError("this exists already.", "Name a new or empty folder.", place=str(output))
    if arguments.to != "onnx":
        return
    if arguments.text or arguments.steps:
        cause = "--text and --steps are for transformers; an ONNX export learns nothing."
        raise UserError(cause, "Leave them out.")
    if missing := [name for name in ("onnx", "onnxruntime", "onnxscript") if not find_spec(name)]:
        cause = f"--to onnx needs the package {missing[0]}."
        raise UserError(cause, "In the project's folder, run: pip install '.[onnx]'")


def _check_is_flat(schema: Schema, place: Path) -> None:
    if schema.task != "ner" or schema.nested:
        own = "nested entities" if schema.task == "ner" else f"the task {schema.task}"
        cause = f"transformers' token classification is for flat entities, and this is for {own}."
        raise UserError(cause, "Use --to onnx.", place=str(place))


def _campaign_of(named: Path, model: Path) -> Path | None:
    """The campaign that was named, or the one that holds the model."""
    from ls_partial_al._campaign.campaign import SETTINGS_FILE

    folders = named, model.resolve().parent.parent
    return next((folder for folder in folders if (folder / SETTINGS_FILE).is_file()), None)


def _warn_if_outdated(schema: Schema, campaign: Path) -> None:
    with options.open_campaign(campaign) as opened:
        if opened.task.schema != schema:
            log.warning(
                "the campaign's labels or rules have changed since this model was trained, and the "
                "export has the old ones. `finish` trains a model with the new."
            )


def _text_to_learn_from(
    arguments: argparse.Namespace, model: Path, campaign: Path | None, words: int
) -> list[Sentence]:
    """A random sample of `--text`, or else of the text that the model comes from."""
    from ls_partial_al._learning.store import training_file

    if arguments.text:
        if not (text := _sample(options.stream_input(arguments, arguments.text), words)):
            raise UserError("the file has no text.", "Name another.", place=str(arguments.text))
        return text
    if campaign:
        with options.open_campaign(campaign) as opened:
            return first_tokens(opened.ledger.texts.outside_dev(0), words)
    if (source := training_file(model)) and (path := Path(source.pop("path"))).exists():
        log.info("The export learns from the text of %s.", path)
        return _sample(stream_sentences(path, language=arguments.language, **source), words)
    return []


def _sample(sentences: Iterable[Sentence], words: int) -> list[Sentence]:
    """Sentences with about so many words, unlabelled and in random order."""
    rng, with_words = random.Random(0), (s.unlabelled() for s in sentences if s.tokens)
    return first_tokens(heapq.nsmallest(words // 4, with_words, key=lambda _: rng.random()), words)
