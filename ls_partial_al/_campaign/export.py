"""The corpus as it leaves a campaign: every copy of a text, in the order of import."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, tee
from pathlib import Path

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.finishing import final_is_stale
from ls_partial_al._campaign.merged_answers import MergedAnswers
from ls_partial_al._campaign.pass_through import Unlearnt
from ls_partial_al._campaign.repeats import pass_on_of
from ls_partial_al._campaign.retrain_policy import model_is_stale
from ls_partial_al._campaign.stand_ins import StandIns
from ls_partial_al._data.document import place_of
from ls_partial_al._data.fingerprint import fingerprint
from ls_partial_al._data.sentence import Sentence, token_batches
from ls_partial_al._errors import UserError, log
from ls_partial_al._prefill.store import GuessStore
from ls_partial_al._progress import Progress
from ls_partial_al._tasks.base import Prediction, is_complete

_LOOKED_UP_AT_ONCE = 10_000


def answered_corpus(campaign: Campaign, whole_documents: bool = False) -> list[Sentence]:
    """The sentences that have answers. `whole_documents` adds the rest of their documents."""
    merged = _undisputed(campaign)
    stand_ins, unlearnt = StandIns(campaign), Unlearnt(campaign)

    def document_of(copy: Sentence) -> object:
        place = place_of(copy) if whole_documents else None
        return place.document if place else object()

    corpus = []
    for _, members in groupby(campaign.ledger.sentences.all(), document_of):
        copies = list(members)
        if any(merged.about(copy) or unlearnt.of(copy) for copy in copies):
            answered = (as_copy(merged.about(copy) or copy, copy) for copy in copies)
            corpus += [unlearnt.put_back(stand_ins.marked(sentence)) for sentence in answered]
    unlearnt.warn()
    return list(_naming_prefillers(campaign, corpus))


def guessed_corpus(campaign: Campaign) -> Iterator[Sentence]:
    """The whole corpus: the answers, and other systems' guesses where there are none."""
    store, copies = GuessStore(campaign.folder), campaign.ledger.sentences.all()
    if not store.revision():
        remedy = "Import some with --as guesses, or export with --fill none."
        raise UserError("the campaign has no guesses.", remedy, place=str(campaign.folder))
    answered = {(sentence.text, sentence.uid): sentence for sentence in answered_corpus(campaign)}
    for batch in token_batches(copies, _LOOKED_UP_AT_ONCE, lambda copy: copy):
        guesses = store.about(copy.text for copy in batch)
        for copy in batch:
            if answer := answered.get((copy.text, copy.uid)):
                yield answer
            elif guess := guesses.get(copy.text):
                guessed = as_copy(replace(guess.sentence, labels_seen=None), copy)
                yield replace(guessed, extra={**guessed.extra, "guessed_by": guess.source})
            else:
                yield copy


def _naming_prefillers(campaign: Campaign, corpus: Iterable[Sentence]) -> Iterator[Sentence]:
    """Says on each answer that began as another system's guess whose that was."""
    sources = campaign.ledger.requests.prefillers()
    for sentence in corpus:
        source = sources.get(sentence.text)
        yield (
            replace(sentence, extra={**sentence.extra, "prefilled_by": source})
            if source
            else sentence
        )


def completed_corpus(
    campaign: Campaign, device: str, progress: Progress, ray_address: str | None = None
) -> Iterator[Sentence]:
    """The answers, the best model's labels for all the rest, and the labels that are not learnt."""
    unlearnt = Unlearnt(campaign)
    with closing(measured_corpus(campaign, device, progress, ray_address)) as corpus:
        yield from _naming_prefillers(campaign, (unlearnt.put_back(each) for each, _ in corpus))
    unlearnt.warn()


def measured_corpus(
    campaign: Campaign,
    device: str,
    progress: Progress,
    ray_address: str | None,
    measure: Callable[[Prediction], float] | None = None,
) -> Generator[tuple[Sentence, float], None, None]:
    """Each sentence completed, with what `measure` makes of the model's part in it, or 0."""
    record = campaign.ledger.models.best()
    if record is None:
        raise UserError(
            "there is no model yet to fill the corpus with.",
            "Run `serve` until the first training is done, or export with --fill none.",
            place=str(campaign.folder),
        )
    if not campaign.has_model(record.version):
        raise UserError(
            f"the folder of model {record.version} is gone.",
            "Run `serve` until it is trained again, or export with --fill none.",
            place=str(campaign.folder),
        )
    from ls_partial_al._learning.completion import Completer

    _check_model(campaign, record.version)
    if final_is_stale(campaign) if record.is_final else model_is_stale(campaign):
        log.info("Model %d has not learnt the newest answers; they are kept.", record.version)
    merged, stored = _undisputed(campaign), campaign.ledger.sentences
    complete = {key: s for key, s in merged.labellings.items() if is_complete(campaign.task, s)}

    def whole(copy: Sentence) -> Sentence | None:
        known = merged.about(copy)
        return known and complete.get((known.text, known.uid))

    count = campaign.ledger.texts.sizes().sentences
    count -= sum(stored.count(text) for text, uid in complete if not uid)
    copies, ahead = tee(stored.all())
    # Without ids, so that copies near each other are read once.
    gaps = (merged.about(c) or Sentence(c.text, c.tokens) for c in ahead if not whole(c))
    completer = Completer(
        campaign.model_folder(record.version), device, ray_address, pass_on_of(campaign)
    )
    # The model may be from before a label was merged or removed.
    stand_ins, changes = StandIns(campaign), campaign.ledger.label_changes()
    with closing(completer.measured(gaps, count, progress, measure)) as completed:
        for copy in copies:
            labelled, measured = (answer, 0.0) if (answer := whole(copy)) else next(completed)
            yield stand_ins.marked(as_copy(changes.sentence(labelled), copy)), measured


def corpus_identity(campaign: Campaign) -> str:
    """A stamp that stays the same for as long as the completed corpus does."""
    counts, best = campaign.merger.counts(), campaign.ledger.models.best()
    checksums = counts["train_checksum"], counts["dev_checksum"]
    return fingerprint(
        (best and best.version, campaign.ledger.texts.sizes().sentences, checksums), []
    )[:16]


def model_in(folder: Path) -> Path:
    """A campaign's best model. Any other folder is taken for a model itself."""
    if not (folder / SETTINGS_FILE).is_file():
        return folder
    with Campaign(folder) as campaign:
        if not (best := campaign.ledger.models.best()):
            remedy = "Run `serve` until the first training is done."
            raise UserError("this campaign has no model yet.", remedy, place=str(folder))
        return campaign.model_folder(best.version)


def _check_model(campaign: Campaign, version: int) -> None:
    """Refuses a model that was trained before `nested` or `unique` was set. Warns of new labels."""
    from ls_partial_al._learning.store import read_card

    trained_with, _ = read_card(campaign.model_folder(version))
    if lacking := [x for x in campaign.task.schema.all_labels if x not in trained_with.all_labels]:
        log.warning(
            "Model %d is older than the label(s) %s, so it marks none of them. "
            "`serve` or `finish` trains one that does.",
            *(version, ", ".join(lacking)),
        )
    obeyed = {rule.label for rule in trained_with.link_rules if rule.unique}
    schema = campaign.task.schema
    changes = [
        f"'{rule.label}' was declared unique"
        for rule in schema.link_rules
        if rule.unique and rule.label not in obeyed
    ]
    changes += ["`nested` was changed"] if trained_with.nested != schema.nested else []
    if changes:
        raise UserError(
            f"model {version} was trained before {changes[0]}.",
            "Run `serve` until the next training is done, or export with --fill none.",
            place=str(campaign.folder),
        )


def _undisputed(campaign: Campaign) -> MergedAnswers:
    """The answers without their contradictions: no reader takes a cycle, ours included."""
    merged, task = campaign.merger.answers(), campaign.task
    disputes = {key: d for key, said in merged.labellings.items() if (d := task.dispute(said))}
    if met := [
        (s.text, disputes[key])
        for s in (*merged.train, *merged.dev)
        if (key := (s.text, s.uid)) in disputes
    ]:
        log.warning(
            "%d sentence(s) have answers that contradict each other. The campaign keeps those, "
            "but this export goes without them. First: %r. %s",
            *(len(met), met[0][0], met[0][1].reason),
        )
    undisputed = {key: dispute.undisputed for key, dispute in disputes.items()}
    return replace(merged, labellings={**merged.labellings, **undisputed})


def as_copy(labelled: Sentence, copy: Sentence) -> Sentence:
    """The labels of a text, on one of its copies with that one's id and fields."""
    if (labelled.heads or labelled.deprels) and labelled.tokens != copy.tokens:
        # A tree keeps its own words, which the copy's columns are not about.
        extra = {} if copy.columns else copy.extra
        return replace(labelled, id=copy.id, uid=copy.uid, columns=None, extra=extra)
    own = copy.sharing_tokens(labelled.tokens)
    labelled = labelled.sharing_tokens(copy.tokens)
    return replace(labelled, id=own.id, uid=own.uid, columns=own.columns, extra=own.extra)
