"""Commands on a model outside any campaign: `train` and `annotate`."""

import argparse
import shutil
from dataclasses import replace
from itertools import chain

from ls_partial_al._cli import options, overwriting, schemas
from ls_partial_al._encoders.fit import warn_of_misfit
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import WRITABLE_FORMATS, detect_format, write_sentences
from ls_partial_al._formats.io.scratch import Spool
from ls_partial_al._formats.io.sources import unpacked_name
from ls_partial_al._progress import Progress

# Besides jsonl, the formats that can hold a task's labels.
_HOLDING = {
    "ner": ("conll", "huggingface", "oneie", "dygie", "spert"),
    "parse": ("conllu",),
    "relations": ("oneie", "dygie", "spert"),
    "events": ("oneie", "dygie"),
}


def register(commands: options.Commands) -> None:
    """Adds `train` and `annotate`."""
    parser = options.add_command(commands, "train", _train, "train a model on a file")
    schemas.add_task(parser)
    schemas.add_nested(parser)
    options.add_path(parser, "--train", "may be partial", required=True)
    options.add_path(parser, "--dev", required=True)
    options.add_path(parser, "--out", "a folder", required=True, metavar="MODEL")
    options.add_flag(
        parser,
        "--self-train",
        "then distil a second model, on the unlabelled parts and sentences too",
    )
    options.add_input(parser)
    options.add_training(parser)

    parser = options.add_command(commands, "annotate", _annotate, "complete a file with a model")
    options.add_path(parser, "model", "a model, or a campaign", metavar="MODEL")
    options.add_path(parser, "file", "its labels are kept")
    options.add_flag(parser, "--ignore-labels", "predict them all anew, as for a test file")
    options.add_output(parser, required=False)
    options.add_input(parser)
    add_completion(parser)


def add_completion(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say where a model completes a corpus."""
    options.add_device(parser)
    parser.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="run the model on a Ray cluster: HOST:PORT, auto to find one here, local to start one",
    )


def _train(arguments: argparse.Namespace) -> None:
    from ls_partial_al._tasks import check_lengths, make_task, schema_of
    from ls_partial_al._tasks.base import answered_parts, count_caveats

    inputs = chain(
        options.input_files(arguments, arguments.train, arguments.dev, arguments.schema),
        overwriting.files_at(arguments.encoder),
    )
    overwriting.check_model_output(arguments.out, inputs)
    given, given_dev = options.read_splits(arguments, "train", "dev")
    answers_only = make_task(
        schema_of(arguments.task, [], nested=bool(arguments.nested))
    ).answers_only
    sentences, dev = list(map(answers_only, given)), list(map(answers_only, given_dev))
    task = make_task(schemas.schema_from(arguments, sentences))
    for path, labelled in ((arguments.train, sentences), (arguments.dev, dev)):
        if not task.label_counts(labelled):
            remedy = "Name a labelled file. Labels whose source is `model` do not count."
            raise UserError("the file has no example of any label.", remedy, place=str(path))
    schemas.check_learnable(arguments, task.schema, arguments.train)
    check_lengths(task, [*given, *dev])
    if unseen := sorted(set(task.label_counts(dev)) - set(task.schema.all_labels)):
        log.warning("%s has labels that training never sees: %s.", arguments.dev, ", ".join(unseen))
    for caveat in count_caveats(task, [*given, *given_dev]):
        log.warning("%s", caveat)
    settings = options.checked_settings(arguments, task.schema).training
    warn_of_misfit(settings, sentences)

    from ls_partial_al._learning.recipes import train_student, train_teacher
    from ls_partial_al._learning.store import CHECKPOINTS, check_destination, save_model
    from ls_partial_al._learning.trainer import Run

    check_destination(arguments.out)
    answered = [s for s in sentences if answered_parts(task, s)]
    run = Run(dev, arguments.out / CHECKPOINTS, Progress(shown=True))
    model = train_teacher(
        task, settings, answered, replace(run, feeds_another=arguments.self_train)
    )
    if arguments.self_train:
        unanswered = [s for s in sentences if not answered_parts(task, s)]
        model = train_student(model, settings, answered, unanswered, run)
    reading = {name: getattr(arguments, name) for name in ("encoding", "documents", "text_field")}
    source = {"path": str(arguments.train.resolve()), "format": arguments.source_format, **reading}
    save_model(model, arguments.out, trained_on=source)
    shutil.rmtree(arguments.out / CHECKPOINTS, ignore_errors=True)
    print(f"dev score: {model.score(dev, run.progress):.2f}")


def _annotate(arguments: argparse.Namespace) -> None:
    inputs = options.input_files(arguments, arguments.file)
    overwriting.check_output(
        arguments.output, chain(inputs, overwriting.own_files(arguments.model))
    )
    # A missing file is refused before torch is imported.
    options.stream_input(arguments, arguments.file)
    source_format = arguments.source_format or detect_format(
        arguments.file, arguments.encoding, arguments.text_field
    )

    from ls_partial_al._campaign.export import model_in
    from ls_partial_al._learning.completion import Completer
    from ls_partial_al._learning.store import read_card
    from ls_partial_al._tasks import check_labels, check_lengths, make_task

    folder = model_in(arguments.model)
    schema, trained_with = read_card(folder)
    task, arguments.language = make_task(schema), arguments.language or trained_with.language
    sentences = options.stream_input(arguments, arguments.file)
    if arguments.ignore_labels:
        sentences = (sentence.unlabelled() for sentence in sentences)
    # A fault on the last line should not wait for an hour of work.
    spool, count = Spool(sentences), 0
    for sentence in spool:
        count += 1
        check_labels(task, [sentence], "Remove it, or use a model that was trained with it.")
        check_lengths(task, [sentence])
        if dispute := task.dispute(sentence):
            log.warning("%s: %s The model labels those anew.", sentence.place, dispute.reason)
    keeps_format = source_format in _HOLDING[task.schema.task]
    target_format = arguments.to or (source_format if keeps_format else "jsonl")
    suffix = unpacked_name(arguments.output).suffix[1:].lower() if arguments.output else ""
    if not arguments.to and suffix in WRITABLE_FORMATS and suffix != target_format:
        log.warning(
            "%s is written as %s. For %s, add --to %s.",
            *(arguments.output, target_format, suffix, suffix),
        )
    completer = Completer(folder, arguments.device, arguments.ray)
    completed = completer.complete(spool, count, Progress(shown=True))
    write_sentences(
        options.for_output(arguments, completed, target_format), target_format, arguments.output
    )
