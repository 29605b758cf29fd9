"""What every screen offers: a label config, a request as a task, an annotation as edits."""

from abc import ABC, abstractmethod
from typing import Any

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import Edits
from ls_partial_al._edits.reading import Reading
from ls_partial_al._labelstudio.screens.controls import REVISION, Result


class Screen(ABC):
    """Translates between Label Studio and one kind of task. `_edits` says what the edits mean."""

    # Whether an annotation can be read without the very request that it answers. Rows cannot.
    goes_by_text = False

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @abstractmethod
    def label_config(self) -> str:
        """Makes the project's labeling interface, as XML."""

    @abstractmethod
    def is_own(self, label_config: str) -> bool:
        """Whether a config is one that we generated, for whatever labels."""

    def is_current(self, label_config: str) -> bool:
        """Whether a config is this release's. An older one works, but prevents fewer slips."""
        return REVISION in label_config

    @abstractmethod
    def missing_labels(self, label_config: str) -> list[str]:
        """Lists the campaign's labels that a config of ours does not offer."""

    def lack(self, label_config: str) -> str | None:
        """Says what a config would need to show this campaign's questions, if anything."""
        if not self.is_own(label_config):
            return "the controls that show questions"
        missing = self.missing_labels(label_config)
        return f"the label(s) {', '.join(missing)}" if missing else None

    @abstractmethod
    def data(self, request: Request) -> dict[str, Any]:
        """Makes the fields of the task that shows a request."""

    @abstractmethod
    def result(self, request: Request) -> Result:
        """Makes the pre-fills and questions, as a prediction's result."""

    @abstractmethod
    def had_questions(self, result: Result) -> bool:
        """Whether an annotation was made on a screen with questions."""

    @abstractmethod
    def edits(self, result: Result, request: Request, from_prediction: bool) -> Edits:
        """Translates an annotation's result. `from_prediction`: it began as a copy of ours."""

    @abstractmethod
    def written(self, edits: Edits, request: Request) -> Result:
        """Makes the result of an annotation with these edits: the reverse of `edits`."""

    def reading(self, result: Result, request: Request, from_prediction: bool) -> Reading:
        """Reads what the annotator said, and what has to be asked again."""
        return read_edits(self._schema, request, self.edits(result, request, from_prediction))
