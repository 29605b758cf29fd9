"""What we put before an annotator, and what comes back."""

from dataclasses import dataclass
from typing import Literal

from ls_partial_al._records.sentence import Extent, Sentence

Purpose = Literal["random", "dev", "search", "selected"]


@dataclass(frozen=True, slots=True)
class Question:
    stage: str
    # The text asked about: one mention, or the two ends of a link.
    extents: tuple[Extent, ...]
    spot_check: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """One sentence to read. Its model-made labels are the pre-fills."""

    sentence: Sentence
    purpose: Purpose
    labels: tuple[str, ...]
    # None asks for the whole structure.
    questions: tuple[Question, ...] | None = None
    # Both are given by the ledger.
    key: str = ""
    round: int = 0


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
