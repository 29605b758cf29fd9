"""Refusing, before any work, an output that would replace an input or a campaign's own file."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.sources import STANDARD_INPUT, files_in

# By their paths within the folder, whether they exist yet or not. Some file systems ignore case.
_OF_A_CAMPAIGN = re.compile(
    r"campaign\.toml|ledger(-format-\d+)?\.sqlite(-\w+)?|(connection|source|head-start|demo)\.json"
    r"|(run|start|checkpoints)(/.*)?|label-studio/.*|models(/(\d+|guesses)(/.*)?)?"
    r"|updates\.(safetensors|tmp)|guidelines\.md|guesses\.sqlite(-\w+)?"
    r"|label-configs(/replaced-\d+\.xml)?"
    r"|audits(/\d+(/(audit\.json|corpus\.jsonl|auditor\.jsonl))?)?",
    re.IGNORECASE,
)
_OF_A_MODEL = re.compile(
    r"model\.json|heads\.safetensors|(encoder|checkpoints|unfinished)(/.*)?", re.IGNORECASE
)
_OF_AN_ENCODER = re.compile(
    r"(.*_)?config\.json|(tokenizer|vocab|special_tokens_map|added_tokens)\.(json|txt|model)"
    r"|merges\.txt|.*\.safetensors(\.index\.json)?|pytorch_model\.bin",
    re.IGNORECASE,
)
# Each kind of folder, the files of which any one shows it to be such, and what is its own.
_OWNERS = (
    ("campaign", ("campaign.toml", "ledger.sqlite"), _OF_A_CAMPAIGN),
    ("model", ("heads.safetensors",), _OF_A_MODEL),
    (
        "encoder",
        ("model.safetensors", "model.headless.safetensors", "pytorch_model.bin"),
        _OF_AN_ENCODER,
    ),
)
# What a campaign deletes or replaces as it runs.
_REPLACED_BY_A_CAMPAIGN = re.compile(r"checkpoints/.*|(models|audits)/\d+/.*|models/guesses/.*")


def check_output(output: Path | None, inputs: Iterable[Path] = ()) -> None:
    """Refuses a file or folder to be replaced whole, if it has an owner or holds an input."""
    if output is None:
        return
    if owner := _owner_of(output):
        raise UserError(f"this belongs to {owner}.", "Name another output.", place=str(output))
    _spare_inputs(output, files_at(output.absolute()), inputs)


def check_model_output(folder: Path, inputs: Iterable[Path]) -> None:
    """Refuses a model's folder if it is a campaign's, or if the earlier model holds an input."""
    check_new_folder(folder)
    _spare_inputs(folder, _own_files(folder, _OF_A_MODEL), inputs)


def check_outputs_in(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Checks a folder in which only these names will be written."""
    inputs = list(inputs)
    check_new_folder(folder)
    for name in names:
        check_output(folder / name, inputs)


def check_new_folder(folder: Path) -> None:
    """Refuses a folder to be filled if it has an owner, which would prune it or back it up."""
    if owner := _owner_of(folder) or _owner_of(folder.resolve().parent):
        raise UserError(f"this belongs to {owner}.", "Name another folder.", place=str(folder))


def check_new_campaign(folder: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses a folder that holds the user's files under names that a campaign uses."""
    check_new_folder(folder)
    given = {_identity(file) for path in filter(None, inputs) for file in files_at(path)} - {None}
    for file in _own_files(folder, _OF_A_CAMPAIGN):
        name = file.relative_to(folder).as_posix()
        if _REPLACED_BY_A_CAMPAIGN.fullmatch(name) or _identity(file) in given:
            cause = f"a campaign here would overwrite or delete {name}."
            raise UserError(cause, "Move that away, or name another folder.", place=str(folder))


def check_export(campaign: Path, output: Path | None) -> None:
    """Checks the paths of an export, and of the data card that goes beside it."""
    from ls_partial_al._reporting.card import card_path

    if output:
        for path in (output, card_path(output)):
            check_output(path, own_files(campaign))


def own_files(folder: Path) -> Iterator[Path]:
    """Lists the files of a campaign or a model, which a link may lead to from anywhere."""
    for _, marks, own in _OWNERS:
        if _has_any(folder, marks):
            yield from _own_files(folder, own)


def files_at(path: Path | str | None) -> list[Path]:
    """Lists the file, or all that the folder holds. An encoder's name on the hub gives none."""
    if not path:
        return []
    return files_in(Path(path)) if Path(path).is_dir() else [Path(path)]


def _spare_inputs(output: Path, replaced: Iterable[Path], inputs: Iterable[Path]) -> None:
    identities = set(map(_identity, replaced)) - {None}
    for file in inputs if identities else ():
        if _identity(file) in identities:
            name = "the standard input" if file == STANDARD_INPUT else f"the input {file}"
            cause = f"writing here would overwrite {name}."
            raise UserError(cause, "Name another output.", place=str(output))


def _own_files(folder: Path, own: re.Pattern[str]) -> Iterator[Path]:
    for entry in folder.iterdir() if folder.is_dir() else ():
        if own.fullmatch(entry.name):
            yield from (
                f for f in files_at(entry) if own.fullmatch(f.relative_to(folder).as_posix())
            )


def _owner_of(path: Path) -> str | None:
    # Also as it is spelled, since a campaign's own file may be a link to another disk.
    for spelling in (Path(os.path.abspath(path)), Path(os.path.realpath(path))):  # noqa: PTH100
        for folder in reversed(spelling.parents):
            name = spelling.relative_to(folder).as_posix()
            for kind, marks, own in _OWNERS:
                if own.fullmatch(name) and _has_any(folder, marks):
                    return f"the {kind} in {folder}"
    return None


def _has_any(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.isfile(folder / name) for name in names)  # noqa: PTH113


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file. None for a pipe, a device, or nothing."""
    with suppress(OSError, ValueError, AttributeError):
        found = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else path.stat()
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None
