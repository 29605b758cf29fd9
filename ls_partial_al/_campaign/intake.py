"""Imports text and existing labels into a campaign: all is checked first, and then written."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.dev_reserve import add_document, add_text
from ls_partial_al._campaign.few_labels import warn_of_few_labels
from ls_partial_al._campaign.forgetting import is_forgotten
from ls_partial_al._campaign.pass_through import keep_unlearnt
from ls_partial_al._campaign.short_steps import in_short_steps
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._campaign.triggers import with_triggers
from ls_partial_al._data.document import (
    UNNAMED,
    Document,
    document_id,
    documents_in,
    place_of,
    uid_of,
)
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.io.scratch import Spool, Tally
from ls_partial_al._formats.other_annotations import (
    authors_of,
    versions_of,
    with_authors,
    with_rivals,
)
from ls_partial_al._progress import Progress
from ls_partial_al._tasks import check_labels, check_lengths, suggest_nested
from ls_partial_al._tasks.base import answered_parts, count_caveats, is_complete

Use = Literal["pool", "answers", "dev"]
# A smaller file is written before a progress bar would be of use.
_QUIET_SENTENCES = 5000


@dataclass
class ImportCounts:
    """What became of a file's sentences."""

    added: int = 0
    # Of those added: texts that the campaign had, and will ask about only once.
    repeats: int = 0
    already_there: int = 0
    answers: int = 0
    guesses: int = 0
    # Left out, since they are of a document that was forgotten.
    forgotten: int = 0
    # Whether sentences that went into the pool had labels.
    labels_ignored: bool = False


def import_sentences(
    campaign: Campaign,
    sentences: Iterable[Sentence],
    use: Use,
    *,
    annotator: str | None = None,
    given_at: float | None = None,
) -> ImportCounts:
    """Imports one file's sentences, or none if one is faulty. Doing it again changes nothing.

    Its answers date from `given_at`, or from now.
    """
    return Import(campaign, sentences, use, annotator, given_at).write(Progress())


class Import:
    """One file's sentences, read and checked. The campaign is unchanged until `write`."""

    def __init__(
        self,
        campaign: Campaign,
        sentences: Iterable[Sentence],
        use: Use,
        annotator: str | None = None,
        given_at: float | None = None,
    ) -> None:
        self._campaign, self._use = campaign, use
        self._annotator, self._given_at = annotator, given_at
        self._counts, self._occurrences, self._total = ImportCounts(), Tally(), 0
        self._sentences = Spool(self._checked(sentences))
        if use != "pool":
            self._check_answers()

    def write(self, progress: Progress) -> ImportCounts:
        """Adds the sentences, a few documents at a time, while the campaign goes on."""
        campaign, total = self._campaign, self._total if self._total > _QUIET_SENTENCES else 0

        def add(document: Document) -> None:
            number = add_document(campaign, document.name)
            for sentence in document.sentences:
                self._add(sentence, number)
            advance(len(document.sentences))

        with (
            process_lock(campaign.folder, "import"),
            progress.bar("importing", total, "sentence") as advance,
        ):
            in_short_steps(campaign.folder, campaign.ledger, documents_in(self._sentences), add)
            campaign.merger.update()
        if forgotten := self._counts.forgotten:
            log.warning("%d sentence(s) are left out: their document was forgotten.", forgotten)
        return self._counts

    def _checked(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        task, ledger = self._campaign.task, self._campaign.ledger
        changes, any_forgotten = ledger.label_changes(), ledger.erasure.has_any()
        schema = changes.with_retired(task.schema)
        for sentence in sentences:
            if any_forgotten and is_forgotten(ledger, sentence):
                self._counts.forgotten += 1
                continue
            check_lengths(task, [sentence])
            _check_storable(sentence)
            versions = [with_triggers(version, schema) for version in versions_of(sentence)]
            if self._use != "pool":
                remedy = f"Correct it, or add it to the labels in {SETTINGS_FILE}."
                answers = (changes.sentence(task.answers_only(_typed(v))) for v in versions)
                check_labels(task, answers, remedy)
            elif not self._counts.labels_ignored:
                self._counts.labels_ignored = bool(task.label_counts([sentence]))
            self._total += 1
            yield with_rivals(versions)

    def _check_answers(self) -> None:
        """Refuses a file without a person's label, and warns of what training cannot use."""
        campaign, first = self._campaign, next(iter(self._sentences), None)
        if first and not any(map(self._answers_in, self._sentences)):
            raise UserError(
                "no sentence from here on has a person's label, so none can be imported as "
                f"{self._use}.",
                "Import plain text with --as pool. Labels must suit the task "
                f"{campaign.task.schema.task}, and those whose source is `model` do not count.",
                place=first.place,
            )
        warn_of_few_labels(campaign.task, self._sentences)
        if self._use == "dev" and campaign.ledger.models.all():
            learnt = {sentence.text for sentence in campaign.merger.answers().train}
            if moved := sum(sentence.text in learnt for sentence in self._sentences):
                log.warning(
                    "%d sentence(s) move from training to the dev set. "
                    "The models so far have seen them, and will score too well.",
                    moved,
                )
        for caveat in count_caveats(
            campaign.task, map(campaign.ledger.label_changes().sentence, self._sentences)
        ):
            log.warning("%s", caveat)
        remedy = "Make the campaign with `init --nested`, or set nested = true in campaign.toml."
        suggest_nested(campaign.task.schema, self._sentences, remedy)

    def _answers_in(self, sentence: Sentence) -> list[tuple[Sentence, list[str]]]:
        """Each annotation's labels, and its authors if known. The one that counts comes last."""
        task = self._campaign.task
        return [
            (replace(answer, id=None, extra={}, columns=None), list(authors_of(version)))
            for version in versions_of(sentence)
            if answered_parts(task, answer := task.answers_only(version))
        ]

    def _add(self, given: Sentence, document: int | None) -> None:
        campaign, counts, versions = self._campaign, self._counts, versions_of(given)
        sentence = with_authors(versions[-1], ())
        is_new_text = add_text(campaign, sentence, document)
        uid = self._uid_for(sentence)
        if campaign.ledger.sentences.add(sentence, uid, document):
            counts.added += 1
            counts.repeats += not is_new_text
        else:
            counts.already_there += 1
        if self._use != "pool":
            about = uid if document else None
            self._add_answers(self._answers_in(given), about)
            keep_unlearnt(campaign, versions, about)

    def _uid_for(self, sentence: Sentence) -> str:
        """Labels for a text that is here already are about that copy; they are not another.

        But a document needs each of its sentences, even one that another document has too.
        """
        stored, text, name = self._campaign.ledger.sentences, sentence.text, document_id(sentence)
        uid = uid_of(sentence, self._occurrences.add(uid_of(sentence)))
        if self._use == "pool" or place_of(sentence):
            return uid
        among_all, in_document = (self._occurrences.add(repr([text, *n])) for n in ([], [name]))
        if stored.find(text, uid):
            return uid
        if name and stored.nth_copy(text, 1, name):
            return stored.nth_copy(text, in_document, name) or uid
        return stored.nth_copy(text, among_all, name and UNNAMED) or uid

    def _add_answers(self, given: list[tuple[Sentence, list[str]]], uid: str | None) -> None:
        campaign, answers = self._campaign, self._campaign.ledger.answers
        versions = [labels for labels, _ in given]
        for number, (labels, authors) in enumerate(given):
            # Each is known by its rank too, so that a new one cannot outrank an older winner.
            rank = f"/{number}" if len(versions) > 1 else ""
            of_every_copy = f"import/{fingerprint('', versions)[:32]}{rank}"
            origin = f"{of_every_copy}/{uid}" if uid else of_every_copy
            if not any(map(answers.last_word, {origin, of_every_copy})):
                signed = answers.origins(f"{origin}/by/")
                wanted: dict[str, str | None] = {f"{origin}/by/{name}": name for name in authors}
                # The same labels without a name, as from another format, are no second answer.
                if not (wanted or signed):
                    wanted = {origin: self._annotator}
                for own in (own for own in wanted if own not in signed):
                    when = time.time() if self._given_at is None else self._given_at
                    answer = Answer(own, replace(labels, uid=uid), None, wanted[own], when)
                    self._counts.answers += campaign.submit(answer)
            file_as_answered(campaign, labels, as_dev=self._use == "dev")


def file_as_answered(campaign: Campaign, answer: Sentence, as_dev: bool = False) -> None:
    """Files the text of an answer that no request asked for. A partial one stays in the pool."""
    texts = campaign.ledger.texts
    if as_dev or texts.role(answer.text) == "reserved":
        texts.set_role(answer.text, "dev" if as_dev else "pool")
    if as_dev or is_complete(campaign.task, campaign.ledger.label_changes().sentence(answer)):
        texts.take(answer.text)


def _typed(sentence: Sentence) -> Sentence:
    """The sentence without the arrows that have no label. They are kept, but need no label."""
    links = sentence.links and tuple(link for link in sentence.links if link.label != UNTYPED)
    return replace(sentence, links=links)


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
