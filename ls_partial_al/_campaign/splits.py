"""Splits an exported corpus into train, dev and test by document, and says who answered."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.stand_ins import STAND_IN
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import log
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._tasks.base import is_complete

# By the remainder of a digest: a tenth each for dev and test. Changing this would move documents.
_SPLITS = ("dev", "test", *["train"] * 8)


def split_of(campaign: Campaign, sentence: Sentence) -> str:
    """The sentence's split, which goes by its document's name alone or, without one, its text."""
    name = campaign.ledger.sentences.document_of(sentence) or sentence.text
    return _SPLITS[int.from_bytes(digest(f"split/{name}")) % len(_SPLITS)]


def part_of(
    campaign: Campaign, corpus: Iterable[Sentence], split: str | None, fully_answered: bool
) -> Iterator[Sentence]:
    """One split of the corpus, or all of it. With `fully_answered`, only such sentences."""
    left_out = 0
    for sentence in corpus:
        if split and split_of(campaign, sentence) != split:
            continue
        if fully_answered and not _is_fully_answered(campaign, sentence):
            left_out += 1
        else:
            yield sentence
    if left_out:
        log.warning(
            "%d sentence(s) are left out: not answered in full, with all of today's labels.",
            left_out,
        )


def _is_fully_answered(campaign: Campaign, sentence: Sentence) -> bool:
    """Whether no label of an exported sentence is unknown, or a model's."""
    return is_complete(campaign.task, campaign.task.answers_only(sentence))


def naming_annotators(campaign: Campaign, corpus: Iterable[Sentence]) -> Iterator[Sentence]:
    """Adds to each sentence the ids of those who answered about its text."""
    answers, by_text = campaign.ledger.answers, dict[str, dict[str, None]]()
    for given in answers.current(answers.last_id()):
        if given.annotator and given.annotator != STAND_IN:
            by_text.setdefault(given.sentence.text, {})[given.annotator] = None
    for each in corpus:
        yield replace(each, extra={**each.extra, "annotators": [*by_text.get(each.text, ())]})
