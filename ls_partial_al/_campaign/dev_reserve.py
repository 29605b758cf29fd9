"""Adds texts and documents to a campaign, and decides which are reserved for the dev set.

That depends on the seed and the input alone, and so on nothing that a model selects.
"""

import hashlib

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.document import uid_of
from ls_partial_al._data.sentence import Sentence

# With fewer, the dev set would rest on one or two documents, so it is drawn by sentence.
ENOUGH_DOCUMENTS = 30
# Steps of this size spread evenly round a circle, and fall in with no pattern of the input.
GOLDEN_STEP = 0.618034


def add_document(campaign: Campaign, name: str | None) -> int | None:
    """Adds a document unless it is there, and returns its number."""
    if name is None:
        return None
    documents, share = campaign.ledger.documents, campaign.settings.rounds.dev_share
    number, is_new = documents.add(name)
    is_enough = is_new and number == ENOUGH_DOCUMENTS and not documents.any_dev_asked()
    if is_enough or (is_new and documents.have_roles()):
        for each in range(1 if is_enough else number, number + 1):
            documents.set_role(each, (_random_key(campaign, "") + each * GOLDEN_STEP) % 1 < share)
    return number


def add_text(campaign: Campaign, sentence: Sentence, document: int | None = None) -> bool:
    """Adds a sentence's text to the pool or the reserve. False if it was there."""
    key = _random_key(campaign, sentence.text)
    is_reserved = key < campaign.settings.rounds.dev_share
    return campaign.ledger.texts.add(sentence, key, "reserved" if is_reserved else "pool", document)


def adopt(campaign: Campaign, sentence: Sentence) -> None:
    """Adds a sentence that no import brought, unless the corpus has its text."""
    add_text(campaign, sentence)
    if not campaign.ledger.sentences.find(sentence.text):
        campaign.ledger.sentences.add(sentence, uid_of(sentence))


def _random_key(campaign: Campaign, text: str) -> float:
    seeded = f"{campaign.settings.training.seed}/{text}".encode()
    return int.from_bytes(hashlib.blake2b(seeded, digest_size=6).digest()) / 2**48
