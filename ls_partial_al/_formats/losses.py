"""What a format cannot hold, counted so that the user is told once."""

from collections import Counter

from ls_partial_al._errors import log
from ls_partial_al._records.sentence import Sentence

Losses = Counter[str]


def count_links(sentence: Sentence, losses: Losses) -> None:
    losses["links left out"] += len(sentence.links or ())
    losses["pairs known to have no link left out"] += len(sentence.no_links)


def count_trees(sentence: Sentence, losses: Losses) -> None:
    losses["trees left out"] += sentence.heads is not None or sentence.deprels is not None


def warn_of(losses: Losses, format: str) -> None:
    if counts := [f"{loss}: {count:,}" for loss, count in losses.items() if count]:
        log.warning(
            "The %s format cannot hold everything (%s). The jsonl format can.",
            format,
            "; ".join(counts),
        )
