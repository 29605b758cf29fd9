"""Hashes data and settings, to tell whether stored results are of the same experiment."""

import hashlib
import json
from collections.abc import Iterable

from ls_partial_al._data.codec import sentence_to_json
from ls_partial_al._data.sentence import Sentence


def fingerprint(description: object, sentences: Iterable[Sentence]) -> str:
    """A hash that is equal only for the same sentences and labels, under the same description."""
    digest = hashlib.sha256(repr(description).encode())
    for sentence in sentences:
        digest.update(json.dumps(sentence_to_json(sentence)).encode())
    return digest.hexdigest()
