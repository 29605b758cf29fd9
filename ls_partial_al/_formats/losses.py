"""What a format cannot hold, counted so that the user is told once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ls_partial_al._errors import log
from ls_partial_al._formats.documents import far_links, place_of
from ls_partial_al._formats.rivals import count_rivals
from ls_partial_al._records.sentence import Sentence

Losses = Counter[str]


def held_by(format: str, sentences: Iterable[Sentence], losses: Losses) -> Iterator[Sentence]:
    """The sentences as the format can take them, with the losses that most formats share."""
    for sentence in sentences:
        if format not in ("jsonl", "csv", "label-studio"):
            count_rivals_lost(sentence, losses)
        if format not in ("jsonl", "csv", "label-studio", "brat"):
            losses["links across sentences left out"] += len(far_links(sentence))
        if format not in ("jsonl", "csv", "label-studio", "brat", "spacy") and place_of(sentence):
            losses["sentences that lose their offset in their document"] += 1
        yield sentence if format in ("jsonl", "csv") else without_mere_guesses(sentence, losses)


def count_rivals_lost(sentence: Sentence, losses: Losses) -> None:
    losses["differing annotations of a sentence left out"] += count_rivals(sentence)


def count_links(sentence: Sentence, losses: Losses) -> None:
    losses["links left out"] += len(sentence.links or ())
    losses["pairs known to have no link left out"] += len(sentence.no_links)
    is_unlinked = sentence.links == () and sentence.links_complete and len(sentence.spans or ()) > 1
    losses["sentences that no longer show they have no link"] += is_unlinked


def without_mere_guesses(sentence: Sentence, losses: Losses) -> Sentence:
    """A guess of which a person has only said "no link" would pass for a person's mention."""
    linked = {end for link in sentence.links or () for end in (link.from_id, link.to_id)}
    denied = {end for pair in sentence.no_links for end in pair} - linked
    spans = sentence.spans or ()
    if not (gone := {s.id for s in spans if s.id in denied and sentence.is_unconfirmed(s)}):
        return sentence
    no_links = tuple(pair for pair in sentence.no_links if gone.isdisjoint(pair))
    losses["pairs known to have no link left out"] += len(sentence.no_links) - len(no_links)
    return replace(sentence, spans=tuple(s for s in spans if s.id not in gone), no_links=no_links)


def count_trees(sentence: Sentence, losses: Losses) -> None:
    losses["trees left out"] += sentence.heads is not None or sentence.deprels is not None


def count_parted(sentence: Sentence, losses: Losses) -> None:
    parted = place_of(sentence) is not None
    losses["sentences written alone, as the rest of their document is missing"] += parted


def warn_of(losses: Losses, format: str) -> None:
    if counts := [f"{loss}: {count:,}" for loss, count in losses.items() if count]:
        log.warning(
            "The %s format cannot hold everything (%s). The jsonl format can.",
            format,
            "; ".join(counts),
        )
