"""Tokenizes text that comes without tokens."""

import re
from itertools import accumulate

import regex

from ls_partial_al._data.sentence import Extent

# The standard library's idea of white space, which is that of str.strip.
_CHUNK = re.compile(r"\S+")
# A flag is matched first because \X counts back through a run of flags, in quadratic time.
_GRAPHEME = regex.compile(
    r"\p{Regional_Indicator}{2}[\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]*+|\X"
)
# Zero-width spaces, direction marks and soft hyphens, unless they are part of a word or an emoji.
_SPACING = regex.compile(r"[\s\x1c-\x1f\p{Default_Ignorable_Code_Point}]*+")
_KEYCAP = "\u20e3"

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--{_UNSPACED}]"
_IN_URL = rf"[[{_LETTER}!-~]--[<>\"()\[\]{{}}]]"
_POSSESSIVE = rf"['’][sS](?!{_LETTER})"
# Repeats are possessive or bounded, so that no input makes the search quadratic.
_TOKEN = regex.compile(
    rf"""
      (?i:(?:https?|ftp)://|www\.) (?:{_IN_URL}|\({_IN_URL}*+\))+ (?<![.,;:!?'])
    | {_LETTER} [{_LETTER}.%+\-]{{0,63}}+ @ [{_LETTER}\-]++ (?:\.{_LETTER}[{_LETTER}\-]*+)++
    | {_POSSESSIVE}
    | (?: (?:\p{{Lu}}\p{{Ll}}?\.|\p{{Ll}}\.){{2,}}+ (?:\p{{Lu}}(?!{_LETTER}))?  # U.S., Ph.D.
        | {_LETTER}++ )
      (?: (?: [\-\u2010\u2011\u00ad&]                # Paris-based, AT&T
            | (?<=\d)[.,:/](?=\d)                    # 3.5, 1,200, 10:30
            | (?<!\.)\.(?=\p{{Ll}})                  # example.org
            | (?!{_POSSESSIVE})['’]                  # O'Brien
          ) {_LETTER}++
      )*+
    | \.{{2,}}+ | -{{2,}}+
    | .
    """,
    regex.VERBOSE | regex.VERSION1 | regex.DOTALL,
)


def oniguruma_pattern() -> str:
    """The pattern of a token, in the dialect of Hugging Face's `tokenizers`."""
    # There {m,n}+ is a repeat of a repeat. No match depends on those being possessive.
    return "(?x)" + re.sub(r"(\{\d+,\d*\})\+", r"\1", _TOKEN.pattern).replace("]--[", "]&&[^")


def tokenize(text: str) -> tuple[Extent, ...]:
    """The text's tokens. They hold all but its spacing, and cut no grapheme cluster."""
    tokens: list[Extent] = []
    for match in _CHUNK.finditer(text):
        chunk = match[0]
        if chunk.isascii() and (len(chunk) == 1 or chunk.isalnum()):
            tokens.append(match.span())
        else:
            offset = match.start()
            tokens += [(offset + start, offset + end) for start, end in _tokenize_chunk(chunk)]
    return tuple(tokens)


def is_spacing(text: str) -> bool:
    """Whether the text holds only white space and characters that take no room."""
    return bool(_SPACING.fullmatch(text))


def _tokenize_chunk(chunk: str) -> list[Extent]:
    if chunk.isascii():
        return [match.span() for match in _TOKEN.finditer(chunk)]
    # The pattern sees one character for each cluster, so it cannot stop inside one.
    clusters = _GRAPHEME.findall(chunk)
    outline = "".join("\ufffd" if _KEYCAP in cluster else cluster[0] for cluster in clusters)
    offsets = [0, *accumulate(map(len, clusters))]
    tokens = ((offsets[match.start()], offsets[match.end()]) for match in _TOKEN.finditer(outline))
    return [(start, end) for start, end in tokens if not is_spacing(chunk[start:end])]
