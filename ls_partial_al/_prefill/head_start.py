"""Guesses for the seed, from a list of terms or from someone else's tagger. They teach nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ls_partial_al._data.sentence import Sentence, Span, outermost
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._formats.tags import Tag, spans_from_tags
from ls_partial_al._stored import reading_json, write_json

FORMAT_VERSION = 1
HEAD_START_FILE = "head-start.json"
# Within a campaign's folder: its own copy of the model that each training starts from.
START_MODEL = "start"


@dataclass(frozen=True)
class HeadStart:
    """The terms and the tagger that pre-fill a campaign's first requests."""

    # Each term's label.
    terms: Mapping[str, str] = field(default_factory=dict)
    # A Hugging Face token-classification model, and which of our labels each of its own is.
    tagger: str = ""
    label_map: Mapping[str, str] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        """Stores it in a campaign's folder."""
        write_json(folder / HEAD_START_FILE, FORMAT_VERSION, asdict(self))

    def guessed(self, sentences: Sequence[Sentence], device: str) -> list[Sentence]:
        """The sentences with guessed spans. Of two that overlap the longer wins, then the term."""
        by_words = {tuple(t[a:b] for a, b in tokenize(t)): label for t, label in self.terms.items()}
        found = [list(_matches(sentence, by_words)) for sentence in sentences]
        if self.tagger:
            from ls_partial_al._encoders.tagger import Tagger

            tagged = Tagger(self.tagger, device).tags([s.words for s in sentences])
            for own, sentence, tags in zip(found, sentences, tagged, strict=True):
                for span in spans_from_tags([Tag(*tag) for tag in tags], sentence.tokens):
                    if span.label in self.label_map:
                        own.append(Span(*span.extent, self.label_map[span.label], "model"))
        return [_with_guesses(*pair) for pair in zip(sentences, found, strict=True)]


def load_head_start(folder: Path) -> HeadStart | None:
    """The head start in a campaign's folder, if it has one."""
    if not (path := folder / HEAD_START_FILE).exists():
        return None
    remedy = "Delete it: the seed is then asked without guesses."
    with reading_json(path, FORMAT_VERSION, remedy) as fields:
        return HeadStart(**fields)


def _matches(sentence: Sentence, terms: Mapping[tuple[str, ...], str]) -> Iterator[Span]:
    """Finds the terms by our own tokens, not the corpus's. A lower-case term fits any case."""
    tokens = tokenize(sentence.text) if terms else ()
    words = [sentence.text[start:end] for start, end in tokens]
    for first in range(len(words)):
        for stop in range(first + 1, min(len(words), first + 20) + 1):
            run = tuple(words[first:stop])
            if label := terms.get(run) or terms.get(tuple(word.lower() for word in run)):
                covered = sentence.tokens_in((tokens[first][0], tokens[stop - 1][1]))
                if covered:
                    yield Span(*sentence.extent_of(covered), label, "model")


def _with_guesses(sentence: Sentence, spans: Sequence[Span]) -> Sentence:
    if not (kept := outermost(spans)):
        return sentence
    covered = {n for span in kept for n in sentence.tokens_in(span.extent)}
    unknown = frozenset(range(len(sentence.tokens))) - covered
    return replace(sentence, spans=tuple(kept), unknown_tokens=unknown)
