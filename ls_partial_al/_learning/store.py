"""A model as a folder: `model.json`, `heads.safetensors` and the encoder in Hugging Face's form."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ls_partial_al._config.settings import Schema, TrainingSettings
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._encoders.pretrained import HEADLESS
from ls_partial_al._errors import UserError
from ls_partial_al._learning.model import Model
from ls_partial_al._stored import check_format
from ls_partial_al._tasks import make_task

# In format 1 the encoder's weights were model.safetensors.
FORMAT_VERSION = 2
_CARD, _HEADS, _ENCODER = "model.json", "heads.safetensors", "encoder"
_PRIVATE = "private_layers.safetensors"
CHECKPOINTS = "checkpoints"
_ENCODER_NOTE = f"""\
This is a model's encoder, without the heads that give labels.

- For a model that runs in transformers or ONNX Runtime, use `ls-partial-al export-model`.
- For the encoder alone, call `AutoModel.from_pretrained(folder, variant="{HEADLESS}")`.
"""
# A model's files by their paths. As arrays, which Ray's workers read from shared memory.
PackedModel = dict[str, NDArray[np.uint8]]


def check_destination(folder: Path) -> None:
    """Makes the folder for a model, or refuses one that holds anything else."""
    ours = {_CARD, _HEADS, _ENCODER, CHECKPOINTS, "unfinished"}
    if folder.is_file() or (folder.is_dir() and {p.name for p in folder.iterdir()} - ours):
        raise UserError(
            "this exists, and is not a model.", "Name a new or empty folder.", place=str(folder)
        )
    folder.mkdir(parents=True, exist_ok=True)


@gpu_errors_explained()
def save_model(model: Model, folder: Path, trained_on: Mapping[str, Any] | None = None) -> None:
    """Writes a model into a folder. Its card comes last, so that half a model never loads.

    `trained_on` has the `path` of the training file, and the options that it was read with.
    """
    staging = folder / "unfinished"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        model.encoder.save(staging / _ENCODER)
        (staging / _ENCODER / "README.md").write_text(_ENCODER_NOTE, encoding="utf-8")
        if model.encoder.private:
            save_file(model.encoder.private.state_dict(), staging / _ENCODER / _PRIVATE)
        save_file(model.heads.state_dict(), staging / _HEADS)
    except BaseException:
        # On a full disk the ledger needs the room more.
        shutil.rmtree(staging, ignore_errors=True)
        raise
    card = {
        "format_version": FORMAT_VERSION,
        **asdict(model.task.schema),
        "training": asdict(model.settings),
        **({"trained_on": trained_on} if trained_on else {}),
    }
    (staging / _CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
    # safetensors makes its files private, whatever the umask.
    for weights in staging.rglob("*.safetensors"):
        shutil.copymode(staging / _CARD, weights)
    (folder / _CARD).unlink(missing_ok=True)
    shutil.rmtree(folder / _ENCODER, ignore_errors=True)
    for name in (_ENCODER, _HEADS, _CARD):
        (staging / name).replace(folder / name)
    staging.rmdir()


def load_model(folder: Path, device: str) -> Model:
    """The model in a folder, on the device and ready to predict."""
    schema, trained_with = read_card(folder)
    with _explained(folder), gpu_errors_explained():
        # Without it, transformers would go on to look for a pickle.
        if not any((folder / _ENCODER).glob("model*.safetensors")):
            raise FileNotFoundError(f"the weights in {_ENCODER}/ are missing")
        model = Model(make_task(schema), replace(trained_with, device=device), encoder_of(folder))
        model.heads.load_state_dict(load_file(folder / _HEADS))
        if model.encoder.private:
            model.encoder.private.load_state_dict(load_file(folder / _ENCODER / _PRIVATE))
    return model.eval()


def is_model(folder: Path) -> bool:
    """Whether the folder holds a finished model."""
    return (folder / _CARD).is_file()


def encoder_of(folder: Path) -> str:
    """The folder of a stored model's encoder, which serves as an encoder's name."""
    return str(folder / _ENCODER)


def read_card(folder: Path) -> tuple[Schema, TrainingSettings]:
    """A stored model's schema, and the settings that it was trained with."""
    if not is_model(folder):
        raise UserError(
            f"this is not a model: it has no {_CARD}.",
            "Name a folder that `train` has finished, or one under a campaign's models/.",
            place=str(folder),
        )
    with _explained(folder):
        card = json.loads((folder / _CARD).read_text(encoding="utf-8"))
        check_format(card["format_version"], FORMAT_VERSION, "the model", folder)
        return Schema.from_json(card), TrainingSettings(**card["training"])


def training_file(folder: Path) -> dict[str, Any]:
    """What `save_model` was told of the training file. Empty if nothing."""
    with _explained(folder):
        return dict(json.loads((folder / _CARD).read_text(encoding="utf-8")).get("trained_on", {}))


def pack_model(folder: Path) -> PackedModel:
    """Reads the files that `load_model` needs, to be copied or sent to another machine."""
    files = [folder / _CARD, folder / _HEADS, *filter(Path.is_file, (folder / _ENCODER).rglob("*"))]
    return {f.relative_to(folder).as_posix(): np.fromfile(f, np.uint8) for f in files}


def unpack_model(files: PackedModel, folder: Path) -> Path:
    """Writes a packed model into the folder, and returns the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.data)
    return folder


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise UserError(
            f"the model is damaged ({type(error).__name__}: {str(error).splitlines()[0]}).",
            "Restore it from a copy, or train it again.",
            place=str(folder),
        ) from error
