"""Who said "O" and "no link", in records of the native format that hold a model's labels.

Other programs mark a model's spans and links, but not the silence between them.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from ls_partial_al._data.codec import sentence_to_json
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError

# For each layer, the key that says whose its silence is.
_MARKS = {"spans": "model_tokens", "links": "model_no_links"}


def record_of(sentence: Sentence) -> dict[str, Any]:
    """The sentence's JSON. Beside a model's labels, it says so if the silence is a person's."""
    record = sentence_to_json(sentence)
    if _has_models_spans(sentence):
        record.setdefault(_MARKS["spans"], [])
    if sentence.links is not None and _has_models_labels(sentence):
        record.setdefault(_MARKS["links"], False)
    return record


class ModelMarks:
    """Fills in the marks that the records of one file lack. `records` reads that file again."""

    def __init__(self, records: Callable[[], Iterable[object]]) -> None:
        self._records = records

    def filled_in(self, sentence: Sentence, record: Mapping[str, Any], is_ours: bool) -> Sentence:
        """`is_ours` says that the record has a format version."""

        def is_models(layer: str, has_models: bool) -> bool:
            if record.get(_MARKS[layer]) is not None:
                return False
            if has_models:
                # Our first release wrote a mark wherever it was not empty, and only there.
                return not (is_ours and "mark" in self._survey[layer])
            return not record[layer] and self._survey[layer] == {"model"}

        if sentence.spans is not None and is_models("spans", _has_models_spans(sentence)):
            marked = (sentence.tokens_in(span.extent) for span in sentence.spans)
            tokens = frozenset(range(len(sentence.tokens))) - sentence.unknown_tokens
            sentence = replace(sentence, model_tokens=tokens.difference(*marked))
        has_others = sentence.links is not None and sentence.links_complete
        if has_others and is_models("links", _has_models_labels(sentence)):
            sentence = replace(sentence, model_no_links=True)
        return sentence

    @cached_property
    def _survey(self) -> dict[str, set[str]]:
        """By layer: the sources of the file's labels, and "mark" if any record has its mark."""
        found: dict[str, set[str]] = {layer: set() for layer in _MARKS}
        # The reader reports a fault when it comes to it.
        with suppress(UserError):
            for record in (each for each in self._records() if isinstance(each, dict)):
                for layer, mark in _MARKS.items():
                    if record.get(mark) is not None:
                        found[layer].add("mark")
                    if isinstance(labels := record.get(layer), list):
                        found[layer].update(map(_source_of, labels))
        return found


def _source_of(label: object) -> str:
    return "model" if isinstance(label, dict) and label.get("source") == "model" else "human"


def _has_models_spans(sentence: Sentence) -> bool:
    return any(s.source == "model" and not sentence.is_unconfirmed(s) for s in sentence.spans or ())


def _has_models_labels(sentence: Sentence) -> bool:
    return _has_models_spans(sentence) or any(k.source == "model" for k in sentence.links or ())
