"""The worker's reading of whole documents, ahead of the people who annotate them."""

from statistics import fmean

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._data.document import START_KEY
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.documents import split_document
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._runtime.prefills import Prefill, Prefills, are_wanted, as_rows, take_wishes

# Open documents that get the newest model's pre-fills before another training may begin.
_AHEAD = 50
# Between two looks at what else there is to do.
_DOCUMENTS_AT_ONCE = 8
_ALL = -1


class Prefiller:
    """Pre-fills the documents of an existing project with the best model."""

    def __init__(self, campaign: Campaign, learner: Learner) -> None:
        self._campaign, self._learner = campaign, learner
        self._opened: Prefills | None = None
        self._caught_up_at: object = None

    def keep_ahead(self) -> None:
        """Reads what Label Studio has asked for, and the open documents that come next."""
        while self._read_some(_AHEAD):
            pass

    def catch_up(self) -> bool:
        """Reads a few more of the open documents. False if none is left."""
        return self._read_some(_ALL)

    def _read_some(self, among_next: int) -> bool:
        folder = self._campaign.folder
        best = self._campaign.ledger.models.best() if are_wanted(folder) else None
        if not best or not self._learner.has(best):
            return False
        prefills = self._opened = self._opened or Prefills(folder)
        self._grant_wishes(prefills, best)
        situation = best.version, prefills.changes_by_others()
        if situation == self._caught_up_at:
            return False
        stale = prefills.stale(best.version, among_next, _DOCUMENTS_AT_ONCE)
        for key, text in stale.items():
            prefills.store(key, text, self._prefill(text, best))
        if not stale and among_next == _ALL:
            self._caught_up_at = situation
        return bool(stale)

    def _grant_wishes(self, prefills: Prefills, best: ModelRecord) -> None:
        for key, given in take_wishes(self._campaign.folder):
            made, text = prefills.find(key), given or prefills.text(key)
            if not text or (made and made.model == best.version):
                continue
            try:
                sentence_from_json({"text": text})
            except UserError as error:
                log.warning("A task gets no pre-fills: %s", error.cause)
            else:
                if not self._holds_forgotten_text(text):
                    prefills.store(key, text, self._prefill(text, best))

    def _holds_forgotten_text(self, text: str) -> bool:
        erasure = self._campaign.ledger.erasure
        return erasure.has_any() and any(erasure.has_text(s.text) for s in self._split(text))

    def _split(self, text: str) -> list[Sentence]:
        language = self._campaign.settings.training.language
        return split_document(sentence_from_json({"text": text}), language=language)

    def _prefill(self, text: str, record: ModelRecord) -> Prefill:
        sentences = self._split(text)
        if most := self._campaign.task.max_words:
            sentences = [sentence for sentence in sentences if len(sentence.tokens) <= most]
        predictions = self._learner.model(record).predict(sentences)
        offsets = (sentence.extra[START_KEY] for sentence in sentences)
        spans, links = as_rows(zip(offsets, (p.sentence for p in predictions), strict=True))
        # A sentence is as sure as its least sure word, or pair.
        sureness = [m.max(1).min() for p in predictions for m in p.marginals.values() if len(m)]
        return Prefill(record.version, spans, round(min(1.0, fmean(sureness or [1.0])), 4), links)
