"""Options that several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from ls_partial_al._config.settings import PRESETS, Schema, Settings, preset_settings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import FORMATS, SPLITS, WRITABLE_FORMATS, stream_sentences
from ls_partial_al._formats.inputs import files_read
from ls_partial_al._formats.io.sources import expand
from ls_partial_al._formats.oneie import with_pieces
from ls_partial_al._formats.reading import Remarks

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def whole_number(least: int, most: int = 2**31) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            limit = f"from {least} to {most}" if most < 2**31 else f"of {least} or more"
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number {limit}")
        return int(text)

    return parse


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source_format", choices=FORMATS, help="the input's format, if not detected"
    )
    parser.add_argument("--encoding", metavar="NAME", help="the input's encoding, if not UTF-8")
    parser.add_argument(
        "--documents",
        action=argparse.BooleanOptionalAction,
        help="split the texts into sentences, or not; default: by the format",
    )
    parser.add_argument(
        "--text-field", metavar="NAME", help="the column or field with the text, if not detected"
    )


def add_split(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=SPLITS, help="of an ACE 2005 folder; default: all of it")


def stream_input(
    arguments: argparse.Namespace,
    path: Path,
    split: str | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Sentence]:
    """`split` is the part to take if the path is a corpus that has to be split."""
    split = getattr(arguments, "split", split)
    return stream_sentences(
        path,
        arguments.source_format,
        arguments.encoding,
        split,
        documents=arguments.documents,
        text_field=arguments.text_field,
        remarks=remarks,
    )


def input_files(arguments: argparse.Namespace, *paths: Path | None) -> Iterator[Path]:
    """The files that these inputs stand for."""
    for path in filter(None, paths):
        for match in expand(path):
            yield from files_read(match, getattr(arguments, "source_format", None))


def read_input(
    arguments: argparse.Namespace, path: Path, split: str | None = None
) -> list[Sentence]:
    return list(stream_input(arguments, path, split))


def read_splits(arguments: argparse.Namespace, *splits: str) -> list[list[Sentence]]:
    """One folder given for them all is split between them."""
    paths = [getattr(arguments, split) for split in splits]
    shared = paths[0].is_dir() and len({path.resolve() for path in paths}) == 1
    return [
        read_input(arguments, path, split if shared else None)
        for path, split in zip(paths, splits, strict=True)
    ]


def _output_file(text: str) -> Path:
    """Checked now, not after an hour of work."""
    path = Path(text)
    # Only brat's output is a folder, and it takes no folder that holds files.
    if not path.parent.is_dir() or (path.is_dir() and any(path.iterdir())):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a file in a folder that exists, nor an empty folder for brat"
        )
    return path


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--to", choices=WRITABLE_FORMATS, required=required, help="the format to write"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=_output_file,
        metavar="FILE",
        help="default: standard output; a folder for brat",
    )
    parser.add_argument(
        "--pieces",
        metavar="ENCODER",
        help="for oneie: the Hugging Face encoder, or its folder, whose sub-words are written",
    )


def for_output(
    arguments: argparse.Namespace, sentences: Iterable[Sentence], format: str
) -> Iterable[Sentence]:
    """The sentences with the sub-words that --pieces asks for."""
    if not arguments.pieces:
        if format == "oneie":
            log.info("OneIE itself needs sub-words: unless the input has them, add --pieces.")
        return sentences
    if format != "oneie":
        cause = f"--pieces makes OneIE's sub-words, and the output is {format}."
        raise UserError(cause, "Leave it out, or use --to oneie.")
    from ls_partial_al._encoders.pretrained import load_tokenizer

    tokenizer = load_tokenizer(arguments.pieces)

    def pieces_of(word: str) -> list[str]:
        return tokenizer.tokenize(word) or [tokenizer.unk_token]

    return (with_pieces(sentence, pieces_of) for sentence in sentences)


def add_device(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")


def add_training(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("training")
    group.add_argument("--preset", choices=PRESETS, help="default: gpu if there is one, else cpu")
    group.add_argument("--encoder", metavar="NAME", help="a Hugging Face encoder, or its folder")
    group.add_argument(
        "--layers", type=whole_number(0), metavar="N", help="keep its first N layers; 0 keeps all"
    )
    group.add_argument(
        "--steps", type=whole_number(1), metavar="N", help="default: follows the amount of data"
    )
    group.add_argument("--seed", type=whole_number(0, 2**31 - 1), metavar="N", help="default: 0")
    add_device(group)


def encoder_name(given: str | None) -> str | None:
    """A folder by its full path, since a campaign can be served from anywhere."""
    return str(Path(given).resolve()) if given and Path(given).is_dir() else given


def checked_settings(
    arguments: argparse.Namespace, schema: Schema, cluster: str | None = None
) -> Settings:
    """The settings that the options ask for, once the device and the encoder are found.

    `cluster` is the address of the Ray cluster that will train, if this machine will not.
    """
    if sys.stderr.isatty():
        log.info("Checking the encoder. Its first use downloads it.")
    from ls_partial_al._encoders.devices import find_device
    from ls_partial_al._encoders.pretrained import check_encoder
    from ls_partial_al._learning.cluster import cluster_has_gpus

    if cluster in (None, "local"):
        on_gpu = find_device(arguments.device).type == "cuda"
    else:
        # With a preset given there is nothing to choose, and the cluster checks the device later.
        on_gpu = not arguments.preset and cluster_has_gpus(str(cluster), arguments.device)
    settings = preset_settings(
        schema,
        arguments.preset or ("gpu" if on_gpu else "cpu"),
        encoder=encoder_name(arguments.encoder),
        layers=arguments.layers,
        steps=arguments.steps,
        seed=arguments.seed,
        device=arguments.device,
    )
    layers, kept = check_encoder(settings.training.encoder), settings.training.layers
    if arguments.encoder and arguments.layers is None and 0 < kept < layers:
        log.info(
            "This preset keeps %d of the encoder's %d layers. --layers 0 keeps all.", kept, layers
        )
    return settings


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the campaign's folder")
