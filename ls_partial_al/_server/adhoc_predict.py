"""`/predict` for a text that the campaign has no request for. A free worker reads it."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._edits.base import GUESS_MARK
from ls_partial_al._errors import UserError
from ls_partial_al._formats.label_studio.arrows import arrows
from ls_partial_al._labelstudio.connection import KEY_FIELD
from ls_partial_al._labelstudio.existing_project.predictions import awaited, worker_is_free
from ls_partial_al._labelstudio.references import is_reference
from ls_partial_al._labelstudio.screens.controls import Result
from ls_partial_al._labelstudio.screens.spans import guess_id, region
from ls_partial_al._ledger import Ledger
from ls_partial_al._runtime.prefills import Prefill, Prefills, key_of, wish_for

_MOST_TEXTS = 200


def guesses_for(
    folder: Path, ledger: Ledger, schema: Schema, data: Mapping[int, Any]
) -> dict[int, Result]:
    """Gives the model's guesses for the texts that the worker has read, numbered as `data` is."""
    if not data or not (best := ledger.models.best()):
        return {}
    # Lazily, since to tokenize a thousand documents takes many seconds.
    readable = ((n, each["text"]) for n, each in data.items() if _is_text(each))
    if not (texts := dict(islice(readable, _MOST_TEXTS))):
        return {}
    keys = [key_of(text) for text in texts.values()]
    try:
        with closing(Prefills(folder, patience=1)) as prefills:
            found = [prefills.find(key) for key in keys]
            for key, text, prefill in zip(keys, texts.values(), found, strict=True):
                if not prefill or prefill.model != best.version:
                    wish_for(folder, key, text)
            if worker_is_free(folder, ledger.notes.get("activity")):
                found = awaited(prefills, keys, best.version)
    except sqlite3.OperationalError:
        # The worker is making the file just now.
        return {}
    return {n: _result(schema, each) for n, each in zip(texts, found, strict=True) if each}


def _is_text(data: Any) -> bool:
    """Whether a task holds a text to guess on. One with our key may be an audit's, so gets none."""
    if not isinstance(data, dict) or KEY_FIELD in data or not isinstance(data.get("text"), str):
        return False
    try:
        return bool(sentence_from_json({"text": data["text"]}).tokens) and not is_reference(
            data["text"]
        )
    except UserError:
        return False


def _result(schema: Schema, prefill: Prefill) -> Result:
    """Writes a pre-fill as a result. Only the span screen shows it, in grey."""
    mark = GUESS_MARK if schema.task == "ner" else ""
    ids = [guess_id(span[:2]) for span in prefill.spans]
    # A trigger and an entity may be the same words.
    ids = [f"{own}-2" if own in ids[:n] else own for n, own in enumerate(ids)]
    regions = [
        region(own, (start, end), text, mark + label)
        | ({} if confidence is None else {"score": confidence})
        for own, (start, end, text, label, confidence) in zip(ids, prefill.spans, strict=True)
    ]
    links = ((ids[one], ids[other], label) for one, other, label in prefill.links)
    return [*regions, *arrows(links)]
