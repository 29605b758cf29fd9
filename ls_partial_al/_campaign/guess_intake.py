"""Imports another system's labels as guesses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import Import, ImportCounts
from ls_partial_al._config.settings import LINK, TRIGGER
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats.io.scratch import Spool
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._prefill.fitting import Fitter, squeezed
from ls_partial_al._prefill.store import Guess, GuessStore
from ls_partial_al._progress import Progress

_STORED_AT_ONCE = 1000


class GuessImport:
    """One file's guesses, read and checked. The campaign is unchanged until `write`."""

    def __init__(
        self,
        campaign: Campaign,
        sentences: Iterable[Sentence],
        source: str,
        label_map: Mapping[str, str] | None = None,
    ) -> None:
        self._campaign, self._source, self._label_map = campaign, source, label_map or {}
        self._sentences = Spool(sentences)
        self._check_labels()
        # The campaign's texts that the file has with other spacing, as after tokenising.
        self._respaced = self._find_respaced()
        self._new = Import(
            campaign, (s.unlabelled() for s in self._sentences if not self._ours(s)), "pool"
        )

    def write(self, progress: Progress) -> ImportCounts:
        """Stores the guesses. A text that the campaign lacks joins its pool."""
        counts, store = self._new.write(progress), GuessStore(self._campaign.folder)
        fitter = Fitter(self._campaign.task, self._label_map)
        guesses = self._guesses(fitter)
        while some := list(islice(guesses, _STORED_AT_ONCE)):
            store.add(some)
            counts.guesses += len(some)
        if fitter.left_out:
            log.warning("%s: left out of the guesses: %s.", self._source, in_words(fitter.left_out))
        return replace(counts, already_there=sum(1 for _ in self._sentences) - counts.added)

    def _ours(self, theirs: Sentence) -> Sentence | None:
        exact = self._campaign.ledger.texts.find(theirs.text)
        return exact or self._respaced.get(digest(squeezed(theirs.text)))

    def _find_respaced(self) -> dict[bytes, Sentence]:
        texts = self._campaign.ledger.texts
        lacking = {digest(squeezed(s.text)) for s in self._sentences if not texts.find(s.text)}
        candidates = texts.in_no_order() if lacking else ()
        return {key: ours for ours in candidates if (key := digest(squeezed(ours.text))) in lacking}

    def _guesses(self, fitter: Fitter) -> Iterator[Guess]:
        for theirs in self._sentences:
            if (ours := self._ours(theirs)) and (guess := fitter.fitted(theirs, ours)):
                yield Guess(guess, self._source)

    def _check_labels(self) -> None:
        task = self._campaign.task
        ours = [x.removeprefix(TRIGGER).removeprefix(LINK) for x in task.schema.all_labels]
        for label in set(self._label_map.values()).difference(ours):
            raise UserError(f"the campaign has no label '{label}'.", f"Use {', '.join(ours)}.")
        fitter = Fitter(task, self._label_map)
        if any(task.label_counts([fitter.fitted(s, s) or s.unlabelled()]) for s in self._sentences):
            return
        first = next(iter(self._sentences), None)
        cause = f"no sentence from here on has labels for the task {task.schema.task}."
        remedy = "Import plain text with --as pool."
        if fitter.left_out:
            cause = f"none of its labels fits the campaign. It has {in_words(fitter.left_out)}."
            remedy = f"If the names differ, map them: --label-map THEIRS={ours[0]},..."
        raise UserError(cause, remedy, place=first.place if first else None)


def in_words(counts: Counter[str]) -> str:
    """Counts of things, as in "3 links that break the schema; 1 ..."."""
    return "; ".join(f"{count:,} {what}" for what, count in counts.most_common(8))
