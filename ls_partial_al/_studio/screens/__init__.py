"""How each task looks in Label Studio, and what an annotation on that screen means."""

from collections.abc import Callable
from typing import Any, Protocol

from ls_partial_al._records.request import Request
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._settings import Schema
from ls_partial_al._studio.screens.controls import Result
from ls_partial_al._studio.screens.links import LinkScreen
from ls_partial_al._studio.screens.spans import SpanScreen
from ls_partial_al._studio.screens.trees import TreeScreen


class Screen(Protocol):
    # Whether an annotation can be read without the very request that it answers. Rows cannot.
    goes_by_text: bool

    def label_config(self) -> str: ...

    def is_own(self, label_config: str) -> bool:
        """Whether a config is one that we generated, for whatever labels."""

    def lack(self, label_config: str) -> str | None:
        """What a config would need to show this campaign's questions."""

    def data(self, request: Request) -> dict[str, Any]:
        """The fields of the task that shows a request."""

    def result(self, request: Request) -> Result:
        """The pre-fills and questions, as a prediction's result."""

    def had_questions(self, result: Result) -> bool:
        """Whether an annotation was made on a screen with questions."""

    def read(self, result: Result, request: Request, from_prediction: bool) -> Sentence:
        """What the annotator said, found by comparing with what the request showed."""


_SCREENS: dict[str, Callable[[Schema], Screen]] = {
    "ner": SpanScreen,
    "parse": TreeScreen,
    "relations": LinkScreen,
    "events": LinkScreen,
}


def make_screen(schema: Schema) -> Screen:
    return _SCREENS[schema.task](schema)
