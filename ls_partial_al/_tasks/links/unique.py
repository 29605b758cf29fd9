"""Links that a source has at most one of, and answers that give it more."""

from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._tasks.base import Dispute
from ls_partial_al._tasks.links.graph import Edge, edges_of, with_edges
from ls_partial_al._tasks.links.rules import Rules


def unique_links(rules: Rules, sentence: Sentence) -> dict[tuple[Span, str], list[Edge]]:
    """The links with a unique label, by source and label. Each event is a source of its own."""
    found: dict[tuple[Span, str], list[Edge]] = {}
    for edge in edges_of(replace(sentence, links_complete=False)) if rules.unique else ():
        if edge.link and edge.link.label in rules.unique and rules.is_own(edge):
            found.setdefault((edge.source, edge.link.label), []).append(edge)
    return found


def dispute_of(rules: Rules, sentence: Sentence, stage: str) -> Dispute | None:
    """The dispute, if a source has a unique label twice. All those links are in it."""
    rivals = {
        key: edges
        for key, edges in unique_links(rules, sentence).items()
        if len({edge.target.extent for edge in edges}) > 1
    }
    if not rivals:
        return None

    def named(spans: Sequence[Span]) -> str:
        return " and ".join(f"“{sentence.text[span.start : span.end]}”" for span in spans)

    reasons, questions, disputed = [], {}, set()
    for (source, label), edges in rivals.items():
        targets = sorted((edge.target for edge in edges), key=lambda span: span.extent)
        reasons.append(f"{named([source])} can have only one {label}, but has {named(targets)}.")
        disputed.update(edges)
        for extents in ((source.extent, target.extent) for target in targets):
            questions[extents] = Question(
                stage, extents, candidates=(Candidate(label), Candidate(None))
            )
    # The other pairs get listed one by one, which would make a model's "no link" a person's.
    said = replace(sentence, links_complete=sentence.links_complete and not sentence.model_no_links)
    kept = [e for e in edges_of(said) if e not in disputed and (e.link or rules.is_own(e))]
    return Dispute(" ".join(reasons), tuple(questions.values()), with_edges(sentence, kept))
