"""The sample corpora: invented sentences, written and labelled by a language model."""

import re
from dataclasses import replace
from importlib.resources import files

from ls_partial_al._campaign.intake import Use
from ls_partial_al._config.settings import LinkRule, Schema, Settings
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._formats.words import joined
from ls_partial_al._tasks import make_task, schema_of

_FILES = {"ner": "entities", "parse": "trees", "relations": "relations", "events": "events"}
_RULES = {
    "relations": (
        LinkRule("works_for", ("PER",), ("ORG",)),
        LinkRule("lives_in", ("PER",), ("LOC",)),
        LinkRule("based_in", ("ORG",), ("LOC",)),
        LinkRule("part_of", ("ORG",), ("ORG",)),
        LinkRule("married_to", ("PER",), ("PER",), symmetric=True),
    ),
    "events": (
        LinkRule("Agent", ("Hire", "Buy"), ("ORG", "PER")),
        LinkRule("Person", ("Hire", "Travel", "Meet"), ("PER",)),
        LinkRule("Object", ("Buy",), ("ORG",)),
        LinkRule("Price", ("Buy",), ("MONEY",)),
        LinkRule("Origin", ("Travel",), ("LOC",)),
        LinkRule("Destination", ("Travel",), ("LOC",)),
        LinkRule("Place", ("Hire", "Buy", "Meet"), ("LOC",)),
        LinkRule("Time", (), ("TIME",)),
    ),
}
# Those of Universal Dependencies that the sample has no use for.
_RARER_RELATIONS = (
    "csubj parataxis discourse vocative fixed dislocated list orphan goeswith reparandum clf dep"
)
# [an entity|TYPE] or {a trigger|TYPE}
_MARKUP = re.compile(r"[\[{]([^|\]}]+)\|(\w+)[\]}]")
_SEED, _DEV = 80, 30


def sample_sentences(task: str = "ner") -> list[Sentence]:
    """Reads a task's sample corpus, with its labels."""
    make_task(Schema(task, ()))
    lines = (files(__package__) / f"{_FILES[task]}.txt").read_text(encoding="utf-8").splitlines()
    return list(map({"ner": _with_spans, "parse": _with_tree}.get(task, _with_links), lines))


def sample_schema(task: str) -> Schema:
    """Gives the labels and the rules of a task's sample corpus."""
    if task == "ner":
        return Schema(task, ("PER", "ORG", "LOC", "EVENT"))
    return schema_of(task, sample_sentences(task), _RULES.get(task, ()))


def usual_schema(task: str) -> Schema:
    """Gives a task's usual labels, for a user's text that comes with none."""
    if task == "ner":
        return Schema(task, ("PER", "ORG", "LOC", "MISC"))
    schema = sample_schema(task)
    return Schema(task, (*schema.labels, *_RARER_RELATIONS.split())) if task == "parse" else schema


def sample_campaign(task: str) -> dict[Use, list[Sentence]]:
    """Splits the sample into answers, dev set and pool, so that a model asks from the start."""
    sentences = sample_sentences(task)
    return {
        "answers": sentences[:_SEED],
        "dev": sentences[_SEED : _SEED + _DEV],
        "pool": [sentence.unlabelled() for sentence in sentences[_SEED + _DEV :]],
    }


def fitted_to_sample(settings: Settings) -> Settings:
    """The settings for a demo of the sample."""
    if settings.schema.task == "ner":
        # It is there to show questions, and most of its short sentences are quicker to correct.
        return replace(settings, rounds=replace(settings.rounds, most_screens=0))
    # One batch would use up the samples of trees and links.
    sizes = replace(settings.rounds, seed_tokens=600, batch_tokens=250, dev_tokens_per_round=50)
    return replace(settings, rounds=sizes)


def _with_spans(line: str) -> Sentence:
    text, spans = _MARKUP.sub(r"\1", line), []
    for found in _MARKUP.finditer(line):
        start = len(_MARKUP.sub(r"\1", line[: found.start()]))
        span = Span(start, start + len(found[1]), found[2])
        spans.append(replace(span, kind="trigger") if found[0][0] == "{" else span)
    sentence = Sentence(text, tokenize(text), spans=tuple(spans))
    return sentence.split_at(offset for span in spans for offset in span.extent)


def _with_links(line: str) -> Sentence:
    """Reads a line whose links follow a tab, as in `1 works_for 2; 2 based_in 3`."""
    marked, _, links = line.partition("\t")
    sentence = _with_spans(marked)
    return replace(
        sentence,
        spans=tuple(replace(s, id=f"s{n}") for n, s in enumerate(sentence.spans or (), 1)),
        links=tuple(
            Link(f"s{source}", f"s{target}", label)
            for source, label, target in (link.split() for link in links.split(";") if link)
        ),
    )


def _with_tree(line: str) -> Sentence:
    """Reads a line in which each word is `form/head/relation`."""
    forms, heads, relations = zip(*(word.split("/") for word in line.split()), strict=True)
    text, tokens = joined(forms, [following[0] not in ".,;:?!'" for following in forms[1:]])
    return Sentence(text, tokens, heads=tuple(map(int, heads)), deprels=relations)
