"""A trained model, for Python programs."""

from collections.abc import Iterable
from itertools import chain, islice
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

    def annotate(
        self, texts: Iterable[str | dict[str, Any]], *, documents: bool = False
    ) -> list[dict[str, Any]]:
        """Labels texts, and returns one record of the `jsonl` format for each, in order.

        A text is a string, or such a record, whose tokens and labels are then kept. It is one
        sentence, or with `documents` a whole document, which is read sentence by sentence. All
        offsets count from the start of the text, and `sentence_offsets` lists the sentences'.
        """
        from ls_partial_al._api.documents import joined, sentences_in
        from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
        from ls_partial_al._tasks import check_labels, check_lengths

        if isinstance(texts, str | dict):
            raise UserError("`annotate` takes a list of texts.", "Write annotate([text]).")
        given = [
            sentence_from_json({"text": text} if isinstance(text, str) else text, f"texts[{n}]")
            for n, text in enumerate(texts)
        ]
        check_labels(self._model.task, given, "Remove it, or use a model that has it.")
        language = self._model.settings.language
        by_text = [sentences_in(text, language) if documents else [text] for text in given]
        sentences = list(chain.from_iterable(by_text))
        check_lengths(self._model.task, sentences)
        labelled = (prediction.sentence for prediction in self._model.predict(sentences))
        if not documents:
            return list(map(sentence_to_json, labelled))
        return [
            sentence_to_json(joined(document, own, list(islice(labelled, len(own)))))
            for document, own in zip(given, by_text, strict=True)
        ]


def load(path: str | PathLike[str], device: str = "auto") -> LoadedModel:
    """Loads the model in a folder that `train` wrote, or a campaign's best.

    >>> from ls_partial_al import load
    >>> [record["text"] for record in load("model").annotate(["Ada left Oslo."])]
    ['Ada left Oslo.']
    >>> [document] = load("model").annotate(["Ada left Oslo. Bo stayed."], documents=True)
    >>> document["sentence_offsets"]
    [[0, 14], [15, 25]]
    """
    return LoadedModel(Path(path).expanduser(), device)
