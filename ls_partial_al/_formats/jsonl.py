"""Reads and writes the native format: a JSON object a line."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS, sentence_from_json, sentence_to_json
from ls_partial_al._data.json_field import Field
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import is_spacing
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.conversion_warnings import ConversionWarnings
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_line, parse_line, records
from ls_partial_al._formats.reading import Reading
from ls_partial_al._stored import check_format

FORMAT_VERSION = 1

_OTHER_TOOLS_LABEL_KEYS = {
    "annotation",
    "annotations",
    "entities",
    "entity_mentions",
    "ents",
    "label",
    "labels",
    "mentions",
    "ner",
    "ner_tags",
    "tags",
}
_UNREAD_LABELS = (
    '%s: "%s" seems to hold labels, but only "spans" is read. Sentences read as unlabelled for '
    'this reason: %d. Write "spans": [{"start": 0, "end": 3, "label": "PER"}] to use the labels.'
)
_SHIFTED_SPAN = (
    '%s: a span\'s "text" is %r, but its offsets mark %r. Spans that differ so: %d. '
    "The offsets are used; they count Unicode code points, and the end is exclusive."
)
_TEXT_AFTER_TOKENS = (
    "%s: the text goes on after its last token. Sentences where it does: %d. "
    'If the text was edited, correct its offsets, and remove "tokens".'
)
_CUT_CHARACTER = (
    "%s: a span's edge parts a letter from its accent, or cuts an emoji. Spans that do "
    "so: %d. Check that the text was not normalised after the offsets were counted."
)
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
    """Works out whether a model said "O" and "no link", in the records that do not tell.

    Other programs mark a model's spans and links, but not the silence between them. `records` reads
    the file again.
    """

    def __init__(self, records: Callable[[], Iterable[object]]) -> None:
        self._records = records

    def filled_in(self, sentence: Sentence, record: Mapping[str, Any], is_ours: bool) -> Sentence:
        """The sentence with the marks that its record lacks. Ours have a format version."""

        def is_models(layer: str, has_models: bool) -> bool:
            if record.get(_MARKS[layer]) is not None:
                return False
            if has_models:
                # Our first release wrote a mark wherever it was not empty, and only there.
                return not (is_ours and "mark" in self._survey[layer])
            return not record[layer] and self._survey[layer] == {"model"}

        if sentence.spans is not None and is_models("spans", _has_models_spans(sentence)):
            tokens = sentence.tokens_outside_spans() - sentence.unknown_tokens
            sentence = replace(sentence, model_tokens=tokens)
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


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a file of records, and warns of what looks like a mistake in them."""
    marks = ModelMarks(lambda: (record.value for record in _records(file)))
    return with_warnings(sentence_of(each.value, each.place, marks) for each in _records(file))


def _records(file: TextFile) -> Iterator[Field]:
    """The records of a file of one a line, or of an array, or of indented objects."""
    if re.match(r"\s*(?:\[\s*(?:\{|$)|\{\s*$)", file.beginning[0]):
        return records(file)
    return (Field(parse_line(line, place), place) for place, line in file.filled_lines())


def with_warnings(
    sentences: Iterable[Sentence], only_lists_are_labels: bool = False
) -> Iterator[Sentence]:
    """Passes the sentences on, and then warns once of each kind of likely mistake in them."""
    counts = Counter[str]()
    first_cases: dict[str, tuple[object, ...]] = {}
    misspelled: dict[str, tuple[str | None, str]] = {}
    for sentence in sentences:
        for message, details in _doubts(sentence, only_lists_are_labels):
            counts[message] += 1
            first_cases.setdefault(message, (sentence.place, *details))
        # A misspelled "unknown_tokens" would turn unknown into O.
        for key, value in sentence.extra.items():
            if isinstance(value, list | bool) and (meant := _meant(key)):
                misspelled.setdefault(key, (sentence.place, meant))
        yield sentence
    for message, count in counts.items():
        log.warning(message, *first_cases[message], count)
    for key, (place, meant) in misspelled.items():
        log.warning('%s: "%s" is kept but not read. Did you mean "%s"?', place, key, meant)


def sentence_of(value: object, place: str, marks: ModelMarks) -> Sentence:
    """Reads one record, and checks its format version."""
    record = Field(value, place).mapping("text")
    _check_version(version := record.pop("format_version", None), place)
    return marks.filled_in(sentence_from_json(record, place), record, is_ours=version is not None)


def _check_version(version: object, place: str) -> None:
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        check_format(version, FORMAT_VERSION, "the record", place)
    if version not in (None, FORMAT_VERSION):
        raise Field(version, place, "format_version").wrong(f"{FORMAT_VERSION}, or leave it out")


def _doubts(sentence: Sentence, only_lists: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    for key, value in sentence.extra.items() if sentence.spans is None else ():
        if value and names_labels(key) and (not only_lists or str(value).startswith("[")):
            yield _UNREAD_LABELS, (key,)
            break
    if sentence.tokens and not is_spacing(sentence.text[sentence.tokens[-1][1] :]):
        yield _TEXT_AFTER_TOKENS, ()
    for span in sentence.spans or ():
        # Many tools quote a span's text, which gives away offsets that count bytes or UTF-16 units.
        quoted, marked = span.extra.get("text"), sentence.text[span.start : span.end]
        if isinstance(quoted, str) and quoted.split() != marked.split():
            yield _SHIFTED_SPAN, (quoted, marked)
        if any(_is_inside_a_character(sentence.text, edge) for edge in span.extent):
            yield _CUT_CHARACTER, ()


def names_labels(key: str) -> bool:
    """Whether other tools keep their labels under this key."""
    return key.strip().lower() in _OTHER_TOOLS_LABEL_KEYS


@lru_cache(maxsize=1000)
def _meant(key: str) -> str | None:
    return next(iter(get_close_matches(key.strip().lower(), SENTENCE_KEYS, n=1, cutoff=0.88)), None)


def _is_inside_a_character(text: str, offset: int) -> bool:
    if not 0 < offset < len(text) or text[offset - 1].isspace() or text[offset].isspace():
        return False
    return "\u200d" in text[offset - 1 : offset + 1] or unicodedata.category(text[offset]) == "Mn"


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a line for each sentence, with all that it holds."""
    for sentence in sentences:
        yield json_line(record_of(sentence) | {"format_version": FORMAT_VERSION})
