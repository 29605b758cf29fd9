"""Someone else's token-classification model, from the Hugging Face hub or a folder."""

import re
from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForTokenClassification

from ls_partial_al._encoders.devices import find_device, seeded
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._encoders.pretrained import load_tokenizer, load_weights, quietly
from ls_partial_al._errors import UserError

_TAG = re.compile(r"(?:([BIESLU])[-_])?(.+)")
_BATCH = 16
_OUTSIDE = "O", ""


class Tagger:
    """A Hugging Face model for token classification, which tags words."""

    @gpu_errors_explained()
    @seeded(0)  # a model that is no tagger gets a random head before it is refused
    def __init__(self, name: str, device: str) -> None:
        self._tokenizer = load_tokenizer(name)
        remedy = "Name a model for token classification, such as dslim/bert-base-NER."
        try:
            model, report = load_weights(
                AutoModelForTokenClassification,
                name,
                output_loading_info=True,
                use_safetensors=True,
            )
        except (OSError, ValueError) as error:
            cause = f"the tagger '{name}' cannot be loaded: {str(error).splitlines()[0]}"
            raise UserError(cause, remedy) from error
        if report["missing_keys"]:
            raise UserError(f"'{name}' is not trained to tag tokens.", remedy)
        self._model = model.eval().to(find_device(device))
        self._tags = {n: _prefix_and_label(tag) for n, tag in model.config.id2label.items()}
        self.labels = sorted({label for _, label in self._tags.values()} - {""})

    @torch.no_grad()
    def tags(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[tuple[str, str]]]:
        """Each word's BIOES prefix and label, by its first sub-word. Past the limit, all are O."""
        limit = min(self._tokenizer.model_max_length, 510)
        for first in range(0, len(sentences), _BATCH):
            batch = [list(words) for words in sentences[first : first + _BATCH]]
            inputs = self._tokenizer(
                batch,
                is_split_into_words=True,
                padding=True,
                truncation=True,
                max_length=limit,
                return_tensors="pt",
            )
            with gpu_errors_explained(), quietly():
                best = self._model(**inputs.to(self._model.device)).logits.argmax(2).tolist()
            for row, pieces in enumerate(best):
                by_word = dict(reversed(list(zip(inputs.word_ids(row), pieces, strict=True))))
                yield [self._tags.get(by_word.get(n), _OUTSIDE) for n in range(len(batch[row]))]


def _prefix_and_label(tag: str) -> tuple[str, str]:
    """Reads any tagging scheme as BIOES. A bare label continues a mention, as I does."""
    found = _TAG.fullmatch(tag)
    if not found or found[2] == "O":
        return _OUTSIDE
    return {"L": "E", "U": "S", None: "I"}.get(found[1], found[1]), found[2]
