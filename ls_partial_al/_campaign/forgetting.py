"""Forgets a document: erases it from the campaign's files, and keeps it from coming back."""

import shutil
from collections.abc import Iterable

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.pass_through import drop_unlearnt
from ls_partial_al._campaign.steering import reconsider_answers
from ls_partial_al._data.document import document_id
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger import Ledger
from ls_partial_al._prefill.store import GuessStore

# All of it can be made again, but for the copies that an upgrade left.
_DELETED = (
    *("ledger-format-*", ".ledger-format-*", "updates.*", "models/*"),
    *("run/review-*", "run/prefills-*", "run/wishes/*"),
)
# The notes with messages, which may quote a sentence.
_MESSAGES = "error/following", "error/syncing", "error/training", "notice", "source_notice"


def forget(campaign: Campaign, names: Iterable[str]) -> int:
    """Erases the documents, and all models. The caller is `steering`. It is safe to repeat.

    Returns the number of their texts that stay, since other documents have them too.
    """
    ledger, texts = campaign.ledger, set[str]()
    for path in (path for pattern in _DELETED for path in campaign.folder.glob(pattern)):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for found in filter(None, map(ledger.erasure.find, names)):
        texts.update(sentence.text for sentence in found.sentences.values())
        GuessStore(campaign.folder).erase(found.texts.values())
        with ledger.transaction():
            drop_unlearnt(campaign, found.sentences.values(), found.texts.values())
            ledger.erasure.erase(found)
    for note in _MESSAGES:
        ledger.notes.set(note, None)
    reconsider_answers(campaign)
    campaign.merger.update()
    ledger.database.wipe_free_pages()
    return sum(bool(ledger.texts.find(text)) for text in texts)


def is_forgotten(ledger: Ledger, sentence: Sentence) -> bool:
    """Whether the sentence, or the document that it names, was forgotten."""
    erasure = ledger.erasure
    return erasure.has_document(document_id(sentence)) or erasure.has_text(sentence.text)
