"""The simulated annotator of relations and events."""

from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._tasks.base import Cost
from ls_partial_al._tasks.links.graph import edges_of, pair_of, place_of, repaired, with_edges
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.spans.task import covered, known_tokens, partly_known, with_whole_mentions


def ends_of(question: Question, shown: Sentence, rules: Rules) -> tuple[Span, Span]:
    """The two mentions that a question on a link is about."""
    by_place = {place_of(span): span for span in reversed(shown.spans or ())}
    source, target = question.extents
    return by_place[source, rules.source_kind], by_place[target, "entity"]


def reveal_links(rules: Rules, gold: Sentence, request: Request) -> tuple[Sentence, Cost]:
    """A faultless answer to the request, and its cost. `gold` holds only the task's labels."""
    mentions = gold.spans or ()
    if request.in_full:
        entities = sum(span.kind == "entity" for span in mentions)
        per_entity = len(mentions) - entities if rules.source_kind == "trigger" else 2
        return gold, Cost(per_entity * entities, len(gold.tokens) + len(rules.pairs(gold)))

    on_words = [q.extents[0] for q in request.asked if len(q.extents) == 1]
    on_pairs = [ends_of(q, request.sentence, rules) for q in request.asked if len(q.extents) > 1]
    shown = request.sentence.spans or ()
    repairs = {end: repaired(end, mentions, gold, shown) for ends in on_pairs for end in ends}
    changed = [
        mention
        for end, mention in repairs.items()
        if mention and (mention.extent, mention.label) != (end.extent, end.label)
    ]
    # Nested boxes that overlap are answered together.
    grouped = shown if rules.nested else ()
    tokens = with_whole_mentions(
        gold, {n for extent in on_words for n in gold.tokens_in(extent)}, grouped
    )
    cost = Cost(len(on_pairs) + len(changed), len(on_pairs) + len(tokens | covered(gold, changed)))

    tokens = with_whole_mentions(
        gold, tokens | covered(gold, filter(None, repairs.values())), grouped
    )
    touched = [span for span in mentions if tokens >= covered(gold, [span])]
    # A pair with an end that is no mention has no gold label, and goes unanswered.
    asked = {
        pair_of(source, target)
        for ends in on_pairs
        if (source := repairs[ends[0]]) and (target := repairs[ends[1]])
    }
    edges = [
        edge
        for edge in edges_of(gold)
        if edge.pair in asked
        or (edge.link and edge.link.label in rules.symmetric and edge.pair[::-1] in asked)
    ]
    return with_edges(partly_known(gold, touched, tokens & known_tokens(gold)), edges), cost
