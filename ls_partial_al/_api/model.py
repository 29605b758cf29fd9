"""A trained model, for Python programs."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from ls_partial_al._errors import UserError


class LoadedModel:
    """A trained model, as `load` returns it."""

    def __init__(self, folder: Path, device: str) -> None:
        # Not at the top: every command imports this package, and most need no torch.
        from ls_partial_al._campaign.export import model_in
        from ls_partial_al._learning.store import load_model

        self._model = load_model(model_in(folder), device)

    def annotate(self, texts: Iterable[str | dict[str, Any]]) -> list[dict[str, Any]]:
        """Labels sentences, and returns one record of the `jsonl` format for each, in order.

        A sentence is a string, or such a record, whose tokens and labels are then kept.
        """
        from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
        from ls_partial_al._tasks import check_labels, check_lengths

        if isinstance(texts, str | dict):
            raise UserError("`annotate` takes a list of sentences.", "Write annotate([text]).")
        sentences = [
            sentence_from_json({"text": text} if isinstance(text, str) else text, f"texts[{n}]")
            for n, text in enumerate(texts)
        ]
        check_labels(self._model.task, sentences, "Remove it, or use a model that has it.")
        check_lengths(self._model.task, sentences)
        return [sentence_to_json(each.sentence) for each in self._model.predict(sentences)]


def load(path: str | PathLike[str], device: str = "auto") -> LoadedModel:
    """Loads the model in a folder that `train` wrote, or a campaign's best.

    >>> from ls_partial_al import load
    >>> [record["text"] for record in load("model").annotate(["Ada left Oslo."])]
    ['Ada left Oslo.']
    """
    return LoadedModel(Path(path).expanduser(), device)
