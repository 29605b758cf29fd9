"""Other systems' guesses: which are in use, and how good the dev set finds them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._prefill.fitting import said_by
from ls_partial_al._prefill.store import Guess, GuessStore

_DROPPED = "guesses_dropped-1"


def why_dropped(campaign: Campaign) -> str | None:
    """Why the guesses are no longer used, if so. New ones give them all another try."""
    note = campaign.ledger.notes.get(_DROPPED)
    is_standing = note and note["revision"] == GuessStore(campaign.folder).revision()
    return note["reason"] if is_standing else None


def drop_guesses(campaign: Campaign, reason: str) -> None:
    """Stops using the guesses. They stay stored."""
    revision = GuessStore(campaign.folder).revision()
    campaign.ledger.notes.set(_DROPPED, {"revision": revision, "reason": reason})


def uses_guesses(campaign: Campaign) -> bool:
    """Whether the campaign has guesses, and has not dropped them."""
    return bool(GuessStore(campaign.folder).revision()) and not why_dropped(campaign)


def guesses_in_use(campaign: Campaign, sentences: Iterable[Sentence]) -> dict[str, Guess]:
    """The guesses about these sentences, by text."""
    if not uses_guesses(campaign):
        return {}
    found = GuessStore(campaign.folder).about(sentence.text for sentence in sentences)
    labels = set(campaign.task.schema.all_labels)
    # A label may have been removed since.
    return {
        text: guess
        for text, guess in found.items()
        if labels >= campaign.task.label_counts([guess.sentence]).keys()
    }


def as_labels(guess: Guess) -> Sentence:
    """A guess as the losses and the stages read it. It must reach no ledger or export."""
    return said_by(guess.sentence, "human")


def weak_labels(campaign: Campaign) -> list[Sentence]:
    """A random sample of the guesses to train on, without any text that the dev set may get."""
    guesses, texts = GuessStore(campaign.folder).shuffled(), campaign.ledger.texts
    usable = (as_labels(guess) for guess in guesses if texts.role(guess.sentence.text) == "pool")
    return first_tokens(usable, campaign.settings.rounds.guess_tokens)


def guesses_status(campaign: Campaign) -> dict[str, Any] | None:
    """The `guesses` of `status`. None if there are none."""
    store, task = GuessStore(campaign.folder), campaign.task
    if not store.revision():
        return None
    dev = campaign.merger.dev()
    found, pairs = store.about(sentence.text for sentence in dev), defaultdict(list)
    for gold in dev:
        guess = found.get(gold.text)
        if guess and (not gold.heads or guess.sentence.tokens == gold.tokens):
            pairs[guess.source].append((gold, guess.sentence))
    sources = []
    for source, count in store.counts().items():
        truths, guessed = ([pair[side] for pair in pairs[source]] for side in (0, 1))
        score = task.score(truths, guessed)["score"] if task.label_counts(truths) else None
        sources.append(
            {"source": source, "sentences": count, "dev_sentences": len(truths), "dev_score": score}
        )
    return {"sources": sources, "dropped": why_dropped(campaign)}
