"""Reads one of Label Studio's annotations, and stores it as an answer."""

import json
from dataclasses import replace
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.dev_reserve import adopt
from ls_partial_al._campaign.follow_ups import ask_about_slips
from ls_partial_al._campaign.intake import file_as_answered
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.label_studio.tasks import is_copied_prediction
from ls_partial_al._labelstudio.connection import KEY_FIELD
from ls_partial_al._labelstudio.references import is_reference
from ls_partial_al._labelstudio.retired_labels import in_todays_names
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.tasks import request_shown_by
from ls_partial_al._labelstudio.watcher import blank_answer, note_name


class AnnotationReader:
    """Turns annotations of the project with the questions into the campaign's answers."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._screen = campaign, make_screen(campaign.settings.schema)

    def store(
        self, origin: str, annotation: dict[str, Any], data: dict[str, Any], from_ours: bool
    ) -> None:
        """Stores an annotation, and asks again about its slips."""
        if is_copied_prediction(annotation):
            raise UserError(
                "its prediction was turned into an annotation in bulk, which is no answer.",
                "Delete the annotation, and the sentence is back in the queue.",
            )
        campaign, result = self._campaign, annotation["result"] or []
        had_questions = self._screen.had_questions(result)
        by_text_too = had_questions and self._screen.goes_by_text
        request = request_shown_by(campaign.ledger, data, by_text_too)
        skipped = bool(annotation["was_cancelled"])
        if skipped and not request:
            campaign.retract(origin)
            return
        sentence = again = None
        if not skipped:
            shown = request or self._adopt(data, had_questions)
            renamed = in_todays_names(result, campaign.task.schema, campaign.ledger.label_changes())
            reading = self._screen.reading(renamed, shown, from_ours)
            sentence, again = reading.answer, reading.again
        # Only if set, so that the answers stored before the flag was read still match.
        flag = {"ground_truth": True} if annotation.get("ground_truth") else {}
        raw = json.dumps({"result": result, "was_cancelled": skipped} | flag, sort_keys=True)
        answer = replace(blank_answer(origin, annotation), sentence=sentence, raw=raw)
        if not campaign.submit(answer, request):
            return
        note_name(campaign.ledger, annotation)
        if sentence and not request:
            file_as_answered(campaign, sentence)
        if again:
            log.info("A sentence is asked again. %s", again.reason)
            ask_about_slips(campaign, again, shown)

    def _adopt(self, data: dict[str, Any], had_questions: bool) -> Request:
        """Makes a request, in full, for a task that someone added in Label Studio."""
        text = data.get("text")
        if had_questions or KEY_FIELD in data or not self._screen.goes_by_text:
            raise UserError(
                "it has an annotation, but its text or its questions are not this campaign's.",
                "Undo any edit of its text, or delete the task. Its annotation is not used.",
            )
        if not isinstance(text, str) or not text.strip() or is_reference(text):
            raise UserError(
                "it has an annotation, but its `text` is empty or a link to a file.",
                "Import the text itself with `ls-partial-al import`, and delete the task.",
            )
        sentence = self._campaign.ledger.texts.find(text) or Sentence(text, tokenize(text))
        adopt(self._campaign, sentence)
        return Request(sentence, "random", self._campaign.task.schema.all_labels)
