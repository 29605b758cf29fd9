"""Has a language model guess a campaign's sentences. Nothing else waits for it."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.guidelines import INHERITED, Guidelines
from ls_partial_al._campaign.queue import drawn_at_random, selectable_roles
from ls_partial_al._data.sentence import Sentence, count_tokens, first_tokens
from ls_partial_al._errors import UserError
from ls_partial_al._llm.client import LanguageModel, Reply
from ls_partial_al._llm.prompt import examples, instructions, reply_format
from ls_partial_al._llm.replies import read_reply
from ls_partial_al._prefill.fitting import Fitter
from ls_partial_al._prefill.store import Guess, GuessStore
from ls_partial_al._progress import Progress

# So many calls in a row without a guess show that more would only cost money.
_MOST_FAILURES = 10


@dataclass
class Tally:
    """What a run has done so far."""

    guessed: int = 0
    calls: int = 0
    cached: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    # Sentences without a guess, and parts of the others' replies, by cause.
    failures: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)


def sentences_to_guess(campaign: Campaign, limit: int) -> list[Sentence]:
    """Some dev sentences, for an early score, and then those that will be asked first."""
    texts, dev = campaign.ledger.texts, [each.text for each in campaign.merger.dev()]
    dev += (
        request.sentence.text for request in campaign.open_requests() if request.purpose == "dev"
    )
    for_dev = list(filter(None, map(texts.find, dev)))
    lacking = campaign.settings.rounds.dev_tokens - count_tokens(for_dev)
    for_dev += first_tokens(texts.untaken(["reserved", "dev"]), lacking)
    pool = list(islice(drawn_at_random(campaign, selectable_roles(campaign)), limit))
    for_dev = for_dev[: max(limit // 3, limit - len(pool))]
    return list(dict.fromkeys([*for_dev, *pool[: limit - len(for_dev)]]))


class Guessing:
    """One run. Each guess is stored as it comes, so an interruption loses none."""

    def __init__(self, campaign: Campaign, model: LanguageModel) -> None:
        task = campaign.task
        if task.schema.task == "parse":
            remedy = "Run a parser, and import its output with --as guesses."
            raise UserError("a language model guesses entities, relations and events only.", remedy)
        self._model, self._schema, self._store = model, task.schema, GuessStore(campaign.folder)
        inherited = campaign.ledger.notes.get(INHERITED) or ""
        guidelines = f"{inherited}\n\n{Guidelines.of(campaign.folder).markdown}".strip()
        self._instructions = instructions(task.schema, guidelines)
        self._examples = examples(task, campaign.merger.answers().train)
        self.tally = Tally()
        self._fitter = Fitter(task, left_out=self.tally.left_out)

    def run(
        self, sentences: Sequence[Sentence], at_once: int, again: bool, progress: Progress
    ) -> None:
        """Guesses the sentences. With `again`, it takes no stored reply."""
        with progress.bar("guessing", len(sentences), "sentence") as advance:
            to_ask, in_a_row = [], 0
            for sentence in sentences:
                if not again and (text := self._store.reply_to(self._call(sentence))):
                    self.tally.cached += self._take(sentence, text)
                    advance(1)
                else:
                    to_ask.append(sentence)
            for sentence, reply in self._replies(to_ask, at_once):
                in_a_row = 0 if self._count(sentence, reply) else in_a_row + 1
                advance(1)
                if in_a_row >= _MOST_FAILURES:
                    break
        if in_a_row >= _MOST_FAILURES or (in_a_row and not self.tally.guessed):
            raise UserError(
                f"the last {in_a_row} calls to {self._model.url} gave no guess.",
                "The server has to offer structured output (`response_format` with a JSON schema). "
                "The same command goes on from here.",
            )

    def _replies(self, sentences: list[Sentence], at_once: int) -> Iterator[tuple[Sentence, Reply]]:
        """The replies as they come. A call starts only once another's reply has been taken."""
        waiting, running = iter(sentences), dict[Future[Reply], Sentence]()
        threads = ThreadPoolExecutor(at_once)
        try:
            while True:
                for sentence in islice(waiting, at_once - len(running)):
                    running[threads.submit(self._ask, sentence)] = sentence
                if not running:
                    return
                done = wait(running, return_when=FIRST_COMPLETED).done
                for call in sorted(done, key=lambda call: call.exception() is not None):
                    yield running.pop(call), call.result()
        finally:
            threads.shutdown(wait=False)

    def _ask(self, sentence: Sentence) -> Reply:
        first = {"role": "system", "content": self._instructions}
        last = {"role": "user", "content": sentence.text}
        return self._model.ask([first, *self._examples, last], reply_format(self._schema))

    def _count(self, sentence: Sentence, reply: Reply) -> bool:
        """Takes a new reply. False if it gives no guess, and so is to be asked for again."""
        self.tally.calls += 1
        self.tally.tokens_in += reply.tokens_in
        self.tally.tokens_out += reply.tokens_out
        if reply.text and self._take(sentence, reply.text):
            self._store.keep_reply(self._call(sentence), reply.text)
            return True
        self.tally.failures[reply.failure or "replies that are not the JSON asked for"] += 1
        return False

    def _take(self, sentence: Sentence, reply: str) -> bool:
        read = read_reply(self._schema, sentence, reply, self.tally.left_out)
        if guess := read and self._fitter.fitted(read, sentence):
            self._store.add([Guess(guess, self._model.name)])
            self.tally.guessed += 1
        return bool(guess)

    def _call(self, sentence: Sentence) -> str:
        """What a reply is stored under. Not the examples, which change with every answer."""
        return json.dumps([self._model.url, self._model.name, self._instructions, sentence.text])
