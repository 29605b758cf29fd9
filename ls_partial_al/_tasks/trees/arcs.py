"""What is known of a tree, word by word, and which of it cannot be true together."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence, Source, head_cycles


class Arc(NamedTuple):
    """A word's head and relation. None is unknown. Head 0 is the root, and words count from 1."""

    head: int | None = None
    relation: str | None = None
    source: Source | None = None


UNKNOWN = Arc()


def arcs_of(sentence: Sentence) -> list[Arc]:
    """Each word's arc, as far as it is known."""
    nothing = (None,) * len(sentence.tokens)
    layers = sentence.heads, sentence.deprels, sentence.head_sources
    return [
        UNKNOWN if head is None and relation is None else Arc(head, relation, source or "human")
        for head, relation, source in zip(*(layer or nothing for layer in layers), strict=True)
    ]


def with_arcs(sentence: Sentence, arcs: Sequence[Arc]) -> Sentence:
    """The sentence with these arcs in place of its own."""
    if all(arc == UNKNOWN for arc in arcs):
        return replace(sentence, heads=None, deprels=None, head_sources=None)
    heads, relations, sources = zip(*arcs, strict=True)
    return replace(
        sentence,
        heads=heads,
        deprels=relations,
        head_sources=sources if "model" in sources else None,
    )


def without(arcs: Sequence[Arc], words: Container[int]) -> list[Arc]:
    """The arcs, with those of `words` made unknown. `words` count from 0."""
    return [UNKNOWN if word in words else arc for word, arc in enumerate(arcs)]


def root_relation(relations: Sequence[str]) -> str | None:
    """The relation that marks the root, in treebanks that have one."""
    return next((r for r in relations if r.lower() == "root" and len(relations) > 1), None)


class Fault(NamedTuple):
    """Words whose arcs no tree can have together, and why."""

    words: list[int]  # from 0
    reason: str


def faults(sentence: Sentence, root: str | None) -> list[Fault]:
    """Finds the arcs that contradict each other. Some tree agrees with all the others."""
    arcs, words = arcs_of(sentence), sentence.words

    def named(members: Sequence[int], joint: str) -> str:
        return joint.join(f"“{words[word]}”" for word in members)

    def may_be_root(arc: Arc) -> bool:
        return not arc.head and (root is None or arc.relation in (None, root))

    found = [
        Fault(members, f"The heads run in a circle: {named([*members, members[0]], ' → ')}.")
        for cycle in head_cycles([arc.head for arc in arcs])
        for members in [[word - 1 for word in cycle]]
    ]
    roots = [n for n, arc in enumerate(arcs) if arc.head == 0 or (root and arc.relation == root)]
    found += [
        Fault([n], f"Only the root has the relation {root}, and it has no other: “{words[n]}”.")
        for n in roots
        if not may_be_root(arcs[n])
    ]
    if len(roots := [n for n in roots if not arcs[n].head]) > 1:
        found.append(Fault(roots, f"A tree has one root, but {named(roots, ' and ')} are roots."))
    if arcs and not found and not any(map(may_be_root, arcs)):
        tops = [n for n, arc in enumerate(arcs) if arc.head is None]
        return [Fault(tops, f"No word can be the root: it would be {named(tops, ' or ')}.")]
    return found
