"""Our spans and links as the result of a prediction, in the names of the user's own project."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ls_partial_al._config.settings import LINK, TRIGGER
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.label_studio.arrows import arrows
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._labelstudio.existing_project.config import ExistingConfig, Offer
from ls_partial_al._ledger import Ledger
from ls_partial_al._runtime.prefills import LinkRow, SpanRow

# The note that most of the project's arrows run from an argument to its trigger.
ARROWS_TO_TRIGGERS = "source_arrows_to_triggers-1"


class ResultWriter:
    """Writes results that suit a project, and counts the labels that it does not offer."""

    def __init__(self, config: ExistingConfig, ledger: Ledger) -> None:
        self._text_tag = config.text_tag
        self._changes = changes = ledger.label_changes()

        def is_merged(offer: Offer) -> bool:
            return offer.label in changes.into and offer.label not in changes.renamed

        # By today's names. Of two that were merged, the one that stayed.
        self._offers: dict[str, Offer] = {}
        for offer in sorted(config.offers, key=is_merged):
            if not changes.is_removed(offer.label):
                self._offers.setdefault(changes.name(offer.label), offer)
        self._points_to_triggers = bool(ledger.notes.get(ARROWS_TO_TRIGGERS))
        self.left_out = Counter[str]()

    def result(self, spans: Sequence[SpanRow], links: Sequence[LinkRow]) -> list[dict[str, Any]]:
        """A region for each span, and then the arrows between them."""
        ids, regions = UniqueNames(), {}
        for number, (start, end, text, label, confidence) in enumerate(spans):
            if not (offer := self._offer_of(label)):
                self.left_out[label] += 1
                continue
            regions[number] = {
                "id": ids.claim(f"pal-{start}-{end}"),
                "from_name": offer.control,
                "to_name": self._text_tag,
                "type": "labels",
                "value": {"start": start, "end": end, "text": text, "labels": [offer.value]},
            } | ({} if confidence is None else {"score": confidence})
        triggers = {n for n, (*_, label, _) in enumerate(spans) if label.startswith(TRIGGER)}
        drawn = []
        for source, target, label in links:
            offer, ends = self._offer_of(LINK + label), [source, target]
            if not (offer or label == UNTYPED) or not regions.keys() >= set(ends):
                self.left_out[LINK + label] += 1
                continue
            if self._points_to_triggers and source in triggers and target not in triggers:
                ends.reverse()
            one, other = (str(regions[end]["id"]) for end in ends)
            drawn.append((one, other, offer.value if offer else label))
        return [*regions.values(), *arrows(drawn)]

    def _offer_of(self, label: str) -> Offer | None:
        """A stored pre-fill may be from before a label was renamed."""
        return self._offers.get(self._changes.name(label))
