"""The demo's model-labelled answers: they are learnt like a person's, but export as a model's."""

from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.sentence import Sentence, Source

# Their annotator in the ledger.
STAND_IN = "the demo's language model"


class StandIns:
    """Marks the demo's labels as a model's, for an export."""

    def __init__(self, campaign: Campaign) -> None:
        answers = campaign.ledger.answers
        standing = answers.current(answers.last_id())
        # By the text of each: what people have said of it since, as in a review.
        self._by_people: dict[str, list[Sentence]] = {
            given.sentence.text: [] for given in standing if given.author == STAND_IN
        }
        for given in standing if self._by_people else ():
            if given.author != STAND_IN and (said := given.sentence).text in self._by_people:
                self._by_people[said.text].append(campaign.task.answers_only(said))

    def marked(self, sentence: Sentence) -> Sentence:
        """The sentence with `model` as the source of all that no person has said too."""
        if (said := self._by_people.get(sentence.text)) is None:
            return sentence
        if sentence.heads:
            return _marked_tree(sentence, said)
        return _marked_links(_marked_spans(sentence, said), said)


def _source(is_confirmed: bool) -> Source:
    return "human" if is_confirmed else "model"


def _marked_tree(sentence: Sentence, said: list[Sentence]) -> Sentence:
    confirmed = {arc for answer in said for arc in enumerate(answer.heads or ())}
    sources = tuple(
        None if head is None else _source((word, head) in confirmed)
        for word, head in enumerate(sentence.heads or ())
    )
    return replace(sentence, head_sources=sources)


def _marked_spans(sentence: Sentence, said: list[Sentence]) -> Sentence:
    if sentence.spans is None:
        return sentence
    confirmed = {(s.extent, s.label) for a in said for s in a.spans or () if s.source == "human"}
    spans = tuple(
        replace(span, source=_source((span.extent, span.label) in confirmed))
        for span in sentence.spans
    )
    read = [
        token
        for answer in said
        for n, token in enumerate(answer.tokens)
        if answer.spans is not None and n not in answer.unknown_tokens
    ]
    taken = (sentence.tokens_in(extent) for extent in (*read, *(span.extent for span in spans)))
    outside = frozenset(range(len(sentence.tokens))).difference(sentence.unknown_tokens, *taken)
    return replace(sentence, spans=spans, model_tokens=outside)


def _marked_links(sentence: Sentence, said: list[Sentence]) -> Sentence:
    if sentence.links is None:
        return sentence
    confirmed = {link for answer in said for link in _by_extents(answer)}
    links = tuple(
        replace(link, source=_source(described in confirmed))
        for link, described in zip(sentence.links, _by_extents(sentence), strict=True)
    )
    return replace(sentence, links=links, model_no_links=sentence.links_complete)


def _by_extents(sentence: Sentence) -> list[object]:
    extents = {span.id: span.extent for span in sentence.spans or ()}
    return [(extents[k.from_id], extents[k.to_id], k.label) for k in sentence.links or ()]
