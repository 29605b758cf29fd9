"""Other people's annotations of a sentence, which lost to the one that it shows."""

from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.document import FAR_LINKS_KEY
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence

# The key of `Sentence.extra`. The weakest comes first.
RIVALS_KEY = "rival_annotations"


def with_rivals(versions: Sequence[Sentence]) -> Sentence:
    """The last version, with the others inside it."""
    *rivals, winner = versions
    if not rivals:
        return winner
    bare = (replace(r, id=None, extra=_far_links_only(r), columns=None) for r in rivals)
    kept = [without(sentence_to_json(rival), ["text"]) for rival in bare]
    return replace(winner, extra={**winner.extra, RIVALS_KEY: kept})


def _far_links_only(sentence: Sentence) -> dict[str, object]:
    return {key: value for key, value in sentence.extra.items() if key == FAR_LINKS_KEY}


def count_rivals(sentence: Sentence) -> int:
    kept = sentence.extra.get(RIVALS_KEY)
    if isinstance(kept, list) and all(isinstance(r, dict) and "tokens" in r for r in kept):
        return len(kept)
    return 0


def versions_of(sentence: Sentence) -> list[Sentence]:
    """The reverse of `with_rivals`."""
    if not count_rivals(sentence):
        return [sentence]
    winner = replace(sentence, extra=without(sentence.extra, [RIVALS_KEY]))
    shared = without(winner.extra, [FAR_LINKS_KEY])
    rivals = (
        sentence_from_json(kept | {"text": sentence.text}, sentence.place)
        for kept in sentence.extra[RIVALS_KEY]
    )
    return [*(replace(r, id=winner.id, extra={**shared, **r.extra}) for r in rivals), winner]
