"""Someone else's token-classification model, from the Hugging Face hub or a folder."""

import re
from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForTokenClassification

from ls_partial_al._encoders.devices import find_device
from ls_partial_al._encoders.gpu_errors import gpu_errors_explained
from ls_partial_al._encoders.pretrained import load_tokenizer, load_weights
from ls_partial_al._errors import UserError

_TAG = re.compile(r"(?:([BIESLU])[-_])?(.+)")
_BATCH = 16


class Tagger:
    @gpu_errors_explained()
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
        self._tags = {n: _parts(tag) for n, tag in model.config.id2label.items()}
        self.labels = sorted({label for _, label in self._tags.values()} - {"O"})

    @torch.no_grad()
    def mentions(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[tuple[range, str]]]:
        """Each word has its first piece's tag. Words past the model's limit get none."""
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
            with gpu_errors_explained():
                best = self._model(**inputs.to(self._model.device)).logits.argmax(2).tolist()
            for row, pieces in enumerate(best):
                by_word = dict(reversed(list(zip(inputs.word_ids(row), pieces, strict=True))))
                tags = [self._tags.get(by_word.get(n), ("", "O")) for n in range(len(batch[row]))]
                yield _joined(tags)


def _parts(tag: str) -> tuple[str, str]:
    found = _TAG.fullmatch(tag)
    return (found[1] or "", found[2]) if found else ("", "O")


def _joined(tags: Sequence[tuple[str, str]]) -> list[tuple[range, str]]:
    mentions: list[tuple[range, str]] = []
    for n, (place, label) in enumerate(tags):
        if label == "O":
            continue
        goes_on = n and tags[n - 1][1] == label and tags[n - 1][0] not in ("E", "S", "L", "U")
        start = mentions.pop()[0].start if goes_on and place not in ("B", "S", "U") else n
        mentions.append((range(start, n + 1), label))
    return mentions
