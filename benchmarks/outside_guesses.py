"""Makes another system's guesses for `simulate --guesses`: a tagger's, or random ones.

python -m benchmarks.outside_guesses dslim/bert-base-NER OUT.jsonl GOLD...
python -m benchmarks.outside_guesses random OUT.jsonl GOLD...
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._encoders.tagger import Tagger
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._formats.tags import Tag, spans_from_tags
from ls_partial_al._prefill.fitting import said_by
from ls_partial_al._process import prepare_process


def tagged(name: str, gold: Sequence[Sentence]) -> Iterator[Sentence]:
    by_length = sorted(gold, key=lambda sentence: len(sentence.text))
    tags = Tagger(name, "auto").tags([sentence.words for sentence in by_length])
    for sentence, own in zip(by_length, tags, strict=True):
        spans = spans_from_tags([Tag(*tag) for tag in own], sentence.tokens)
        yield replace(sentence.unlabelled(), spans=spans)


def at_random(gold: Sequence[Sentence]) -> Iterator[Sentence]:
    """As many mentions as gold has, on random words; or a random tree."""
    rng = random.Random(0)
    labels = [span.label for sentence in gold for span in sentence.spans or ()]
    labels += (x for sentence in gold for x in sentence.deprels or () if x and x != "root")
    for sentence in gold:
        order = rng.sample(range(len(sentence.tokens)), len(sentence.tokens))
        if sentence.heads:
            head_of = {word: rng.choice(order[:n]) + 1 if n else 0 for n, word in enumerate(order)}
            heads = tuple(head_of[word] for word in sorted(order))
            relations = tuple(rng.choice(labels) if head else "root" for head in heads)
            yield replace(sentence.unlabelled(), heads=heads, deprels=relations)
        else:
            words = sorted(order[: len(sentence.spans or ())])
            spans = tuple(Span(*sentence.tokens[word], rng.choice(labels)) for word in words)
            yield replace(sentence.unlabelled(), spans=spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("out", type=Path)
    parser.add_argument("gold", type=Path, nargs="+")
    arguments = parser.parse_args()
    prepare_process()
    gold = [sentence for path in arguments.gold for sentence in read_sentences(path)]
    guesses = at_random(gold) if arguments.source == "random" else tagged(arguments.source, gold)
    write_sentences([said_by(guess, "model") for guess in guesses], "jsonl", arguments.out)


if __name__ == "__main__":
    main()
