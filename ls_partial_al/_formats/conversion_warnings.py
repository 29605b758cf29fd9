"""What a format cannot hold, counted so that the user is told once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ls_partial_al._data.document import place_of
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import log
from ls_partial_al._formats.documents import far_links
from ls_partial_al._formats.other_annotations import count_rivals

ConversionWarnings = Counter[str]


def held_by(
    format: str, sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[Sentence]:
    """The sentences as the format can take them, with the losses that most formats share."""
    for sentence in sentences:
        if format not in ("jsonl", "csv", "label-studio"):
            count_rivals_lost(sentence, warnings)
        if format not in ("jsonl", "csv", "label-studio", "brat"):
            warnings["links across sentences left out"] += len(far_links(sentence))
        if format not in ("jsonl", "csv", "label-studio", "brat", "spacy") and place_of(sentence):
            warnings["sentences that lose their offset in their document"] += 1
        yield sentence if format in ("jsonl", "csv") else without_mere_guesses(sentence, warnings)


def count_rivals_lost(sentence: Sentence, warnings: ConversionWarnings) -> None:
    warnings["differing annotations of a sentence left out"] += count_rivals(sentence)


def count_links(sentence: Sentence, warnings: ConversionWarnings) -> None:
    warnings["links left out"] += len(sentence.links or ())
    warnings["pairs known to have no link left out"] += len(sentence.no_links)
    is_unlinked = sentence.links == () and sentence.links_complete and len(sentence.spans or ()) > 1
    warnings["sentences that no longer show they have no link"] += is_unlinked


def without_mere_guesses(sentence: Sentence, warnings: ConversionWarnings) -> Sentence:
    """A guess of which a person has only said "no link" would pass for a person's mention."""
    linked = {end for link in sentence.links or () for end in (link.from_id, link.to_id)}
    denied = {end for pair in sentence.no_links for end in pair} - linked
    spans = sentence.spans or ()
    if not (gone := {s.id for s in spans if s.id in denied and sentence.is_unconfirmed(s)}):
        return sentence
    no_links = tuple(pair for pair in sentence.no_links if gone.isdisjoint(pair))
    warnings["pairs known to have no link left out"] += len(sentence.no_links) - len(no_links)
    return replace(sentence, spans=tuple(s for s in spans if s.id not in gone), no_links=no_links)


def count_trees(sentence: Sentence, warnings: ConversionWarnings) -> None:
    warnings["trees left out"] += sentence.heads is not None or sentence.deprels is not None


def count_parted(sentence: Sentence, warnings: ConversionWarnings) -> None:
    parted = place_of(sentence) is not None
    warnings["sentences written alone, as the rest of their document is missing"] += parted


def warn_of(warnings: ConversionWarnings, format: str) -> None:
    if counts := [f"{loss}: {count:,}" for loss, count in warnings.items() if count]:
        log.warning(
            "The %s format cannot hold everything (%s). The jsonl format can.",
            format,
            "; ".join(counts),
        )
