"""The sample corpus: invented sentences, written and labelled by a language model."""

import re
from importlib.resources import files

from ls_partial_al._loop.intake import Use
from ls_partial_al._records.sentence import Sentence, Span
from ls_partial_al._records.tokenizer import tokenize

LABELS = ("PER", "ORG", "LOC", "EVENT")
_MARKUP = re.compile(r"\[([^|\]]+)\|(\w+)\]")
_SEED, _DEV = 80, 30


def sample_sentences() -> list[Sentence]:
    lines = (files(__package__) / "entities.txt").read_text(encoding="utf-8").splitlines()
    return [_parse(line) for line in lines]


def sample_campaign() -> dict[Use, list[Sentence]]:
    """With the seed answered already, so that the first screen shows pre-fills and questions."""
    sentences = sample_sentences()
    return {
        "answers": sentences[:_SEED],
        "dev": sentences[_SEED : _SEED + _DEV],
        "pool": [sentence.unlabelled() for sentence in sentences[_SEED + _DEV :]],
    }


def _parse(line: str) -> Sentence:
    text, spans = _MARKUP.sub(r"\1", line), []
    for found in _MARKUP.finditer(line):
        start = len(_MARKUP.sub(r"\1", line[: found.start()]))
        spans.append(Span(start, start + len(found[1]), found[2]))
    sentence = Sentence(text, tokenize(text), spans=tuple(spans))
    return sentence.split_at(offset for span in spans for offset in span.extent)
