"""Puts requests before the annotators. None of this needs a model at hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import regex

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending, tokens_left
from ls_partial_al._campaign.exclusion import ask_again_after_excluded
from ls_partial_al._campaign.follow_ups import add_pages, ask_again
from ls_partial_al._campaign.guesses import guesses_in_use
from ls_partial_al._campaign.hours import hours_spent
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._data.request import Purpose, Request
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._ledger.history import Round
from ls_partial_al._ledger.texts import Role

_FOR_DEV: list[Role] = ["reserved", "dev"]
# The signal that an annotator has asked for a sentence and got none.
RAN_DRY = "ran-dry"
# However often that happens, top-ups stop at this many times `queue_floor`.
_MOST_FLOORS = 10


def selectable_roles(campaign: Campaign) -> list[Role]:
    """The roles that a round may draw from. The unused reserve joins once the dev set is full."""
    return ["pool"] if _dev_tokens_missing(campaign) else ["pool", "reserved"]


def anything_to_ask(campaign: Campaign) -> bool:
    """Whether texts are left, and no budget or target has ended the campaign."""
    return bool(campaign.ledger.texts.sizes().untaken) and not ending(campaign)


def drawn_at_random(
    campaign: Campaign, roles: Sequence[Role], start: float = 0
) -> Iterator[Sentence]:
    """The texts left, in their fixed random order. `start` is a share of the way round."""
    # A reserve of sentences has the lowest keys, and is a long way to skip in a large pool.
    least = 0 if "reserved" in roles else campaign.settings.rounds.dev_share
    return campaign.ledger.texts.untaken(roles, least + start * (1 - least))


def in_full(campaign: Campaign, sentences: Iterable[Sentence], purpose: Purpose) -> list[Request]:
    """Requests for whole sentences: to correct their guesses, or to label them from blank."""
    task, sentences, requests = campaign.task, list(sentences), []
    guesses = {} if purpose == "dev" else guesses_in_use(campaign, sentences)
    for sentence in sentences:
        request = Request(sentence, purpose, task.schema.all_labels)
        if (guess := guesses.get(sentence.text)) and task.label_counts([guess.sentence]):
            shown = task.prefills(replace(guess.sentence, labels_seen=None), ())
            request = replace(request, sentence=shown, mode="correct", prefilled_by=guess.source)
        requests.append(replace(request, mode="correct") if sentence.spans else request)
    return requests


def open_round(
    campaign: Campaign,
    planned: Round,
    requests: Sequence[Request],
    spares: Sequence[Request] | None = None,
) -> Round | None:
    """Queues a round's requests and its share of the dev set. None if there is nothing to queue.

    `planned.size` counts the requests that are to follow later.
    """
    ledger, settings = campaign.ledger, campaign.settings.rounds
    with ledger.transaction():
        if spares is not None:
            ledger.requests.replace_spares(spares)
        tokens = min(_dev_tokens_missing(campaign), settings.dev_tokens_per_round)
        if not tokens and not requests:
            # All that is left is the rest of the dev set's documents.
            tokens = settings.batch_tokens
        dev = in_full(campaign, first_tokens(ledger.texts.untaken(_FOR_DEV), tokens), "dev")
        # As one block, so that the kind of work changes only twice; and not last, since a round
        # closes before its last requests are answered.
        middle = (len(requests) + 1) // 2
        queued = _queue(campaign, [*requests[:middle], *dev, *requests[middle:]], planned.number)
        if not queued:
            return None
        opened = replace(planned, size=planned.size + len(queued))
        ledger.rounds.add(opened)
    return opened


def refill(
    campaign: Campaign, requests: Sequence[Request], spares: Sequence[Request]
) -> list[Request]:
    """Queues more requests in the open round, and replaces those that top-ups draw on."""
    with campaign.ledger.transaction():
        campaign.ledger.requests.replace_spares(spares)
        return _queue(campaign, requests, campaign.ledger.rounds.current_number())


def tend_queue(campaign: Campaign) -> None:
    """The upkeep after new answers, for any front end: asks again, tops up, and counts."""
    ask_again(campaign)
    ask_again_after_excluded(campaign)
    top_up(campaign)
    campaign.merger.update()
    hours_spent(campaign)


def top_up(campaign: Campaign) -> list[Request]:
    """Keeps the queue from running dry: with the last model's next choices, else at random."""
    ledger = campaign.ledger
    floor, latest = _floor(campaign), ledger.rounds.latest()
    # Before the first round there is only a wait to bridge if a model is on its way. Random
    # sentences would otherwise come before a head start's guesses are made.
    has_teaching = ledger.answers.last_id() or campaign.settings.rounds.skip_seed
    is_begun = latest or (has_teaching and ledger.notes.get("activity"))
    if ledger.requests.count("open") >= floor or not is_begun:
        return []
    if ending(campaign):
        return []
    number = latest.number if latest else 0
    with ledger.transaction():
        # Half as many again, so that one import serves several answers.
        extra = campaign.settings.rounds.queue_floor // 2
        wanted = max(0, floor + extra - ledger.requests.count("open"))
        queued = _queue(campaign, ledger.requests.spares(wanted), number)
        sources: list[tuple[list[Role], Purpose]] = [
            (selectable_roles(campaign), "random"),
            (_FOR_DEV, "dev"),
        ]
        # That wait is best spent on the dev set, which the first ratio needs.
        if not latest and _dev_tokens_missing(campaign):
            sources.reverse()
        for roles, purpose in sources:
            drawn = islice(drawn_at_random(campaign, roles), max(0, wanted - len(queued)))
            queued += _queue(campaign, in_full(campaign, drawn, purpose), number)
    return queued


def _floor(campaign: Campaign) -> int:
    """The fewest open requests. It is higher for once if someone has found them all taken."""
    floor = campaign.settings.rounds.queue_floor
    if Signal(campaign.folder, RAN_DRY).take() is None:
        return floor
    # Label Studio keeps a task for a day for whoever saw it last, though they may have left.
    waiting = campaign.ledger.requests.count("open")
    return waiting + 1 if floor <= waiting < _MOST_FLOORS * floor else floor


def term_pattern(term: str) -> regex.Pattern[str]:
    """What finds a term: whole words in any case, with * for any letters."""
    # Scripts without spaces have no word borders to respect.
    letter = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
    words = r"\s+".join(regex.escape(word).replace(r"\*", r"\w*") for word in term.split())
    border = rf"(?:(?<!{letter})|(?!{letter}))"
    return regex.compile(border + words + border, regex.IGNORECASE | regex.V1)


def queue_matches(campaign: Campaign, term: str, limit: int) -> list[Request]:
    """Queues sentences that hold a term, in full: a model that is blind to a label is no help."""
    pattern, pool = term_pattern(term), campaign.ledger.texts.untaken(selectable_roles(campaign))
    return queue_found(campaign, list(islice((s for s in pool if pattern.search(s.text)), limit)))


def queue_found(campaign: Campaign, sentences: Sequence[Sentence]) -> list[Request]:
    """Queues in full those of the sentences that have not been asked, whatever the budget."""
    with campaign.ledger.transaction():
        number = campaign.ledger.rounds.current_number()
        return _queue(campaign, in_full(campaign, sentences, "search"), number)


def _dev_tokens_missing(campaign: Campaign) -> int:
    rounds = campaign.settings.rounds
    if not rounds.dev_tokens_per_round:
        return 0
    return max(0, rounds.dev_tokens - campaign.ledger.texts.dev_tokens())


def _queue(campaign: Campaign, requests: Iterable[Request], round_number: int) -> list[Request]:
    ledger, queued, budget = campaign.ledger, [], tokens_left(campaign)
    for request in requests:
        sentence = request.sentence
        role: Role = "dev" if request.purpose == "dev" else "pool"
        # As with a batch, the sentence that crosses the budget is kept whole.
        if (budget > 0 or request.purpose == "search") and ledger.texts.take(sentence.text, role):
            budget -= len(sentence.tokens)
            # A text is asked once, and the answer is passed on to its other copies.
            asked = replace(sentence, uid=ledger.sentences.first_in_a_document(sentence.text))
            queued += add_pages(campaign, replace(request, sentence=asked), round_number)
    return queued
