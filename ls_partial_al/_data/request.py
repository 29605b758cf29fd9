"""What we put before an annotator, and what comes back."""

from dataclasses import dataclass
from typing import Literal

from ls_partial_al._data.sentence import Extent, Sentence

# `second` asks for the links of new mentions; `again` about slips and contradictions.
Purpose = Literal[
    "random", "dev", "search", "selected", "second", "again", "review", "audit", "second look"
]
# Answer some questions; correct a guess of the whole structure; or label it all from nothing.
Mode = Literal["questions", "correct", "blank"]
# The round of an audit's requests. Their answers are kept, but no model and no export sees them.
AUDIT_ROUND = -1
# A request about a slip has a longer key, which begins with that of the first request.
KEY_LENGTH = 16


@dataclass(frozen=True, slots=True)
class Candidate:
    """An answer that is one key away: a relation with its head, or a mention's or link's label."""

    # None is "no mention" or "no link".
    label: str | None
    head: int | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked about one mention, one word or one pair."""

    stage: str
    # The text asked about: one mention, one word, or the two ends of a link.
    extents: tuple[Extent, ...]
    spot_check: bool = False
    candidates: tuple[Candidate, ...] = ()
    # What the model's best structure has here, if a model asked.
    guess: Candidate | None = None
    # By how much the guess led, so that the answer can show how often such a guess is wrong.
    margin: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    """One sentence to read. Its model-made labels are the pre-fills."""

    sentence: Sentence
    purpose: Purpose
    labels: tuple[str, ...]
    mode: Mode = "blank"
    # Only in the mode `questions`.
    questions: tuple[Question, ...] = ()
    # Both are given by the ledger.
    key: str = ""
    round: int = 0
    # Which of how many requests this is, where a sentence's questions fill several screens.
    page: tuple[int, int] = (1, 1)
    # Why it is asked again, for the annotator.
    reason: str | None = None
    # Marked as doubtful. In the mode `correct`, the parts that would have been questions; in
    # the mode `questions`, those for which Label Studio's screen has no row left.
    uncertain: tuple[Question, ...] = ()
    # Guesses that the screen does not point out, though a whole answer tests them.
    unmarked: tuple[Question, ...] = ()
    # The other system whose labels are the pre-fills, if they are not our model's.
    prefilled_by: str | None = None

    @property
    def asked(self) -> tuple[Question, ...]:
        """All that the screen points out."""
        return (*self.questions, *self.uncertain)

    @property
    def tests(self) -> tuple[Question, ...]:
        """All the guesses that an answer tests."""
        return (*self.asked, *self.unmarked)

    @property
    def in_full(self) -> bool:
        """Whether the whole structure is asked for."""
        return self.mode != "questions"

    @property
    def is_follow_up(self) -> bool:
        """Whether it arose from an answer just given, and so should come next."""
        return self.purpose in ("second", "again") or len(self.key) > KEY_LENGTH


@dataclass(frozen=True, slots=True)
class Answer:
    """All that one person said of one sentence, and nothing that a model guessed."""

    # Names the annotation. A later answer of the same origin replaces this one.
    origin: str
    # None is a skip.
    sentence: Sentence | None
    request_key: str | None = None
    annotator: str | None = None
    # When it was given, in seconds since 1970, and how long it took.
    given_at: float = 0.0
    seconds: float | None = None
    # The annotation as it came, in JSON, so that nothing depends on our reading of it.
    raw: str | None = None
