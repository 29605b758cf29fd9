"""Commands from files to files: `convert` and `evaluate`."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._cli import options, overwriting, schemas
from ls_partial_al._data.sentence import Sentence, inner_spans
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import write_sentences


def register(commands: options.Commands) -> None:
    """Adds `convert` and `evaluate`."""
    parser = options.add_command(commands, "convert", _convert, "rewrite a file in another format")
    options.add_path(parser, "file", "a file, a folder, a glob, or - for standard input")
    options.add_output(parser)
    options.add_split(parser)
    options.add_input(parser)

    parser = options.add_command(commands, "evaluate", _evaluate, "score predictions against gold")
    schemas.add_task(parser)
    options.add_path(parser, "gold", metavar="GOLD")
    options.add_path(parser, "predicted", metavar="PREDICTED")
    options.add_flag(parser, "--json", "print one JSON object")
    options.add_flag(parser, "--intervals", "add 95%% intervals, as for a random sample")
    options.add_input(parser)


def _convert(arguments: argparse.Namespace) -> None:
    overwriting.check_output(arguments.output, options.input_files(arguments, arguments.file))
    read = options.stream_input(arguments, arguments.file)
    write_sentences(
        options.for_output(arguments, read, arguments.to), arguments.to, arguments.output
    )


def _evaluate(arguments: argparse.Namespace) -> None:
    from ls_partial_al._tasks import make_task
    from ls_partial_al._tasks.base import answered_parts, is_complete

    gold = options.read_input(arguments, arguments.gold)
    predicted = options.read_input(arguments, arguments.predicted)
    schema = schemas.schema_from(arguments, [*gold, *predicted])
    nested = any(inner_spans(sentence.spans or ()) for sentence in (*gold, *predicted))
    task = make_task(replace(schema, nested=nested and schema.task != "parse"))
    _check_aligned(gold, predicted, arguments)
    for path, sentences, consequence in (
        (arguments.gold, gold, "Predictions on unknown parts are not scored."),
        (arguments.predicted, predicted, "An unknown part counts as no prediction."),
    ):
        if task.schema.all_labels and not any(answered_parts(task, s) for s in sentences):
            raise UserError("the file has no labels.", "Name a labelled file.", place=str(path))
        if partial := sum(not is_complete(task, sentence) for sentence in sentences):
            log.warning("%s: %d sentence(s) are partly unknown. %s", path, partial, consequence)
    if not task.schema.all_labels:
        raise UserError(
            "neither file has a label to score.",
            "Name labelled files, or another --task.",
            place=str(arguments.gold),
        )
    schemas.check_learnable(arguments, task.schema, arguments.gold)

    scores = task.score(gold, predicted)
    if arguments.intervals:
        from ls_partial_al._reporting.intervals import Stratum, counts_of, estimates

        sample = [counts_of(task, *pair) for pair in zip(gold, predicted, strict=True)]
        found = estimates([Stratum(sample)])
        scores["intervals"] = {name: [each.low, each.high] for name, each in found.items()}
    if arguments.json:
        print(json.dumps(scores))
        return
    layers = {
        f"all {n}": s
        for n, s in scores.items()
        if isinstance(s, dict) and "f1" in s and n not in ("labels", "intervals", "inner")
    }
    rows = [*scores["labels"].items(), *(layers or {"all labels": scores}).items()]
    rows += [("inner mentions", scores["inner"])] if "inner" in scores else []
    width = max(len(name) for name, _ in rows)
    print(f"{'':{width}}  precision  recall      F1    gold")
    for name, row in rows:
        measures = f"{row['precision']:9.2f}  {row['recall']:6.2f}  {row['f1']:6.2f}"
        print(f"{name:{width}}  {measures}  {row['gold']:6}")
    for name in ("uas", "las", "las_conll18"):
        if name in scores:
            print(f"{name}: {scores[name]:.2f}")
    for name, (low, high) in scores.get("intervals", {}).items():
        print(f"95% interval of {name}: {low:.2f} to {high:.2f}")
    print(f"score: {scores['score']:.2f}")


def _check_aligned(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], arguments: argparse.Namespace
) -> None:
    remedy = "Both files must hold the same sentences in the same order."
    for truth, guess in zip(gold, predicted, strict=False):
        if "".join(truth.text.split()) != "".join(guess.text.split()):
            raise UserError(
                f"this sentence is {guess.text[:60]!r}, but {truth.place} has {truth.text[:60]!r}.",
                remedy,
                place=guess.place,
            )
    if len(gold) != len(predicted):
        raise UserError(
            f"it has {len(predicted)} sentence(s), but {arguments.gold} has {len(gold)}.",
            remedy,
            place=str(arguments.predicted),
        )
