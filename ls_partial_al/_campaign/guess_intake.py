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
        self._found = Counter(bool(self._ours(sentence)) for sentence in self._sentences)
        # In a file about the campaign's own text, the rest is mostly that text, split otherwise.
        self._adds_text = self._found[False] > self._found[True]
        new = (s.unlabelled() for s in self._sentences if self._adds_text and not self._ours(s))
        self._new = Import(campaign, new, "pool")

    def write(self, progress: Progress) -> ImportCounts:
        """Stores the guesses. If most of their text is new to the campaign, it joins the pool."""
        counts, store = self._new.write(progress), GuessStore(self._campaign.folder)
        fitter = Fitter(self._campaign.task, self._label_map)
        guesses = self._guesses(fitter)
        while some := list(islice(guesses, _STORED_AT_ONCE)):
            store.add(some)
            counts.guesses += len(some)
        if fitter.left_out:
            remedy = "If a label has another name here, import it again with --label-map."
            log.warning("%s: not taken: %s. %s", self._source, in_words(fitter.left_out), remedy)
        if self._found[False] and not self._adds_text:
            log.warning(
                "%s: not taken: %d sentence(s) that the campaign lacks, or has split otherwise. "
                "`export --fill guesses` writes its own. To add them as new text, use --as pool.",
                *(self._source, self._found[False]),
            )
        return replace(counts, already_there=self._found[True])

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
