"""Counts the arrows of the user's own project that teach nothing, so that `status` can say so."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ls_partial_al._campaign.triggers import is_trigger
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats.graphs import UNTYPED
from ls_partial_al._formats.label_studio.tasks import is_relation

ALL, FROM_TRIGGER, TO_TRIGGER = "all", "from a trigger", "to a trigger"
_KEPT = "They are kept for the export, but not learnt"
_LOOSE = "have an end that is no labelled region. They are left out"
_UNLABELLED = f"have no label. {_KEPT}"
_FAR = f"run across sentences. {_KEPT}"
_NO_ROLE = f"do not join a trigger and an entity. {_KEPT}"
_NO_TASK = f"are of no use to the task ner. {_KEPT}"


def count_arrows(
    result: Sequence[Any], document: Sentence, sentences: Sequence[Sentence], schema: Schema
) -> Counter[str]:
    """Counts one annotation's arrows by kind. It is given as it came, as read, and as split."""
    arrows = list(filter(is_relation, result))
    triggers = {span.id: bool(is_trigger(span.label, schema)) for span in document.spans or ()}
    joined = [x for x in arrows if triggers.keys() >= {str(x["from_id"]), str(x["to_id"])}]
    counts = Counter({ALL: len(arrows), _LOOSE: len(arrows) - len(joined)})
    if schema.task == "ner":
        return counts + Counter({_NO_TASK: len(joined)})
    if UNTYPED not in schema.link_labels:
        counts[_UNLABELLED] = sum(not arrow.get("labels") for arrow in joined)
    homes = {span.id: n for n, sentence in enumerate(sentences) for span in sentence.spans or ()}
    for one, other in ((str(arrow["from_id"]), str(arrow["to_id"])) for arrow in joined):
        counts[_FAR] += homes[one] != homes[other]
        counts[_NO_ROLE] += schema.task == "events" and triggers[one] == triggers[other]
    for link in document.links or ():
        if triggers[link.from_id] != triggers[link.to_id]:
            counts[FROM_TRIGGER if triggers[link.from_id] else TO_TRIGGER] += 1
    return counts


def arrow_notices(by_task: Mapping[int, Counter[str]], project: int) -> Iterator[str]:
    """A line for each kind of arrow that teaches nothing."""
    for kind in (_LOOSE, _UNLABELLED, _FAR, _NO_ROLE, _NO_TASK):
        if found := {task: counts[kind] for task, counts in by_task.items() if counts[kind]}:
            count, first = sum(found.values()), min(found)
            yield f"{count} arrow(s) of project {project} {kind} (first: task {first})."
