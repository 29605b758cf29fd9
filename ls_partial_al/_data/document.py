"""Documents, and how a sentence names its document and its place there."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence

# Keys of `Sentence.extra`.
DOCUMENT_KEY = "doc_id"
START_KEY = "doc_start"
# The text since the sentence before, and for the last sentence also the text after it.
SPACING_KEY = "doc_spacing"
# The links from this sentence to others, which no task learns but the document gets back.
FAR_LINKS_KEY = "doc_links"
PLACE_KEYS = (DOCUMENT_KEY, START_KEY, SPACING_KEY, FAR_LINKS_KEY)
# Begins the name of a document that has no `doc_id`.
UNNAMED = "unnamed/"
_MOST_SENTENCES = 500


@dataclass(frozen=True)
class Document:
    """Sentences that belong together, in their order."""

    # None for a sentence that stands alone.
    name: str | None
    sentences: tuple[Sentence, ...]


def documents_in(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """Groups a file's sentences by `doc_id`, or from one -DOCSTART- or `# newdoc` to the next.

    A very long document comes in several pieces of one name, so that a file can be streamed.
    """
    name, unnamed = None, None
    run: list[Sentence] = []
    for number, sentence in enumerate(sentences):
        if _opens_document(sentence):
            unnamed = UNNAMED + _short_digest([number, sentence.text])
        own = document_id(sentence) or unnamed
        if run and (own is None or own != name or len(run) == _MOST_SENTENCES):
            yield Document(name, tuple(run))
            run = []
        name = own
        run.append(sentence)
    if run:
        yield Document(name, tuple(run))


def document_id(sentence: Sentence) -> str | None:
    """The sentence's `doc_id`, as text."""
    given = sentence.extra.get(DOCUMENT_KEY)
    return None if given in (None, "") else str(given)


def uid_of(sentence: Sentence, occurrence: int = 1) -> str:
    """The id by which a campaign knows a sentence. It is the same in a ledger that is rebuilt.

    `occurrence` tells apart those that are alike in text, id and document.
    """
    return _short_digest([sentence.text, sentence.id, document_id(sentence), occurrence])


def _opens_document(sentence: Sentence) -> bool:
    match sentence.extra.get("conllu"):
        case {"comments": list(comments)}:
            return any(str(line).lstrip("# ").startswith("newdoc") for line in comments)
    return bool(sentence.extra.get("conll_docstart"))


def _short_digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()


class Place(NamedTuple):
    """Where a sentence stood in the text of its document."""

    document: str | int
    # Of the sentence, in code points of the document.
    start: int
    before: str
    # None unless it is the last sentence.
    after: str | None


def place_of(sentence: Sentence) -> Place | None:
    """The sentence's place. None unless it was split off a document."""
    match [sentence.extra.get(key) for key in (DOCUMENT_KEY, START_KEY, SPACING_KEY)]:
        case [str() | int() as document, int(start), [str(before), str() | None as after]]:
            return Place(document, start, before, after)
    return None


def placed(
    sentence: Sentence, document: str | int, start: int, before: str, after: str | None
) -> Sentence:
    """The sentence with that place in its fields."""
    place = {DOCUMENT_KEY: document, START_KEY: start, SPACING_KEY: [before, after]}
    return replace(sentence, extra={**without(sentence.extra, PLACE_KEYS), **place})
