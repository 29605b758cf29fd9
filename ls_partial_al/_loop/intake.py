"""Taking text and existing labels into a campaign."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ls_partial_al._errors import UserError, log
from ls_partial_al._loop.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._progress import Progress
from ls_partial_al._records.fingerprint import fingerprint
from ls_partial_al._records.request import Answer
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._tasks import check_labels, check_lengths
from ls_partial_al._tasks.base import answered_parts, is_complete

Use = Literal["pool", "answers", "dev"]


@dataclass
class Intake:
    """Counts of sentences."""

    added: int = 0
    # Of those added: texts that the campaign had, and will ask about only once.
    repeats: int = 0
    already_there: int = 0
    answers: int = 0


def take_in(
    campaign: Campaign,
    sentences: Sequence[Sentence],
    use: Use,
    progress: Progress | None = None,
) -> Intake:
    """One file's sentences, all or none of them. Doing it again changes nothing."""
    task, stored = campaign.task, campaign.ledger.sentences
    check_lengths(task, sentences)
    if use != "pool":
        sentences = _checked_answers(campaign, sentences, use)
    intake = Intake()
    occurrences: Counter[tuple[str, object]] = Counter()
    with (
        campaign.ledger.transaction(),
        (progress or Progress()).bar("importing", len(sentences), "sentence") as advance,
    ):
        for sentence in sentences:
            is_new = add_text(campaign, sentence)
            # Labels for a text that is here already are about that copy; they are not another.
            identity = sentence.text, sentence.id if use == "pool" else None
            occurrences[identity] += 1
            wanted = use == "pool" or stored.count_copies(sentence.text) < occurrences[identity]
            if wanted and stored.add_copy(sentence, occurrences[identity]):
                intake.added += 1
                intake.repeats += not is_new
            else:
                intake.already_there += 1
            if use != "pool" and answered_parts(task, sentence):
                labels = replace(sentence, id=None, extra={}, columns=None)
                origin = f"import/{fingerprint('', [labels])[:32]}"
                if not campaign.ledger.answers.origins(origin):
                    intake.answers += campaign.submit(Answer(origin, labels, given_at=time.time()))
                file_as_answered(campaign, sentence, as_dev=use == "dev")
            advance(1)
    return intake


def add_text(campaign: Campaign, sentence: Sentence) -> bool:
    """Whether a text is reserved for the dev set depends on the text alone, so on no selection."""
    seeded = f"{campaign.settings.training.seed}/{sentence.text}".encode()
    lot = int.from_bytes(hashlib.blake2b(seeded, digest_size=6).digest()) / 2**48
    reserved = lot < campaign.settings.rounds.dev_share
    added = campaign.ledger.sentences.add(sentence, lot, "reserved" if reserved else "pool")
    if not sentence.tokens:
        # It has its place in the corpus, but there is nothing to ask.
        campaign.ledger.sentences.take(sentence.text)
    return added


def file_as_answered(campaign: Campaign, answer: Sentence, as_dev: bool = False) -> None:
    """For an answer that no request asked for. A partial one leaves its text in the pool."""
    stored = campaign.ledger.sentences
    if as_dev or stored.role(answer.text) == "reserved":
        stored.set_role(answer.text, "dev" if as_dev else "pool")
    if as_dev or is_complete(campaign.task, answer):
        stored.take(answer.text)


def _checked_answers(campaign: Campaign, given: Sequence[Sentence], use: Use) -> list[Sentence]:
    task = campaign.task
    answers = [task.answers_only(sentence) for sentence in given]
    check_labels(task, answers, f"Correct it, or add it to the labels in {SETTINGS_FILE}.")
    if answers and not any(answered_parts(task, answer) for answer in answers):
        raise UserError(
            f"no sentence from here on has a person's label, so none can be imported as {use}.",
            f"Import plain text with --as pool. Labels must suit the task {task.schema.task}.",
            place=answers[0].place,
        )
    if use == "dev" and campaign.ledger.models.all():
        learnt = {sentence.text for sentence in campaign.knowledge().train}
        if moved := sum(answer.text in learnt for answer in answers):
            log.warning(
                "%d sentence(s) move from training to the dev set. "
                "The models so far have seen them, and will score too well.",
                moved,
            )
    for caveat in task.caveats(given):
        log.warning("%s", caveat)
    return answers
