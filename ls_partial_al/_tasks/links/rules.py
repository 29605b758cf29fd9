"""Which pairs of mentions can have which links."""

from typing import Literal

from ls_partial_al._config.settings import LinkRule, Schema
from ls_partial_al._data.sentence import Sentence, Span, in_text_order
from ls_partial_al._tasks.links.graph import Edge, Pair, edges_of, place_of

Kind = Literal["entity", "trigger"]


class Rules:
    """A schema's rules for links, in the form that the stage and the scores ask for."""

    def __init__(self, schema: Schema) -> None:
        # A relation runs from an entity to an entity, an argument from a trigger to an entity.
        self.source_kind: Kind = "trigger" if schema.task == "events" else "entity"
        self.labels = schema.link_labels
        self.types: dict[Kind, tuple[str, ...]] = {"entity": schema.labels}
        if self.source_kind == "trigger":
            self.types["trigger"] = schema.trigger_labels
        # Every type of mention, with its kind.
        self.typed = [(kind, label) for kind, labels in self.types.items() for label in labels]
        self._rules, self.nested = schema.all_rules, schema.nested
        self.symmetric = {rule.label for rule in schema.link_rules if rule.symmetric}
        self.unique = {rule.label for rule in schema.link_rules if rule.unique}

    def is_own(self, edge: Edge) -> bool:
        """Whether the edge joins the kinds of mention that this task links."""
        return (edge.source.kind, edge.target.kind) == (self.source_kind, "entity")

    def permitted(self, source: Span, target: Span) -> list[str]:
        """The labels that this pair may have. A symmetric one runs from the earlier mention."""

        def joins(rule: LinkRule, one: Span, other: Span) -> bool:
            return (not rule.sources or one.label in rule.sources) and (
                not rule.targets or other.label in rule.targets
            )

        return [
            rule.label
            for rule in self._rules
            if (
                source.extent < target.extent
                and (joins(rule, source, target) or joins(rule, target, source))
                if rule.symmetric
                else joins(rule, source, target)
            )
        ]

    def pairs(self, sentence: Sentence) -> list[tuple[Span, Span]]:
        """The pairs that could have a link: the parts of the links' stage."""
        known = [s for s in sentence.spans or () if s.label in self.types.get(s.kind, ())]
        mentions = in_text_order({place_of(span): span for span in reversed(known)}.values())
        return [
            (source, target)
            for source in mentions
            for target in mentions
            if source is not target and self.is_own(Edge(source, target, None))
            if self.permitted(source, target)
        ]

    def turned(self, edge: Edge) -> Edge:
        """A symmetric link as it runs from its earlier mention."""
        is_symmetric = edge.link and edge.link.label in self.symmetric
        if is_symmetric and edge.target.extent < edge.source.extent:
            return Edge(edge.target, edge.source, edge.link)
        return edge

    def answers(self, sentence: Sentence) -> dict[Pair, str | None]:
        """Each known pair's label, or None for no link. Of several labels, the first."""
        edges = [self.turned(edge) for edge in edges_of(sentence)]
        # A symmetric link also answers its pair read backwards.
        backwards = [e.pair[::-1] for e in edges if e.link and e.link.label in self.symmetric]
        known: dict[Pair, str | None] = dict.fromkeys(backwards)
        known |= {edge.pair: None for edge in edges if not edge.link}
        return known | {edge.pair: edge.link.label for edge in reversed(edges) if edge.link}
