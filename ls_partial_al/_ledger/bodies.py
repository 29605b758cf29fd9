"""Records as the ledger's JSON columns hold them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Sentence

# Stands for a text's row in a statement that is given its digest.
TEXT_ID = "(SELECT id FROM texts WHERE digest = ?)"


def digest(text: str) -> bytes:
    """A short hash, by which a text is looked up."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def dump_sentence(sentence: Sentence) -> str:
    """The sentence as a `jsonl` record. Its `uid` is stored beside that."""
    return json.dumps(sentence_to_json(sentence), ensure_ascii=False)


def load_sentence(body: str, uid: str | None = None) -> Sentence:
    """The reverse of `dump_sentence`."""
    sentence = sentence_from_json(json.loads(body), cycles=True)
    return replace(sentence, uid=uid) if uid else sentence


def load_text(body: str) -> Sentence:
    """Loads a row of `texts` without checking it again: a round reads many thousands."""
    fields = json.loads(body)
    return Sentence(fields["text"], tuple(map(tuple, fields["tokens"])))


def dump_request(request: Request) -> str:
    """The request as JSON, without its key and its round."""
    body = {
        "sentence": sentence_to_json(request.sentence),
        "uid": request.sentence.uid,
        "purpose": request.purpose,
        "labels": request.labels,
        "mode": request.mode,
        "questions": None if request.in_full else list(map(asdict, request.questions)),
        "page": request.page,
        "reason": request.reason,
        "uncertain": list(map(asdict, request.uncertain)),
        "unmarked": list(map(asdict, request.unmarked)),
        **({"prefilled_by": request.prefilled_by} if request.prefilled_by else {}),
    }
    return json.dumps(body, ensure_ascii=False)


def question_from_json(fields: Mapping[str, Any]) -> Question:
    """A question from the fields that `asdict` gave."""
    return Question(
        fields["stage"],
        tuple((start, end) for start, end in fields["extents"]),
        fields["spot_check"],
        tuple(Candidate(**candidate) for candidate in fields.get("candidates", ())),
        Candidate(**fields["guess"]) if fields.get("guess") else None,
        fields.get("margin"),
    )


def load_request(body: str, key: str = "", round_number: int = 0) -> Request:
    """The reverse of `dump_request`."""
    fields = json.loads(body)
    sentence = sentence_from_json(fields["sentence"], cycles=True)
    # The tasks that an older release sent to Label Studio name no mode.
    implied = "correct" if sentence.spans else "blank"
    page, pages = fields.get("page", (1, 1))
    return Request(
        replace(sentence, uid=fields.get("uid")),
        fields["purpose"],
        tuple(fields["labels"]),
        fields.get("mode", implied if fields["questions"] is None else "questions"),
        tuple(map(question_from_json, fields["questions"] or ())),
        key,
        round_number,
        (page, pages),
        fields.get("reason"),
        tuple(map(question_from_json, fields.get("uncertain", ()))),
        tuple(map(question_from_json, fields.get("unmarked", ()))),
        fields.get("prefilled_by"),
    )
