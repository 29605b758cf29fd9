"""A whole document as the sentences that a model reads, and their labels as one record again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count, pairwise

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats.boundaries import sentence_ends
from ls_partial_al._formats.documents import join_document, split_document
from ls_partial_al._tasks.trees.arcs import arcs_of, with_arcs

_SENTENCES_KEY = "sentence_offsets"


def sentences_in(document: Sentence, language: str) -> list[Sentence]:
    """Splits a document by a language's rules, but never within a span or an arc that it has."""
    starts = [start for start, _ in document.tokens]
    arcs = [sorted((starts[n], starts[h - 1])) for n, h in enumerate(document.heads or ()) if h]
    under_arcs = {offset for left, right in arcs for offset in range(left + 1, right + 1)}
    ends = (end for end in sentence_ends(document.text, language) if end not in under_arcs)
    sentences = split_document(document, ends=ends)
    return [
        replace(sentence, place=f"{document.place}, sentence {n}")
        for n, sentence in enumerate(sentences, 1)
    ]


def joined(document: Sentence, given: Sequence[Sentence], labelled: Sequence[Sentence]) -> Sentence:
    """The document with the labels that its `given` sentences got. Heads count through it all."""
    firsts = list(accumulate((len(sentence.tokens) for sentence in labelled), initial=0))
    arcs = [
        arc._replace(head=arc.head and arc.head + first)
        for sentence, first in zip(labelled, firsts, strict=False)
        for arc in arcs_of(sentence)
    ]
    whole = join_document(list(_with_own_ids(labelled, given))) if labelled else document
    offsets = [list(whole.extent_of(range(*ends))) for ends in pairwise(firsts)]
    extra = {**document.extra, _SENTENCES_KEY: offsets}
    return replace(with_arcs(whole, arcs), id=document.id, extra=extra)


def _with_own_ids(labelled: Sequence[Sentence], given: Sequence[Sentence]) -> Iterator[Sentence]:
    """Numbers the new spans through the document, so that none takes the id of a given one."""
    kept = [{span.id for span in sentence.spans or ()} for sentence in given]
    taken = set().union(*kept)
    free = (name for n in count(1) if (name := f"s{n}") not in taken)
    for sentence, own in zip(labelled, kept, strict=True):
        spans, links = sentence.spans, sentence.links
        ids = {s.id: s.id if s.id in own else next(free) for s in spans or () if s.id}
        yield replace(
            sentence,
            spans=spans and tuple(replace(s, id=s.id and ids[s.id]) for s in spans),
            links=links
            and tuple(replace(k, from_id=ids[k.from_id], to_id=ids[k.to_id]) for k in links),
            no_links=tuple((ids[one], ids[other]) for one, other in sentence.no_links),
        )
