"""The native format: a JSON object a line."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.files import TextFile
from ls_partial_al._formats.json_records import json_line, parse_line
from ls_partial_al._formats.losses import Losses
from ls_partial_al._records.codec import SENTENCE_KEYS, sentence_from_json, sentence_to_json
from ls_partial_al._records.sentence import Sentence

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


def read(file: TextFile) -> list[Sentence]:
    sentences = [_sentence(line, place) for place, line in file.filled_lines()]
    _warn_of_labels_under_other_keys(sentences)
    _warn_of_misspelled_keys(sentences)
    _warn_of_shifted_spans(sentences)
    _warn_of_cut_characters(sentences)
    return sentences


def _sentence(line: str, place: str) -> Sentence:
    record = parse_line(line, place)
    if isinstance(record, dict):
        _check_version(record.pop("format_version", None), place)
    return sentence_from_json(record, place)


def _check_version(version: object, place: str) -> None:
    if version is None or version == FORMAT_VERSION:
        return
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        cause = f"the format version is {version}, but this release reads only {FORMAT_VERSION}."
        raise UserError(cause, "Upgrade ls-partial-al to a newer release.", place=place)
    cause = f'"format_version" is {json.dumps(version)}.'
    raise UserError(cause, f"Write {FORMAT_VERSION}, or leave it out.", place=place)


def _warn_of_labels_under_other_keys(sentences: Sequence[Sentence]) -> None:
    suspects = [
        (sentence.place, keys[0])
        for sentence in sentences
        if sentence.spans is None
        if (keys := [k for k, v in sentence.extra.items() if v and names_labels(k)])
    ]
    if suspects:
        log.warning(
            '%s: "%s" seems to hold labels, but only "spans" is read. Sentences read as '
            'unlabelled for this reason: %d. Write "spans": [{"start": 0, "end": 3, "label": '
            '"PER"}] to use the labels.',
            *suspects[0],
            len(suspects),
        )


def names_labels(key: str) -> bool:
    return key.strip().lower() in _OTHER_TOOLS_LABEL_KEYS


def _warn_of_misspelled_keys(sentences: Sequence[Sentence]) -> None:
    # A misspelled "unknown_tokens" would turn unknown into O.
    first_places = {
        key: sentence.place
        for sentence in reversed(sentences)
        for key, value in sentence.extra.items()
        if isinstance(value, list | bool)
    }
    for key, place in first_places.items():
        for meant in get_close_matches(key.strip().lower(), SENTENCE_KEYS, n=1, cutoff=0.88):
            log.warning('%s: "%s" is kept but not read. Did you mean "%s"?', place, key, meant)


def _warn_of_shifted_spans(sentences: Sequence[Sentence]) -> None:
    # Many tools quote a span's text, which gives away offsets that count bytes or UTF-16 units.
    shifted = [
        (sentence.place, quoted, marked)
        for sentence in sentences
        for span in sentence.spans or ()
        if isinstance(quoted := span.extra.get("text"), str)
        if quoted.split() != (marked := sentence.text[span.start : span.end]).split()
    ]
    if shifted:
        log.warning(
            '%s: a span\'s "text" is %r, but its offsets mark %r. Spans that differ so: %d. '
            "The offsets are used; they count Unicode code points, and the end is exclusive.",
            *shifted[0],
            len(shifted),
        )


def _warn_of_cut_characters(sentences: Sequence[Sentence]) -> None:
    places = [
        sentence.place
        for sentence in sentences
        for span in sentence.spans or ()
        if any(_is_inside_a_character(sentence.text, edge) for edge in span.extent)
    ]
    if places:
        log.warning(
            "%s: a span's edge parts a letter from its accent, or cuts an emoji. Spans that do "
            "so: %d. Check that the text was not normalised after the offsets were counted.",
            places[0],
            len(places),
        )


def _is_inside_a_character(text: str, offset: int) -> bool:
    if not 0 < offset < len(text) or text[offset - 1].isspace() or text[offset].isspace():
        return False
    return "\u200d" in text[offset - 1 : offset + 1] or unicodedata.category(text[offset]) == "Mn"


def write(sentences: Sequence[Sentence], losses: Losses) -> Iterator[str]:
    for sentence in sentences:
        record = sentence_to_json(sentence) | {"format_version": FORMAT_VERSION}
        yield json_line(record)
