"""Sizes far above real use, beyond which a file is refused before it can stall a run."""

from itertools import accumulate

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError

# Of a line, a table's row, a JSON record or a document.
RECORD_CHARACTERS = 10_000_000
SENTENCE_CHARACTERS = 100_000
# Of a document with a token a line.
DOCUMENT_LINES = 1_000_000
NESTING = 100
_UNPACKED_BYTES = 100_000_000
_PACKING_RATIO = 200


def too_long(what: str, place: str) -> UserError:
    """The error for a line, row, record or document that is over the limit."""
    cause = f"this {what} is longer than the limit of {RECORD_CHARACTERS:,} characters."
    return UserError(cause, "Cut it into shorter ones.", place=place)


def too_many_lines(place: str, can_split: bool = False) -> UserError:
    """The error for a sentence that no blank line ends in time."""
    cause = f"this sentence is longer than the limit of {SENTENCE_CHARACTERS:,} characters."
    remedy = f"End each sentence with a blank line{', or add --documents' if can_split else ''}."
    return UserError(cause, remedy, place=place)


def check_unpacked(unpacked: int, packed: int, place: str) -> None:
    """Refuses a packed file that has unpacked to far more than any corpus would."""
    if unpacked > max(_UNPACKED_BYTES, _PACKING_RATIO * packed):
        raise UserError(
            f"it unpacks to over {_UNPACKED_BYTES // 10**6} MB and over {_PACKING_RATIO} times "
            "its size, which is the limit.",
            "If it really is a corpus, unpack it first.",
            place=place,
        )


def check_sentence(sentence: Sentence, can_split: bool = False) -> None:
    """Refuses a sentence that is too long, or has too many spans on one word."""
    check_length(sentence.text, sentence.place, can_split)
    spans = sentence.spans or ()
    if len(spans) > NESTING:
        steps = sorted(step for span in spans for step in ((span.start, 1), (span.end, -1)))
        if max(accumulate(change for _, change in steps)) > NESTING:
            cause = f"more spans lie on one word than the limit of {NESTING}."
            raise UserError(cause, "Remove the repeated ones.", place=sentence.place)


def check_length(text: str, place: str | None, can_split: bool = False) -> None:
    """Refuses a sentence's text if it is too long. `can_split` says that --documents would help."""
    if len(text) > SENTENCE_CHARACTERS:
        raise UserError(
            f"this sentence has {len(text):,} characters; the limit is {SENTENCE_CHARACTERS:,}.",
            f"Cut it into shorter ones{', or add --documents, which does' if can_split else ''}.",
            place=place,
        )
