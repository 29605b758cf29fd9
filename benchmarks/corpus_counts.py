"""Reads each public corpus in a folder, and compares what it holds with its published counts."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from ls_partial_al._data.document import documents_in
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._formats import read_sentences
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._research.study.corpora.matres import read_matres
from ls_partial_al._research.study.corpora.propositions import read_propositions

# By file, with its splits in braces: what is counted, and the count in each split.
PUBLISHED: Mapping[str, Mapping[str, tuple[int, ...]]] = {
    "conll2003/{train,dev,test}.txt.gz": {
        "sentences": (14_041, 3_250, 3_453),
        "tokens": (203_621, 51_362, 46_435),
        "entities": (23_499, 5_942, 5_648),
    },
    "ud-ewt/{train,dev,test}.conllu.gz": {
        "sentences": (12_543, 2_001, 2_077),
        "heads": (204_578, 25_149, 25_094),
    },
    "conll04/{train,dev,test}.json.gz": {
        "sentences": (922, 231, 288),
        "tokens": (26_525, 6_993, 8_336),
        "entities": (3_377, 893, 1_079),
        "links": (1_283, 343, 422),
    },
    "scierc/{train,dev,test}.json.gz": {
        "documents": (350, 50, 100),
        "sentences": (1_861, 275, 551),
        "tokens": (45_412, 6_521, 13_401),
        "entities": (5_598, 811, 1_685),
        "links": (3_219, 455, 974),
    },
    "casie/{train,dev,test}.json.gz": {
        "sentences": (11_232, 1_492, 3_203),
        "tokens": (313_435, 41_048, 87_747),
        "entities": (15_119, 2_276, 4_330),
        "triggers": (5_889, 894, 1_699),
        "links": (15_256, 2_310, 4_379),
    },
    "phee/{train,dev,test}.json.gz": {
        "sentences": (2_898, 961, 968),
        "tokens": (63_615, 21_221, 21_611),
        "triggers": (3_006, 1_003, 1_010),
        "links": (15_320, 5_220, 5_220),
    },
    "btc/{train,dev,test}.conll.gz": {
        "sentences": (6_338, 1_001, 2_001),
        "tokens": (99_933, 15_027, 35_428),
        "entities": (8_779, 1_730, 4_376),
    },
    "tweebank/{train,dev,test}.conllu.gz": {
        "sentences": (1_639, 710, 1_201),
        "heads": (24_753, 11_759, 19_095),
    },
    "conll2000/{train,test}.txt.gz": {
        "sentences": (8_936, 2_012),
        "tokens": (211_727, 47_377),
        "entities": (106_978, 23_852),
    },
    "matres/{timebank,aquaint,platinum}.txt.gz": {
        "documents": (182, 73, 20),
        # Four pairs name events that the text does not have.
        "pairs": (6_336 - 4, 6_404, 837),
    },
    "up-ewt/{dev,test}.conllu.gz": {
        "sentences": (2_002, 2_077),
        "tokens": (25_148, 25_096),
        "predicates": (4_977, 4_799),
        "arguments": (9_662, 9_419),
    },
    "litbank/{train,dev,test}.tsv.gz": {
        "documents": (80, 10, 10),
        "sentences": (7_051, 697, 814),
        "tokens": (168_657, 21_018, 20_857),
        "entities": (11_007, 1_457, 1_448),
        "inner": (1_751, 233, 159),
    },
    "danplus/{train,dev,test}.tsv.gz": {
        "sentences": (4_383, 564, 565),
        "tokens": (80_378, 10_332, 10_023),
        "entities": (4_040, 504, 566),
        "inner": (293, 51, 56),
    },
    "resume/{train,dev,test}.bmes.gz": {
        "sentences": (3_821, 463, 477),
        "characters": (124_099, 13_890, 15_100),
        "entities": (13_440, 1_497, 1_630),
    },
    "biored/{train,dev,test}.pubtator.gz": {
        "documents": (400, 100, 100),
        "entities": (13_351, 3_533, 3_535),
        "concept relations": (4_178, 1_162, 1_163),
    },
}


def published() -> Iterator[tuple[str, dict[str, int]]]:
    """Each file's path in the folder, and its counts."""
    for pattern, counts in PUBLISHED.items():
        before, splits, after = pattern.replace("}", "{").split("{")
        for n, split in enumerate(splits.split(",")):
            yield before + split + after, {what: each[n] for what, each in counts.items()}


def counted(path: Path) -> Counter[str]:
    """What the readers find in a file."""
    if path.parent.name == "matres":
        timelines = read_matres(path)
        return Counter(documents=len(timelines), pairs=sum(len(t.relations) for t in timelines))
    sentences = read_sentences(path)
    counts = Counter(documents=len({document.name for document in documents_in(sentences)}))
    for sentence in sentences:
        counts.update(_counts_of(sentence))
    if path.parent.name == "up-ewt":
        found = read_propositions(path)
        counts.update(predicates=len(found), arguments=sum(len(each.roles) for each in found))
    return counts


def _counts_of(sentence: Sentence) -> dict[str, int]:
    spans = [span for span in sentence.spans or () if span.label != UNTYPED]
    article = sentence.extra.get("pubtator", {}) if sentence.extra.get("doc_start") == 0 else {}
    return {
        "sentences": 1,
        "tokens": len(sentence.tokens),
        "characters": len(sentence.text),
        "entities": sum(span.kind == "entity" for span in spans),
        "triggers": sum(span.kind == "trigger" for span in spans),
        "inner": sum(any(_holds(other, span) for other in spans) for span in spans),
        "links": len(sentence.links or ()),
        "heads": sum(head is not None for head in sentence.heads or ()),
        "concept relations": len(article.get("relations", ())),
    }


def _holds(outer: Span, inner: Span) -> bool:
    return outer is not inner and outer.start <= inner.start and inner.end <= outer.end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with a subfolder for each corpus")
    folder, differing = parser.parse_args().folder, 0
    for name, expected in published():
        if not (folder / name).exists():
            print(f"{name}: missing")
            continue
        found = counted(folder / name)
        wrong = [f"{found[k]:,} {k}, not {n:,}" for k, n in expected.items() if found[k] != n]
        print(f"{name}: {'; '.join(wrong) or 'as published'}")
        differing += bool(wrong)
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
