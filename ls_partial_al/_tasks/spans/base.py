"""What the stages of flat and of nested mentions share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._data.request import Candidate, Question
from ls_partial_al._data.sentence import Extent, Sentence, Span, in_text_order, overlap
from ls_partial_al._tasks.base import Allowed, Items, Stage

# The value of a part that belongs to no mention.
OUTSIDE = 0
# The labels that a question offers.
CANDIDATES = 3


class MentionFinder(Stage):
    """A stage that finds labelled stretches of a sentence."""

    name = "spans"
    item_kind = "mention"

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels

    @abstractmethod
    def require_mention(self, allowed: Allowed, known: Sentence, extent: Extent) -> None:
        """Narrows `allowed` to say that a mention is there, though not of which label."""

    @abstractmethod
    def parts_of(self, sentence: Sentence, extent: Extent) -> Sequence[int]:
        """The parts that a mention on this text rests on."""

    def items(self, sentence: Sentence) -> Items:
        """The mentions."""
        return {(span.extent,): Candidate(span.label) for span in sentence.spans or ()}

    def collide(self, one: Question, other: Question) -> bool:
        """Whether both questions are on words, and these overlap."""
        return len(other.extents) == 1 and overlap(one.extents[0], other.extents[0])


def completed(sentence: Sentence, spans: Sequence[Span], outside: Sequence[bool]) -> Sentence:
    """The sentence with these spans and nothing unknown. `outside` marks the tokens in none."""
    unknown = range(len(outside)) if sentence.spans is None else sentence.unknown_tokens
    return replace(
        sentence,
        spans=in_text_order(spans),
        unknown_tokens=frozenset(),
        model_tokens=frozenset(n for n in (*unknown, *sentence.model_tokens) if outside[n]),
        labels_seen=None,
    )
