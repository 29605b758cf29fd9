"""Taking text and existing labels into a campaign."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Literal

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.pass_through import keep_unlearnt
from ls_partial_al._data.document import place_of
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence, token_batches
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.io.scratch import Tally
from ls_partial_al._formats.other_annotations import versions_of
from ls_partial_al._progress import Progress
from ls_partial_al._tasks import check_labels, check_lengths
from ls_partial_al._tasks.base import answered_parts, is_complete

Use = Literal["pool", "answers", "dev"]
_BATCH_TOKENS = 5000


@dataclass
class ImportCounts:
    """Counts of sentences."""

    added: int = 0
    # Of those added: texts that the campaign had, and will ask about only once.
    repeats: int = 0
    already_there: int = 0
    answers: int = 0
    # Whether sentences that went into the pool had labels.
    labels_ignored: bool = False


def import_sentences(
    campaign: Campaign,
    sentences: Iterable[Sentence],
    use: Use,
    progress: Progress | None = None,
    *,
    annotator: str | None = None,
    given_at: float | None = None,
) -> ImportCounts:
    """One file's sentences, all or none of them. Doing it again changes nothing.

    Its answers date from `given_at`, or from now. Where two disagree, the later wins.
    """
    intake, occurrences = ImportCounts(), Tally()
    checks = None if use == "pool" else _AnswerChecks(campaign, use)
    total = len(sentences) if isinstance(sentences, Sized) else 0
    with (
        campaign.ledger.transaction(),
        (progress or Progress()).bar("importing", total, "sentence") as advance,
    ):
        for batch in token_batches(sentences, _BATCH_TOKENS, lambda sentence: sentence):
            check_lengths(campaign.task, batch)
            if not checks and not intake.labels_ignored:
                intake.labels_ignored = bool(campaign.task.label_counts(batch))
            for sentence in batch:
                # Where annotators differ, each answer is kept, and the one that counts comes last.
                versions = versions_of(sentence)
                _check_storable(sentence)
                _add_copy(campaign, versions[-1], use, occurrences, intake)
                if checks:
                    answers = checks.answers_in(versions)
                    intake.answers += _add_answers(campaign, answers, use, annotator, given_at)
                    keep_unlearnt(campaign, versions[-1])
            if checks:
                checks.count_caveats(batch)
            if total:
                advance(len(batch))
        if checks:
            checks.finish()
    return intake


def _check_storable(sentence: Sentence) -> None:
    """JSON can spell half of a character in the user's own fields, but SQLite cannot store it."""
    extras = [sentence.extra, *(span.extra for span in sentence.spans or ())]
    extras += (link.extra for link in sentence.links or ())
    try:
        if any(extras):
            json.dumps(extras, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        half = ord(error.object[error.start])
        cause = f"a field holds \\u{half:x}, half of a character such as an emoji."
        raise UserError(cause, "Replace it with \\ufffd.", place=sentence.place) from None


def _add_copy(
    campaign: Campaign, sentence: Sentence, use: Use, occurrences: Tally, intake: ImportCounts
) -> None:
    stored = campaign.ledger.sentences
    is_new = add_text(campaign, sentence)
    # Labels for a text that is here already are about that copy; they are not another.
    # But a document needs each of its sentences, even one that another document has too.
    by_id = use == "pool" or place_of(sentence) is not None
    occurrence = occurrences.add(f"{sentence.id if by_id else None!r}/{sentence.text}")
    wanted = by_id or stored.count_copies(sentence.text) < occurrence
    if wanted and stored.add_copy(sentence, occurrence):
        intake.added += 1
        intake.repeats += not is_new
    else:
        intake.already_there += 1


def _add_answers(
    campaign: Campaign,
    answers: Sequence[Sentence],
    use: Use,
    annotator: str | None,
    given_at: float | None,
) -> int:
    versions = [replace(answer, id=None, extra={}, columns=None) for answer in answers]
    added = 0
    for number, labels in enumerate(versions):
        # Rivals are known by their rank too, so that a new one cannot outrank an older winner.
        rank = f"/{number}" if len(versions) > 1 else ""
        origin = f"import/{fingerprint('', versions)[:32]}{rank}"
        if not campaign.ledger.answers.origins(origin):
            when = time.time() if given_at is None else given_at
            added += campaign.submit(Answer(origin, labels, annotator=annotator, given_at=when))
        file_as_answered(campaign, labels, as_dev=use == "dev")
    return added


def add_text(campaign: Campaign, sentence: Sentence) -> bool:
    """Whether a text is reserved for the dev set depends on the text alone, so on no selection."""
    seeded = f"{campaign.settings.training.seed}/{sentence.text}".encode()
    random_key = int.from_bytes(hashlib.blake2b(seeded, digest_size=6).digest()) / 2**48
    reserved = random_key < campaign.settings.rounds.dev_share
    added = campaign.ledger.sentences.add(sentence, random_key, "reserved" if reserved else "pool")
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


class _AnswerChecks:
    """Checks a file's labels as they come, and warns once for them all."""

    def __init__(self, campaign: Campaign, use: Use) -> None:
        self._task, self._use = campaign.task, use
        moves = use == "dev" and campaign.ledger.models.all()
        self._learnt = {s.text for s in campaign.knowledge().train} if moves else set()
        self._moved = 0
        self._first: Sentence | None = None
        self._caveats = Counter[str]()
        self._first_cases: dict[str, str] = {}
        self._any_answered = False

    def answers_in(self, given: Sequence[Sentence]) -> list[Sentence]:
        answers = [self._task.answers_only(sentence) for sentence in given]
        check_labels(
            self._task, answers, f"Correct it, or add it to the labels in {SETTINGS_FILE}."
        )
        self._first = self._first or answers[0]
        self._moved += sum(answer.text in self._learnt for answer in answers[-1:])
        answered = [answer for answer in answers if answered_parts(self._task, answer)]
        self._any_answered |= bool(answered)
        return answered

    def count_caveats(self, given: Sequence[Sentence]) -> None:
        for caveat in self._task.caveats(given):
            # As `count_cases` words it.
            count, _, rest = caveat.partition(" ")
            what = rest.partition(" (first: ")[0]
            self._caveats[what] += int(count)
            self._first_cases.setdefault(what, rest)

    def finish(self) -> None:
        if self._first and not self._any_answered:
            raise UserError(
                "no sentence from here on has a person's label, so none can be imported as "
                f"{self._use}.",
                "Import plain text with --as pool. Labels must suit the task "
                f"{self._task.schema.task}, and those whose source is `model` do not count.",
                place=self._first.place,
            )
        if self._moved:
            log.warning(
                "%d sentence(s) move from training to the dev set. "
                "The models so far have seen them, and will score too well.",
                self._moved,
            )
        for what, count in self._caveats.items():
            log.warning("%d %s", count, self._first_cases[what])
