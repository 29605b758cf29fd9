"""Putting requests before the annotators. None of this needs a model at hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import regex

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending, tokens_left
from ls_partial_al._campaign.follow_ups import add_pages
from ls_partial_al._data.request import Purpose, Request
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._ledger.history import Round
from ls_partial_al._ledger.sentences import Role


def selectable_roles(campaign: Campaign) -> list[Role]:
    """What is left of the reserve joins the pool once the dev set is large enough."""
    return ["pool"] if _dev_tokens_missing(campaign) else ["pool", "reserved"]


def anything_to_ask(campaign: Campaign) -> bool:
    return campaign.ledger.sentences.any_untaken(["pool", "reserved"]) and not ending(campaign)


def drawn_at_random(
    campaign: Campaign, roles: Sequence[Role], start: float = 0
) -> Iterator[Sentence]:
    """In the fixed random order, from `start`, a share of it, round to there."""
    # The reserve has the lowest lots, and is a long way to skip in a large pool.
    least = 0 if "reserved" in roles else campaign.settings.rounds.dev_share
    return campaign.ledger.sentences.untaken(roles, least + start * (1 - least))


def random_requests(campaign: Campaign, tokens: int) -> list[Request]:
    drawn = drawn_at_random(campaign, selectable_roles(campaign))
    return _in_full(campaign, first_tokens(drawn, tokens), "random")


def open_round(campaign: Campaign, planned: Round, requests: Sequence[Request]) -> Round | None:
    """Add the round's share of the dev stream, and queue it all. None if there is nothing."""
    ledger = campaign.ledger
    with ledger.transaction():
        tokens = min(_dev_tokens_missing(campaign), campaign.settings.rounds.dev_tokens_per_round)
        dev = _in_full(
            campaign, first_tokens(ledger.sentences.untaken(["reserved"]), tokens), "dev"
        )
        # As one block, so that the kind of work changes only twice; and not last, since a round
        # closes before its last requests are answered.
        middle = (len(requests) + 1) // 2
        queued = _queue(campaign, [*requests[:middle], *dev, *requests[middle:]], planned.number)
        if not queued:
            return None
        opened = replace(planned, size=len(queued))
        ledger.rounds.add(opened)
    return opened


def top_up(campaign: Campaign) -> list[Request]:
    """Keep the queue from running dry: with the last model's next choices, else at random."""
    ledger = campaign.ledger
    floor = campaign.settings.rounds.queue_floor
    latest = ledger.rounds.latest()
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
        wanted = max(0, floor + floor // 2 - ledger.requests.count("open"))
        queued = _queue(campaign, ledger.requests.spares(wanted), number)
        sources: list[tuple[list[Role], Purpose]] = [
            (selectable_roles(campaign), "random"),
            (["reserved"], "dev"),
        ]
        # That wait is best spent on the dev set, which the first ratio needs.
        if not latest and _dev_tokens_missing(campaign):
            sources.reverse()
        for roles, purpose in sources:
            drawn = islice(drawn_at_random(campaign, roles), max(0, wanted - len(queued)))
            queued += _queue(campaign, _in_full(campaign, drawn, purpose), number)
    return queued


def queue_matches(campaign: Campaign, term: str, limit: int) -> list[Request]:
    """Sentences that hold a term, to be annotated in full: a model blind to a label is no help."""
    # Scripts without spaces have no word borders to respect.
    letter = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
    words = r"\s+".join(regex.escape(word).replace(r"\*", r"\w*") for word in term.split())
    border = rf"(?:(?<!{letter})|(?!{letter}))"
    pattern = regex.compile(border + words + border, regex.IGNORECASE | regex.V1)
    pool = campaign.ledger.sentences.untaken(selectable_roles(campaign))
    matches = list(islice((s for s in pool if pattern.search(s.text)), limit))
    with campaign.ledger.transaction():
        number = campaign.ledger.rounds.current_number()
        return _queue(campaign, _in_full(campaign, matches, "search"), number)


def _dev_tokens_missing(campaign: Campaign) -> int:
    rounds = campaign.settings.rounds
    if not rounds.dev_tokens_per_round:
        return 0
    return max(0, rounds.dev_tokens - campaign.ledger.sentences.dev_tokens())


def _in_full(campaign: Campaign, sentences: Iterable[Sentence], purpose: Purpose) -> list[Request]:
    return [Request(sentence, purpose, campaign.task.schema.all_labels) for sentence in sentences]


def _queue(campaign: Campaign, requests: Iterable[Request], round_number: int) -> list[Request]:
    ledger, queued, budget = campaign.ledger, [], tokens_left(campaign)
    for request in requests:
        # As with a batch, the sentence that crosses the budget is kept whole.
        if (budget > 0 or request.purpose == "search") and ledger.sentences.take(
            request.sentence.text
        ):
            budget -= len(request.sentence.tokens)
            role: Role = "dev" if request.purpose == "dev" else "pool"
            ledger.sentences.set_role(request.sentence.text, role)
            queued += add_pages(campaign, request, round_number)
    return queued
