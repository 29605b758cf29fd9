"""The corpus as it leaves a campaign: every copy of a text, in the order of import."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ls_partial_al._errors import UserError, log
from ls_partial_al._loop.campaign import Campaign, Knowledge
from ls_partial_al._loop.timing import model_is_stale
from ls_partial_al._progress import Progress
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._tasks.base import is_complete


def answered_corpus(campaign: Campaign) -> list[Sentence]:
    return list(_labelled_copies(campaign, _undisputed(campaign, campaign.knowledge())))


def completed_corpus(campaign: Campaign, device: str, progress: Progress) -> list[Sentence]:
    """The answers, and the best model's labels for all the rest."""
    record = campaign.ledger.models.best()
    if record is None:
        raise UserError(
            "there is no model yet to fill the corpus with.",
            "Run `serve` until the first training is done, or export with --fill none.",
            place=str(campaign.folder),
        )
    from ls_partial_al._learning.store import load_model

    model = load_model(campaign.model_folder(record.version), device)
    knowledge = campaign.knowledge()
    if model_is_stale(campaign, knowledge):
        log.info("Model %d has not learnt the newest answers; they are kept.", record.version)
    labelled = {copy.text: copy for copy in campaign.ledger.sentences.copies()}
    labelled |= _undisputed(campaign, knowledge)
    gaps = [sentence for sentence in labelled.values() if not is_complete(campaign.task, sentence)]
    labelled |= {p.sentence.text: p.sentence for p in model.predict(gaps, progress)}
    return list(_labelled_copies(campaign, labelled))


def _undisputed(campaign: Campaign, knowledge: Knowledge) -> dict[str, Sentence]:
    """No reader of trees takes a cycle, ours included."""
    known = knowledge.by_text()
    disputes = {text: d for text, s in known.items() if (d := campaign.task.dispute(s))}
    if disputes:
        text, first = next(iter(disputes.items()))
        log.warning(
            "%d sentence(s) have answers that contradict each other. The campaign keeps those, "
            "but this export goes without them. First: %r. %s",
            *(len(disputes), text, first.reason),
        )
    return known | {text: dispute.undisputed for text, dispute in disputes.items()}


def _labelled_copies(campaign: Campaign, by_text: Mapping[str, Sentence]) -> Iterator[Sentence]:
    for copy in campaign.ledger.sentences.copies():
        if not (labelled := by_text.get(copy.text)):
            continue
        if (labelled.heads or labelled.deprels) and labelled.tokens != copy.tokens:
            # A tree keeps its own words, which the copy's columns are not about.
            extra = {} if copy.columns else copy.extra
            yield replace(labelled, id=copy.id, columns=None, extra=extra)
        else:
            own = copy.sharing_tokens(labelled.tokens)
            labelled = labelled.sharing_tokens(copy.tokens)
            yield replace(labelled, id=own.id, columns=own.columns, extra=own.extra)
