"""Find an encoder on the Hugging Face hub or in a folder."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer

from ls_partial_al._encoders.devices import seeded
from ls_partial_al._errors import UserError

# The variant in the name of a stored encoder's weights. Under the usual name, transformers would
# take the folder for a finished model, and give it a random head.
HEADLESS = "headless"


@contextmanager
def quietly() -> Iterator[None]:
    """Hides transformers' notes and progress bars, and then puts the caller's settings back."""
    settings = transformers.utils.logging
    with ExitStack() as undo:
        if (verbosity := settings.get_verbosity()) < logging.ERROR:
            undo.callback(settings.set_verbosity, verbosity)
            settings.set_verbosity_error()
        if settings.is_progress_bar_enabled():
            # Switching transformers' bars back on switches the hub's on too.
            if are_progress_bars_disabled():
                undo.callback(disable_progress_bars)
            undo.callback(settings.enable_progress_bar)
            settings.disable_progress_bar()
        yield


@seeded(0)  # weights that the files lack, such as a pooler's, are drawn at random
def check_encoder(name: str) -> int:
    """Loads an encoder, so that a bad one fails before training. Returns its number of layers."""
    load_tokenizer(name)
    return int(getattr(load_transformer(name, layers=0).config, "num_hidden_layers", 0))


def load_tokenizer(name: str) -> Any:
    """The tokenizer of an encoder, by its name on the hub or its folder."""
    with _explained(name):
        tokenizer = _cache_first(AutoTokenizer.from_pretrained, name, add_prefix_space=True)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer files")
        return tokenizer


def load_transformer(name: str, layers: int) -> Any:
    """The encoder's first `layers` layers, or all of them for 0."""
    with _explained(name):
        config = _cache_first(AutoConfig.from_pretrained, name)
        if 0 < layers < getattr(config, "num_hidden_layers", 0):
            config.num_hidden_layers = layers
            for per_layer in ("layer_types", "attention_window"):
                if isinstance(getattr(config, per_layer, None), list):
                    setattr(config, per_layer, getattr(config, per_layer)[:layers])
        config.use_cache = False
        encodes_text = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        auto = AutoModelForTextEncoding if encodes_text else AutoModel
        variant = HEADLESS if any(Path(name).glob(f"model.*{HEADLESS}*")) else None
        model = load_weights(auto, name, config=config, dtype="float32", variant=variant)
        if model.main_input_name != "input_ids":
            raise ValueError("it does not read text")
        return model


def load_weights(auto: Any, name: str, **options: Any) -> Any:
    """A model of a transformers class, made of PyTorch's own layers.

    By default it would fetch compiled layers from the hub once it is on a GPU, and run them.
    """
    return _cache_first(auto.from_pretrained, name, use_kernels=False, **options)


@quietly()
def _cache_first(load: Callable[..., Any], name: str, **options: Any) -> Any:
    """Loads from the disk if it can, so that no round waits for the hub or gets other weights."""
    options["trust_remote_code"] = False
    try:
        loaded = load(name, local_files_only=True, **options)
        # With its files missing, a tokenizer comes back empty and raises nothing.
        if not hasattr(loaded, "all_special_ids") or len(loaded) > len(loaded.all_special_ids):
            return loaded
    except (OSError, ValueError, TypeError):
        if Path(name).is_dir():
            raise
    return load(name, **options)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, the disk and each model class raise their own kinds
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        if name.startswith((".", "/", "~")) and not Path(name).exists():
            cause = "there is no such folder."
        raise UserError(
            f"the encoder '{name}' cannot be loaded: {cause}",
            "Give the name of a text encoder on huggingface.co, such as FacebookAI/roberta-base, "
            "or a folder that holds one. The first use of a name needs the network.",
        ) from error
