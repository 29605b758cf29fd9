"""The simulated annotator. What it does with a sentence depends on the seed and the text alone."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._config.settings import FrontEnd
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._effort import PROFILES, editing, reading
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._research.simulation.oversights import overlooked
from ls_partial_al._research.simulation.plan import Conditions
from ls_partial_al._tasks.base import Prediction


class Annotator:
    """Answers requests from gold, with the errors, skips and acceptances of the conditions."""

    def __init__(
        self,
        campaign: Campaign,
        pool: Sequence[Sentence],
        conditions: Conditions,
        front_end: FrontEnd = "editor",
    ) -> None:
        self._campaign, self._conditions = campaign, conditions
        self.profile = PROFILES[front_end]
        # Copies of a text are asked once, and answered from the first.
        self.gold = {sentence.text: sentence for sentence in reversed(pool)}

    def notice(self, predictions: Sequence[Prediction]) -> None:
        """Keeps the guesses that it is going to accept: their model may be gone by then."""
        for guess in (prediction.sentence for prediction in predictions):
            if self._rng("accept", guess).random() < self._conditions.accept_rate:
                believed = sentence_to_json(_as_answer(guess))
                self._campaign.ledger.notes.set(f"accepted/{guess.text}", believed)

    def answer(self, last_round: int, seconds_left: float = math.inf) -> None:
        """Answers the open requests of the rounds up to that one, and all follow-ups.

        It takes up no request once that many modelled seconds are spent.
        """
        campaign = self._campaign
        # All or none, or a run that was killed here would choose its second stage on half a round.
        with campaign.ledger.transaction():
            for request in campaign.open_requests():
                if seconds_left > 0 and (request.round <= last_round or request.is_follow_up):
                    said, actions = self._said(request), reading(request)
                    if said:
                        actions += editing(campaign.task, self.profile, request, said)
                    campaign.submit(Answer(f"gold/{request.key}", said), request)
                    seconds_left -= self.profile.price(actions)

    def _said(self, request: Request) -> Sentence | None:
        if self._rng("skip", request.sentence).random() < self._conditions.skip_rate:
            return None
        return self._campaign.task.reveal(self._belief(request), request)[0]

    def _belief(self, request: Request) -> Sentence:
        gold = self.gold[request.sentence.text]
        accepted = self._campaign.ledger.notes.get(f"accepted/{gold.text}")
        # A sentence that is asked from blank comes with no guess.
        if accepted and request.mode != "blank":
            return sentence_from_json(accepted)
        if rate := self._conditions.error_rate:
            gold = mistaken(gold, self._campaign.task.schema, rate, self._rng("err", gold))
        if request.mode == "correct" and (rate := self._conditions.overlook_rate):
            gold = overlooked(gold, request, rate, self._rng("overlook", gold))
        return gold

    def _rng(self, what: str, sentence: Sentence) -> random.Random:
        return random.Random(f"{self._campaign.settings.training.seed}/{what}/{sentence.text}")


def _as_answer(guess: Sentence) -> Sentence:
    return replace(
        guess,
        spans=guess.spans
        and tuple(replace(s, source="human", confidence=None) for s in guess.spans),
        links=guess.links
        and tuple(replace(x, source="human", confidence=None) for x in guess.links),
        model_tokens=frozenset(),
        model_no_links=False,
        head_sources=None,
    )
