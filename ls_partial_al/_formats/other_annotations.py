"""Keeps, inside a sentence, the other annotations of it that lost to the one it shows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS, sentence_from_json, sentence_to_json
from ls_partial_al._data.document import FAR_LINKS_KEY
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence

# The key of `Sentence.extra`. The weakest comes first.
RIVALS_KEY = "rival_annotations"
# The key for who gave an annotation in Label Studio: each one's `completed_by`, as it came.
AUTHORS_KEY = "label_studio_authors"
# What a rival does not share with the sentence that shows.
_OWN_KEYS = {*SENTENCE_KEYS, FAR_LINKS_KEY, AUTHORS_KEY} - {"id", "text", "columns"}


def with_rivals(versions: Sequence[Sentence]) -> Sentence:
    """The last version, with the others inside it."""
    *rivals, winner = versions
    if not rivals:
        return winner
    kept = [{k: v for k, v in sentence_to_json(r).items() if k in _OWN_KEYS} for r in rivals]
    return replace(winner, extra={**winner.extra, RIVALS_KEY: kept})


def count_rivals(sentence: Sentence) -> int:
    """How many other annotations the sentence holds."""
    kept = sentence.extra.get(RIVALS_KEY)
    if isinstance(kept, list) and all(isinstance(r, dict) and "tokens" in r for r in kept):
        return len(kept)
    return 0


def versions_of(sentence: Sentence) -> list[Sentence]:
    """Each annotation that the sentence holds, its own last: the reverse of `with_rivals`."""
    if not count_rivals(sentence):
        return [sentence]
    winner = replace(sentence, extra=without(sentence.extra, [RIVALS_KEY]))
    shared = without(winner.extra, [FAR_LINKS_KEY, AUTHORS_KEY])
    rivals = (
        sentence_from_json(kept | {"text": sentence.text}, sentence.place)
        for kept in sentence.extra[RIVALS_KEY]
    )
    return [*(replace(r, id=winner.id, extra={**shared, **r.extra}) for r in rivals), winner]


def authors_of(version: Sentence) -> dict[str, Any]:
    """Who gave this annotation, by the names that a campaign knows annotators by."""
    given = version.extra.get(AUTHORS_KEY)
    return {_name_of(author): author for author in given} if isinstance(given, list) else {}


def with_authors(version: Sentence, authors: Iterable[Any]) -> Sentence:
    """The annotation as given by these people, in place of any others."""
    own = {AUTHORS_KEY: listed} if (listed := list(authors)) else {}
    return replace(version, extra=without(version.extra, [AUTHORS_KEY]) | own)


def _name_of(author: object) -> str:
    return str(author.get("id", author.get("email")) if isinstance(author, dict) else author)
