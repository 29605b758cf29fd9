"""Options that several commands share."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ls_partial_al._config.languages import LANGUAGE_REMEDY, language_of
from ls_partial_al._config.settings import PRESETS, Schema, Settings, preset_settings
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import FORMATS, SPLITS, WRITABLE_FORMATS, stream_sentences
from ls_partial_al._formats.inputs import files_read
from ls_partial_al._formats.io.sources import expand
from ls_partial_al._formats.oneie import with_pieces
from ls_partial_al._formats.reading import Remarks

if TYPE_CHECKING:
    from ls_partial_al._campaign.campaign import Campaign

Commands: TypeAlias = "argparse._SubParsersAction[Any]"
# A campaign, under a name that needs no import until one is opened.
OpenCampaign: TypeAlias = "Campaign"
# A parser, or a group of its options.
Options: TypeAlias = argparse._ActionsContainer
# The options that choose the model and its training, but for the device.
TRAINING = "preset", "language", "encoder", "layers", "steps", "seed"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str
) -> argparse.ArgumentParser:
    """Adds a command, which calls `run` with its arguments."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def add_campaign_command(
    commands: Commands, name: str, run: Callable[[Any, OpenCampaign], None], summary: str
) -> argparse.ArgumentParser:
    """Adds a command whose first argument is a campaign, which is open while `run` runs."""

    def with_campaign(arguments: argparse.Namespace) -> None:
        with open_campaign(arguments.folder) as campaign:
            run(arguments, campaign)

    add_folder(parser := add_command(commands, name, with_campaign, summary))
    return parser


def open_campaign(folder: Path) -> OpenCampaign:
    """Opens a campaign. Only now is numpy imported, which `--help` and `convert` do without."""
    from ls_partial_al._campaign.campaign import Campaign

    return Campaign(folder)


def check_can_ask(folder: Path) -> None:
    """Refuses to queue questions in a campaign that only pre-fills the user's own project."""
    from ls_partial_al._campaign.followed_documents import asks_no_questions

    if asks_no_questions(folder):
        cause = "this campaign has no project for questions."
        raise UserError(cause, "Run `connect` with --project, which makes one.")


def add_path(parser: Options, name: str, help: str | None = None, **more: Any) -> None:
    """Adds an argument that is a path. The help calls it FILE, unless `metavar` is given."""
    more.setdefault("metavar", "FILE")
    parser.add_argument(name, type=Path, help=help, **more)


def add_number(
    parser: Options, name: str, least: int, help: str, most: int = 2**31, **more: Any
) -> None:
    """Adds an option that is a whole number. The help calls it N, unless `metavar` is given."""
    more.setdefault("metavar", "N")
    parser.add_argument(name, type=whole_number(least, most), help=help, **more)


def add_flag(parser: Options, name: str, help: str) -> None:
    """Adds an option that takes no value."""
    parser.add_argument(name, action="store_true", help=help)


def real_number(is_allowed: Callable[[float], bool], fault: str) -> Callable[[str], float]:
    """Makes the parser of a number. Of any other text it says "'TEXT' is `fault`"."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            if is_allowed(float(text)):
                return float(text)
        raise argparse.ArgumentTypeError(f"'{text}' is {fault}")

    return parse


def whole_number(least: int, most: int = 2**31) -> Callable[[str], int]:
    """Makes the parser of a whole number within limits."""

    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            limit = f"from {least} to {most}" if most < 2**31 else f"of {least} or more"
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number {limit}")
        return int(text)

    return parse


def add_input(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say how input files are read."""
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
    add_language(parser)


def add_language(parser: Options) -> None:
    """Adds `--language`."""
    parser.add_argument(
        "--tag-names",
        type=lambda names: [name.strip() for name in names.split(",")],
        default=(),
        metavar="O,B-PER,...",
        help="what 0, 1 and so on stand for, if the tags are numbers",
    )
    parser.add_argument(
        "--language",
        type=_language,
        metavar="CODE",
        help="such as de or zh: it picks the rules that split sentences, and a new model's encoder",
    )


def _language(text: str) -> str:
    if not (language := language_of(text)):
        remedy = LANGUAGE_REMEDY.removesuffix(".")
        raise argparse.ArgumentTypeError(f"'{text}' is no language's code. {remedy}")
    return language


def add_split(parser: argparse.ArgumentParser) -> None:
    """Adds `--split`."""
    parser.add_argument("--split", choices=SPLITS, help="of an ACE 2005 folder; default: all of it")


def stream_input(
    arguments: argparse.Namespace,
    path: Path,
    split: str | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Sentence]:
    """Reads an input as the options say. `split` is the part to take of an unsplit corpus."""
    split = getattr(arguments, "split", split)
    return stream_sentences(
        path,
        arguments.source_format,
        arguments.encoding,
        split,
        documents=arguments.documents,
        text_field=arguments.text_field,
        remarks=remarks,
        language=arguments.language or "",
        tag_names=arguments.tag_names,
    )


def input_files(arguments: argparse.Namespace, *paths: Path | None) -> Iterator[Path]:
    """Lists the files that these inputs stand for."""
    for path in filter(None, paths):
        for match in expand(path):
            yield from files_read(match, getattr(arguments, "source_format", None))


def read_input(
    arguments: argparse.Namespace, path: Path, split: str | None = None
) -> list[Sentence]:
    """Reads a whole input, as the options say."""
    return list(stream_input(arguments, path, split))


def read_splits(arguments: argparse.Namespace, *splits: str) -> list[list[Sentence]]:
    """Reads the inputs of these options. One folder given for them all is split between them."""
    paths = [getattr(arguments, split) for split in splits]
    shared = paths[0].is_dir() and len({path.resolve() for path in paths}) == 1
    return [
        read_input(arguments, path, split if shared else None)
        for path, split in zip(paths, splits, strict=True)
    ]


def _output_file(text: str) -> Path:
    """Checks an output's path now, not after an hour of work."""
    path = Path(text)
    # Only brat's output is a folder, and it takes no folder that holds files.
    if not path.parent.is_dir() or (path.is_dir() and any(path.iterdir())):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a file in a folder that exists, nor an empty folder"
        )
    return path


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Adds the options that say what is written, and where."""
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
    """Adds to the sentences the sub-words that `--pieces` asks for."""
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


def add_guidelines(parser: Options) -> None:
    """Adds `--guidelines`."""
    add_path(parser, "--guidelines", "Markdown; a heading that names a label describes it")


def add_label_map(parser: Options, whose: str) -> None:
    """Adds `--label-map`."""
    parser.add_argument(
        "--label-map",
        type=_label_map,
        metavar="A=B,C=D",
        help=f"{whose} labels as ours; default: those of the same name",
    )


def _label_map(text: str) -> dict[str, str]:
    pairs = [[name.strip() for name in pair.split("=")] for pair in text.split(",") if pair.strip()]
    if not pairs or not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form THEIRS=OURS,THEIRS=OURS")
    return {pair[0]: pair[1] for pair in pairs}


def add_device(parser: Options) -> None:
    """Adds `--device`."""
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")


def add_training(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the model and its training."""
    group = parser.add_argument_group("training")
    group.add_argument("--preset", choices=PRESETS, help="default: gpu if there is one, else cpu")
    group.add_argument("--encoder", metavar="NAME", help="a Hugging Face encoder, or its folder")
    add_number(group, "--layers", 0, "keep its first N layers; 0 keeps all")
    add_number(group, "--steps", 1, "default: follows the amount of data")
    add_number(group, "--seed", 0, "default: 0", most=2**31 - 1)
    add_device(group)


def encoder_name(given: str | None) -> str | None:
    """Names an encoder, a folder by its full path: a campaign can be served from anywhere."""
    return str(Path(given).resolve()) if given and Path(given).is_dir() else given


def checked_settings(
    arguments: argparse.Namespace, schema: Schema, cluster: str | None = None
) -> Settings:
    """Makes the settings that the options ask for, and checks the device and the encoder.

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
        language=arguments.language,
        encoder=encoder_name(arguments.encoder),
        layers=arguments.layers,
        steps=arguments.steps,
        seed=arguments.seed,
        device=arguments.device,
    )
    layers, kept = check_encoder(settings.training.encoder), settings.training.layers
    if arguments.language and not arguments.encoder:
        log.info("The encoder for this language is %s.", settings.training.encoder)
    if arguments.encoder and arguments.layers is None and 0 < kept < layers:
        log.info(
            "This preset keeps %d of the encoder's %d layers. --layers 0 keeps all.", kept, layers
        )
    return settings


def add_folder(parser: argparse.ArgumentParser) -> None:
    """Adds the argument that names a campaign."""
    add_path(parser, "folder", "the campaign's folder", metavar="DIR")
