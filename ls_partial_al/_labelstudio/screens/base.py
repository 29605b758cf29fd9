"""What every screen offers: a label config, a request as a task, an annotation as an answer."""

from typing import Any, Protocol

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._labelstudio.screens.controls import REVISION, Result
from ls_partial_al._labelstudio.screens.reading import Reading


class Screen(Protocol):
    # Whether an annotation can be read without the very request that it answers. Rows cannot.
    goes_by_text: bool

    def label_config(self) -> str: ...

    def is_own(self, label_config: str) -> bool:
        """Whether a config is one that we generated, for whatever labels."""

    def is_current(self, label_config: str) -> bool:
        """False for an older release's config. It still works, but guards against fewer slips."""
        return REVISION in label_config

    def lack(self, label_config: str) -> str | None:
        """What a config would need to show this campaign's questions."""

    def data(self, request: Request) -> dict[str, Any]:
        """The fields of the task that shows a request."""

    def result(self, request: Request) -> Result:
        """The pre-fills and questions, as a prediction's result."""

    def had_questions(self, result: Result) -> bool:
        """Whether an annotation was made on a screen with questions."""

    def reading(self, result: Result, request: Request, from_prediction: bool) -> Reading:
        """What the annotator said, found by comparing with what the request showed."""

    def read(self, result: Result, request: Request, from_prediction: bool) -> Sentence:
        """The reading's answer alone."""
        return self.reading(result, request, from_prediction).answer
