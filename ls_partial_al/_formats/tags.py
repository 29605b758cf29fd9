"""Converts between a tag for each token and spans."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ls_partial_al._data.sentence import Extent, Sentence, Span
from ls_partial_al._errors import log


class Tag(NamedTuple):
    """A token's tag. The prefix is one of BIOES, or _ for unknown."""

    prefix: str
    label: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}-{self.label}" if self.label else self.prefix


OUTSIDE = Tag("O")
UNKNOWN = Tag("_")

_PREFIXED = re.compile(r"([BIESLUMbieslum])-\s*(\S.*)")
# A prefix that is alone or misplaced (I, b_per, per-b) must not pass for a label.
_BARE_LABEL = re.compile(r"(?![BIESLU](?:$|[\W_]))(?!.*[\W_][BIESLU]$)[^\W\d_][\w./-]*", re.I)
# PER-B, B_PER and PER_B. These are in capitals only, or "Plan-b" and "i_am" would be tags.
_SUFFIXED = re.compile(r"(?P<label>[^\W\d_][\w.-]*)[-_](?P<prefix>[BIESLUM])")
_UNDERSCORED = re.compile(r"(?P<prefix>[BIESLUM])_(?P<label>[^\W_]\S*)")
# For a file with one type, whose tags are B, I and O alone.
_ONLY_LABEL = "Entity"
# BILOU and BMES are BIOES in other letters.
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}


@lru_cache(maxsize=4096)
def parse_tag(cell: str) -> Tag | None:
    """The tag that a cell spells, in BIO, BIOES, BILOU or BMES. None if it is no tag."""
    if cell in ("O", "o", "_"):
        return Tag(cell.upper())
    if match := _PREFIXED.fullmatch(cell):
        prefix = match[1].upper()
        return Tag(_SYNONYMS.get(prefix, prefix), match[2])
    return _respelled(_UNDERSCORED.fullmatch(cell) or _SUFFIXED.fullmatch(cell))


def _respelled(match: re.Match[str] | None) -> Tag | None:
    return Tag(_SYNONYMS.get(match["prefix"], match["prefix"]), match["label"]) if match else None


def tag_meanings(cells: set[str], file_name: str) -> dict[str, Tag]:
    """The meaning of each value that a file has for a tag. Those that are no tag are left out."""
    tags = {cell: tag for cell in cells if (tag := parse_tag(cell))}
    labelled = [cell for cell, tag in tags.items() if tag.label]
    suffixed = {cell: tag for cell in labelled if (tag := _respelled(_SUFFIXED.fullmatch(cell)))}
    # Beside PER-B, E-MAIL-B begins an E-MAIL.
    if len(suffixed) == len(labelled) and not all(map(_PREFIXED.fullmatch, labelled)):
        tags |= suffixed
    if not labelled and "B" in cells and cells - tags.keys() <= set("BIESLUM"):
        log.warning("%s: the tags name no type, so each span is an %s.", file_name, _ONLY_LABEL)
        return tags | {c: Tag(_SYNONYMS.get(c, c), _ONLY_LABEL) for c in cells - tags.keys()}
    bare = sorted(filter(_BARE_LABEL.fullmatch, cells - tags.keys()))
    if bare and OUTSIDE in tags.values() and not any(tag.label for tag in tags.values()):
        log.warning(
            "%s: the tags (%s) have no B- or I- prefix, so each run of one tag is one span.",
            file_name,
            ", ".join(bare),
        )
        tags |= {label: Tag("I", label) for label in bare}
    return tags


def with_tags(sentence: Sentence, tags: Sequence[Tag]) -> Sentence:
    """The sentence with the spans and unknown tokens that a tag for each token gives."""
    unknown = frozenset(token for token, tag in enumerate(tags) if tag == UNKNOWN)
    if len(unknown) == len(tags):
        return sentence
    return replace(sentence, spans=spans_from_tags(tags, sentence.tokens), unknown_tokens=unknown)


def spans_from_tags(tags: Sequence[Tag], tokens: Sequence[Extent]) -> tuple[Span, ...]:
    """The spans that tags mark, by conlleval's rule, which reads every scheme alike."""
    spans: list[Span] = []
    previous = OUTSIDE
    for tag, (start, end) in zip(tags, tokens, strict=True):
        may_go_on = previous.prefix in ("B", "I")
        continues = tag.prefix in ("I", "E")
        if may_go_on and tag == UNKNOWN:
            spans[-1] = replace(spans[-1], open_end=True)
        elif may_go_on and continues and tag.label == previous.label:
            spans[-1] = replace(spans[-1], end=end)
        elif tag.label:
            spans.append(Span(start, end, tag.label, open_start=continues and previous == UNKNOWN))
        previous = tag
    return tuple(spans)


def tags_from_spans(sentence: Sentence, flat_spans: Sequence[Span]) -> list[Tag]:
    """IOB2 for those of the sentence's spans that are given, in text order."""
    if sentence.spans is None:
        return [UNKNOWN] * len(sentence.tokens)
    # What sticks out of a span that was left out is not O.
    outside = sentence.tokens_outside_spans() - sentence.unknown_tokens
    tags = [OUTSIDE if token in outside else UNKNOWN for token in range(len(sentence.tokens))]
    for span in flat_spans:
        for position, token in enumerate(sentence.tokens_in(span.extent)):
            runs_back = span.open_start and token > 0 and tags[token - 1] == UNKNOWN
            tags[token] = Tag("I" if position or runs_back else "B", span.label)
    return tags
